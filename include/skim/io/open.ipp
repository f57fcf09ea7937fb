#include "skim/io/open.hpp"

#include <algorithm>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "skim/io/anndata/h5ad_reader.hpp"
#include "skim/io/array/orientation.hpp"
#include "skim/io/dataset/counts_or_logs.hpp"
#include "skim/io/dataset/feature_filter.hpp"
#include "skim/io/numpy/npy_reader.hpp"
#include "skim/io/system/other_formats.hpp"
#include "skim/io/system/paths.hpp"
#include "skim/io/tenx/matrix_market.hpp"
#include "skim/io/tenx/tenx_folder.hpp"
#include "skim/io/tenx/tenx_h5.hpp"
#include "skim/io/text/stray_columns.hpp"
#include "skim/io/text/text_matrix.hpp"

namespace skim::io {

namespace detail {

enum class Format { text, npy, market, tenx_h5, h5ad };

/// An option that cannot apply is refused, as the user expects it to change the result.
inline void check_options(const OpenOptions& options, Format format, std::string_view file) {
    const TextOptions& text = options.text;
    const auto refuse = [&](bool given, bool applies, std::string_view option, std::string_view formats) {
        if (given && !applies) {
            throw FileError(file, option, " is only for ", formats);
        }
    };
    refuse(!options.embedding.empty() && options.embedding != "X", format == Format::h5ad, "`embedding`", "an h5ad");
    refuse(!options.layer.empty() && options.layer != "X", format == Format::h5ad, "`layer`", "an h5ad");
    refuse(!options.genome.empty(), format == Format::tenx_h5, "`genome`", "a 10x h5 file");
    refuse(!options.feature_type.empty(), format > Format::npy || options.wants_counts(), "`feature_type`", "counts");
    refuse(!options.barcodes.empty() || !options.features.empty(), format == Format::market,
           options.barcodes.empty() ? "`features_file`" : "`barcodes`", "Matrix Market");
    refuse(text.genes_in_rows, format < Format::tenx_h5, "`genes_in_rows`", "text, npy and Matrix Market");
    refuse(text.separator || text.decimal || text.header || text.names || !text.ignored_columns.empty(),
           format == Format::text, "an option on separators, headers or columns", "text");
}

/// Whether the user, the format or the names say that the rows are cells.
[[nodiscard]] inline bool rows_are_cells(const Dataset& dataset, const OpenOptions& options) {
    return dataset.h5ad || options.text.genes_in_rows || options.text.all_columns ||
           (!dataset.cell_names.empty() && is_barcode(dataset.cell_names[0]));
}

/// A file with one matrix, stored densely, is an embedding unless the user says otherwise.
inline void set_dense(Dataset& dataset, const Cells& cells, const OpenOptions& options) {
    if (!options.wants_counts()) {
        dataset.embedding = cells;
        return;
    }
    const Counts counts = sparse_view(cells, dataset.file);
    if (!rows_are_cells(dataset, options)) {
        refuse_genes_as_cells(counts, dataset.file);
    }
    set_feature_types(dataset, {}, options);
    set_counts(dataset, keep_features(counts, {}, options, dataset), options.normalised);
}

/// One that is stored sparsely is counts.
inline void set_sparse(Dataset& dataset, const Counts& counts, const OpenOptions& options) {
    if (options.embedding.empty()) {
        set_counts(dataset, counts, options.normalised);
    } else {
        dataset.embedding = dense_view(counts);
    }
}

[[nodiscard]] inline Dataset read_hdf5(const H5Node& root, const OpenOptions& options, const Execution& execution) {
    const H5Scope scope(root.file->name);
    Dataset dataset{.file = root.file->name};
    if (root.find("obs")) {
        check_options(options, Format::h5ad, dataset.file);
        if (root.find("mod")) {
            throw FileError(dataset.file, "this is an h5mu of several modalities; save one of them as h5ad");
        }
        return read_h5ad(root, options, execution);
    }
    if (root.find("row_attrs") && root.find("col_attrs")) {
        refuse_format(dataset.file, "a loom file",
                      "in Python, save it by scanpy.read_loom(path).write_h5ad('cells.h5ad')");
    }
    if (tenx_groups(root).empty()) {
        throw FileError(dataset.file, "this HDF5 file is neither an h5ad nor a 10x matrix; it holds ",
                        listing(root.children()));
    }
    check_options(options, Format::tenx_h5, dataset.file);
    set_sparse(dataset, read_tenx_h5(root, options, dataset), options);
    return dataset;
}

}  // namespace detail

SKIM_IO_API Dataset open(const std::string& given, const OpenOptions& options, const Execution& execution) {
    using namespace detail;
    options.check();
    refuse_other_format(given, input_name(given), "");
    const std::string path = input_at(given);
    Dataset dataset{.file = input_name(path)};
    InputStream stream(is_folder(path) ? matrix_in(path) : path);
    const std::string start(stream.peek(512));
    refuse_other_format(path, dataset.file, start);
    if (is_folder(path) || is_matrix_market(start) || stem_of(path, {"mtx"})) {
        check_options(options, Format::market, dataset.file);
        TextSource source(std::move(stream));
        set_sparse(dataset, read_market(source, market_files(path, options), options, execution, dataset), options);
    } else if (!start.starts_with(npy_magic) && is_hdf5(stream)) {
        dataset = read_hdf5(H5Node(open_hdf5(stream, execution)), options, execution);
    } else if (stem_of(path, {"h5", "h5ad", "npy"}) && !start.starts_with(npy_magic)) {
        throw FileError(dataset.file,
                        start.empty()
                            ? "the file is empty"
                            : "the file does not start as its ending says it should, so it is damaged or misnamed");
    } else if (start.starts_with(npy_magic)) {
        check_options(options, Format::npy, dataset.file);
        set_dense(dataset, read_npy(stream, options.text, execution), options);
    } else {
        check_options(options, Format::text, dataset.file);
        TextSource source(std::move(stream));
        NamedMatrix matrix = read_text_matrix(source, options.text, execution);
        dataset.cell_names = std::move(matrix.cell_names);
        dataset.gene_symbols = dataset.gene_ids = std::move(matrix.column_names);
        dataset.notes = std::move(matrix.notes);
        set_dense(dataset, matrix.cells, options);
    }
    if (dataset.embedding) {
        const skim::detail::Stated stated{dataset.h5ad || !options.embedding.empty(), rows_are_cells(dataset, options)};
        naming_file(dataset.source(), [&] { skim::detail::check_embedding(*dataset.embedding, stated); });
    }
    return dataset;
}

SKIM_IO_API Dataset open_beside(const Dataset& input, const OpenOptions& options, const Execution& execution) {
    if (!input.h5ad) {
        throw FileError(input.file, "only an h5ad holds more than one matrix");
    }
    return detail::read_hdf5(detail::H5Node(input.h5ad), options, execution);
}

SKIM_IO_API std::vector<std::string> input_files(const std::string& given, const OpenOptions& options) {
    detail::refuse_other_format(given, input_name(given), "");
    const std::string path = detail::input_at(given);
    if (!detail::is_folder(path) && !detail::stem_of(path, {"mtx"})) {
        return {path, options.barcodes, options.features};
    }
    const detail::MarketFiles files = detail::market_files(path, options);
    return {files.matrix, files.barcodes, files.features};
}

}  // namespace skim::io
