#pragma once

// Writes picked or pooled cells as h5ad.

#include <string>
#include <vector>

#include "skim/io/anndata/h5ad_copy.hpp"
#include "skim/io/anndata/h5ad_slots.hpp"
#include "skim/io/dataset/picked_rows.hpp"
#include "skim/io/system/outputs.hpp"

namespace skim::io::detail {

/// A data frame of text, whose first column is its index.
inline H5Target write_frame(const H5Target& root, const char* name,
                            const std::vector<std::pair<std::string, Names>>& columns) {
    H5Target frame = root.group(name);
    frame.encode("dataframe", "0.2.0");
    frame.set_text("_index", columns[0].first.c_str());
    std::vector<std::string> order;
    for (const auto& [heading, texts] : columns) {
        if (!texts.empty()) {
            const H5Target list = frame.dataset(heading, text_type(), space_of({texts.size()}));
            list.write_names(texts, text_type());
            list.encode("string-array", "0.2.0");
            order.push_back(heading);
        }
    }
    frame.set_texts("column-order", {order.begin() + 1, order.end()});
    return frame;
}

inline void write_sparse_x(const H5Target& root, const Counts& counts, std::span<const Index> picks,
                           const Execution& execution) {
    const H5Target group = root.group("X");
    group.encode("csr_matrix", "0.1.0");
    group.set_shape("shape", std::ssize(picks), counts.cols());
    const H5Target data = group.growing_list("data", H5T_NATIVE_FLOAT);
    const H5Target indices = group.growing_list("indices", H5T_NATIVE_INT32);
    std::vector<Index> offsets = {0};
    const auto read = [&](Index first, Index count, SparseBuffer& rows) {
        read_sparse_rows(counts, picks.subspan(first, count), rows);
    };
    in_order<SparseBuffer>(std::ssize(picks), 4 * sparse_step(counts), execution, read, [&](const SparseBuffer& rows) {
        const Index start = offsets.back();
        std::transform(rows.offsets.begin() + 1, rows.offsets.end(), std::back_inserter(offsets),
                       [&](Index offset) { return start + offset; });
        const H5Scope scope;
        const auto lock = lock_hdf5();
        indices.append(std::ssize(rows.genes), H5T_NATIVE_INT32, rows.genes.data());
        data.append(std::ssize(rows.values), H5T_NATIVE_FLOAT, rows.values.data());
    });
    write_indptr(group, offsets);
}

/// An embedding is stored once as both `X` and `obsm/X_pca`, where scanpy's neighbours and skim itself look for one.
inline void write_dense_x(const H5Target& root, const Cells& cells, std::span<const Index> picks,
                          const Execution& execution) {
    const hid_t type = holds_floats(cells, picks[0]) ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
    const H5Target matrix = root.dataset("X", type, space_of({std::ssize(picks), cells.cols()}));
    matrix.encode("array", "0.2.0");
    const H5Target obsm = root.group("obsm");
    obsm.encode("dict", "0.1.0");
    root.check(H5Lcreate_hard(root.id, "X", obsm.id, "X_pca", H5P_DEFAULT, H5P_DEFAULT));
    const auto read = [&](Index first, Index count, std::string& bytes) {
        bytes.clear();
        append_dense_rows(cells, picks.subspan(first, count), bytes);
    };
    const Index step = 2 * step_for(cells.cols());
    Index first = 0;
    in_order<std::string>(std::ssize(picks), step, execution, read, [&](const std::string& bytes) {
        const H5Scope scope;
        const auto lock = lock_hdf5();
        matrix.write_rows(first, std::min(step, std::ssize(picks) - first), type, bytes.data());
        first += step;
    });
}

inline void write_var(const H5Target& root, const Dataset& input, const Names& index) {
    const auto other = [&](const Names& names) { return names == index ? Names() : names; };
    write_frame(root, "var",
                {{"_index", names_or_indices(index, all_rows(input.cols()))},
                 {"gene_ids", other(input.gene_ids)},
                 {"gene_symbols", other(input.gene_symbols)},
                 {"feature_types", input.feature_types}});
}

/// Makes an HDF5 file, and has `write` fill it.
template <typename Write>
void write_hdf5(Output& output, const Write& write) {
    const H5Scope scope;
    // HDF5 drops the errors of writes that it puts off until an array is closed, so none are put off.
    const H5Id access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_cache(access, 0, 0, 0, 1);
    H5Pset_sieve_buf_size(access, 0);
    const H5Id file = checked(H5Fcreate(output.staged_path().c_str(), H5F_ACC_EXCL, H5P_DEFAULT, access), output.name(),
                              "cannot write");
    const H5Target root{H5Gopen2(file, "/", H5P_DEFAULT), output.name()};
    write(root);
    root.check(H5Fflush(file, H5F_SCOPE_LOCAL));
}

/// Copies an h5ad with only the cells of `sketch`, and adds `slots`. Returns the paths that were left out.
[[nodiscard]] inline std::vector<std::string> copy_h5ad(Output& output, const H5Node& source, const Selection& sketch,
                                                        Index cells, const Slots& slots, const Execution& execution) {
    std::vector<std::string> left_out;
    write_hdf5(output, [&](const H5Target& root) {
        const H5Scope reading(source.file->name);
        NumberedGroups numbered;
        left_out = H5adCopier(source, cells, sketch, numbered, execution).copy_to(root);
        std::erase_if(left_out, [&](const std::string& path) { return slots.contains(path); });
        std::vector<std::string> columns = H5Frame(source.at("obs")).columns();
        std::erase(columns, weight_column);
        columns.emplace_back(weight_column);
        for (const std::string& path : write_slots(root, slots, columns, std::move(numbered))) {
            if (!path.ends_with(weight_column)) {
                left_out.push_back(path);
            }
        }
    });
    return left_out;
}

/// Returns the paths that were left out.
[[nodiscard]] inline std::vector<std::string> write_h5ad_subset(Output& output, const Dataset& input,
                                                                const Selection& sketch, const Slots& slots,
                                                                const Execution& execution) {
    if (input.h5ad) {
        return copy_h5ad(output, H5Node(input.h5ad), sketch, input.rows(), slots, execution);
    }
    write_hdf5(output, [&](const H5Target& root) {
        root.encode("anndata", "0.1.0");
        write_frame(root, "obs", {{"_index", names_or_indices(input.cell_names, sketch.indices)}});
        write_var(root, input, input.gene_symbols);
        input.counts ? write_sparse_x(root, *input.counts, sketch.indices, execution)
                     : write_dense_x(root, input.embedding.value(), sketch.indices, execution);
        write_slots(root, {{std::string("obs/") + weight_column, sketch.weights}}, {});
        write_slots(root, slots, {weight_column});
    });
    return {};
}

}  // namespace skim::io::detail
