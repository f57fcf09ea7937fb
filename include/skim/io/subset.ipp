#include "skim/io/subset.hpp"

#include <filesystem>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "skim/io/anndata/h5ad_subset.hpp"
#include "skim/io/numpy/npy_subset.hpp"
#include "skim/io/tenx/tenx_subset.hpp"
#include "skim/io/text/csv_writer.hpp"

namespace skim::io {

namespace detail {

inline void write_csv_subset(Output& output, const Dataset& input, std::span<const Index> picks,
                             const Execution& execution) {
    std::vector<std::string> headings =
        names_or_indices(input.gene_symbols, all_rows(input.cols()), input.counts ? "gene" : "dim").strings();
    headings.insert(headings.begin(), "cell");
    const auto add_rows = [&, cells = dense_matrix(input)](CsvWriter& csv, Index first, Index count) {
        each_dense_row(cells, picks.subspan(first, count), [&](Index cell, auto values) {
            add_name(csv, input.cell_names, cell);
            for (const auto value : values) {
                csv.add(value);
            }
            csv.end_row();
        });
    };
    write_rows(output, headings, std::ssize(picks), add_rows, execution);
}

}  // namespace detail

SKIM_IO_API SubsetFormat subset_format(const std::string& path) {
    const std::string ending = detail::folded(std::filesystem::path(path).extension().string());
    if (path == "-" || path.starts_with("/dev/std") || path.starts_with("/dev/fd/") ||
        detail::stem_of(path, {"csv", "tsv"})) {
        return SubsetFormat::table;
    }
    if (ending == "h5ad" || ending == "npy") {
        return ending == "npy" ? SubsetFormat::npy : SubsetFormat::h5ad;
    }
    if (ending.empty() || detail::is_folder(path)) {
        return SubsetFormat::tenx_folder;
    }
    throw std::invalid_argument("a subset's name must end in .h5ad, .npy, .csv or .tsv, or in / for a 10x folder");
}

SKIM_IO_API OutputKind output_kind(SubsetFormat format) {
    return format == SubsetFormat::h5ad          ? OutputKind::file
           : format == SubsetFormat::tenx_folder ? OutputKind::folder
                                                 : OutputKind::stream;
}

SKIM_IO_API Dataset counts_beside(const Dataset& input, const Execution& execution) {
    if (!input.h5ad) {
        throw FileError(input.file,
                        "a 10x folder, metacells and pseudobulk hold counts, but this was read as an embedding; ",
                        "give `counts`, or write a subset as .h5ad, .npy or .csv");
    }
    return open_beside(input, {.counts = true}, execution);
}

SKIM_IO_API std::vector<std::string> write_subset(Output& output, const Dataset& input, const Selection& sketch,
                                                  const Execution& execution, const Slots& slots) {
    using namespace detail;
    skim::detail::check_rows(sketch.indices, input.rows());
    if (sketch.indices.empty() || sketch.weights.size() != sketch.indices.size()) {
        throw std::invalid_argument("a subset needs at least one cell, and a weight for each");
    }
    const SubsetFormat format = subset_format(output.path());
    if (format == SubsetFormat::tenx_folder && !input.counts) {
        return write_subset(output, counts_beside(input, execution), sketch, execution);
    }
    std::vector<std::string> left_out;
    switch (format) {
        case SubsetFormat::h5ad:
            left_out = write_h5ad_subset(output, input, sketch, slots, execution);
            break;
        case SubsetFormat::tenx_folder:
            write_tenx_subset(output, input, sketch.indices, execution);
            break;
        case SubsetFormat::npy:
            write_npy_subset(output, input, sketch.indices, execution);
            break;
        case SubsetFormat::table:
            write_csv_subset(output, input, sketch.indices, execution);
            break;
    }
    std::vector<std::string> notes;
    if (!left_out.empty()) {
        notes.push_back(message(output.name(), " leaves out ", listing(left_out)));
    }
    if (input.h5ad && format != SubsetFormat::h5ad) {
        notes.push_back(message(output.name(), " holds only ", input.part,
                                input.normalised ? ", which is log-normalised" : "", "; an h5ad would keep the rest"));
    } else if (!input.h5ad && input.all_features && format != SubsetFormat::tenx_folder) {
        notes.push_back(message(output.name(), " leaves out the ", input.all_features->cols() - input.cols(),
                                " features that were not read; a 10x folder would keep them"));
    }
    return notes;
}

SKIM_IO_API void write_pooled(Output& output, const Dataset& counts, const Names& names, const Slots& slots) {
    using namespace detail;
    write_hdf5(output, [&](const H5Target& root) {
        // An h5ad's genes keep their names, whether those are the symbols or the ids.
        const auto var =
            counts.h5ad ? H5Node(counts.h5ad).find(counts.part == "raw/X" ? "raw/var" : "var") : std::nullopt;
        const Names index = var ? H5Frame(*var).index() : Names();
        const bool by_id = var && index == (counts.all_features ? *counts.all_features : counts).gene_ids;
        root.encode("anndata", "0.1.0");
        write_frame(root, "obs", {{"_index", names}});
        write_var(root, counts, by_id ? counts.gene_ids : counts.gene_symbols);
        write_slots(root, slots, {});
    });
}

}  // namespace skim::io
