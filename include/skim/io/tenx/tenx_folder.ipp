#include "skim/io/tenx/tenx_folder.hpp"

#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include "skim/io/array/orientation.hpp"
#include "skim/io/dataset/feature_filter.hpp"
#include "skim/io/system/paths.hpp"
#include "skim/io/tenx/matrix_market.hpp"
#include "skim/io/text/table_shape.hpp"

namespace skim::io::detail {

/// What is left of `stem` without the first of `words` that it has: the name of the sample.
[[nodiscard]] inline std::optional<std::string> sample_of(std::string stem,
                                                          std::initializer_list<std::string_view> words) {
    for (const std::string_view word : words) {
        if (const std::size_t at = stem.rfind(word); at != npos) {
            return stem.erase(at, word.size());
        }
    }
    return std::nullopt;
}

SKIM_IO_API std::string matrix_in(const std::string& folder) {
    const std::vector<std::string> names = names_in(folder);
    std::vector<std::string> matrices;
    for (const std::string& name : names) {
        // Unzipping a file may leave the original beside it.
        if (stem_of(name, {"mtx"}) && (matrices.empty() || matrices.back() + ".gz" != name)) {
            matrices.push_back(name);
        }
    }
    if (matrices.size() > 1) {
        throw FileError(folder,
                        "the folder holds several matrices; give one of them as the input: ", listing(matrices));
    }
    if (matrices.empty()) {
        throw FileError(folder, "there is no matrix.mtx or matrix.mtx.gz; the folder holds ", listing(names));
    }
    return (std::filesystem::path(folder) / matrices[0]).string();
}

/// The file beside `matrix` that has one of `words` in its name and is of the same sample, or empty.
/// If `shared`, the folder's only file of that kind will do too.
[[nodiscard]] inline std::string companion_of(const std::filesystem::path& matrix,
                                              std::initializer_list<std::string_view> words, bool shared) {
    const std::string stem = stem_of(matrix.filename().string(), {"mtx"}).value_or("?");
    const std::string sample = sample_of(stem, {"matrix", "counts"}).value_or(stem);
    std::vector<std::string> others;
    std::vector<std::string> names = names_in(matrix.parent_path());
    // A user's own genes.txt may lie beside Cell Ranger's genes.tsv.
    std::stable_partition(names.begin(), names.end(),
                          [](const std::string& name) { return stem_of(name, {"tsv"}).has_value(); });
    for (const std::string& name : names) {
        const auto other = sample_of(stem_of(name, {"tsv", "txt", "csv"}).value_or(""), words);
        if (other == sample || other == stem) {
            return (matrix.parent_path() / name).string();
        }
        if (other && (others.empty() || others.back() + ".gz" != name)) {
            others.push_back(name);
        }
    }
    return shared && others.size() == 1 ? (matrix.parent_path() / others[0]).string() : "";
}

SKIM_IO_API MarketFiles market_files(const std::string& path, const OpenOptions& options) {
    const bool in_folder = is_folder(path);
    MarketFiles files{in_folder ? matrix_in(path) : path, options.barcodes, options.features};
    if (files.barcodes.empty()) {
        files.barcodes = companion_of(files.matrix, {"barcodes", "barcode"}, in_folder);
    }
    if (files.features.empty()) {
        files.features = companion_of(files.matrix, {"features", "genes"}, !files.barcodes.empty());
    }
    if (in_folder && (files.barcodes.empty() || files.features.empty())) {
        throw FileError(path, "there is no ", files.barcodes.empty() ? "barcodes.tsv" : "features.tsv or genes.tsv",
                        ", zipped or not; the folder holds ", listing(names_in(path)));
    }
    return files;
}

/// The first three columns of a file of barcodes or features. Those that its first line lacks are empty.
/// @param is_table Whether it should have several columns, whatever separates them.
[[nodiscard]] inline std::vector<Names> read_name_columns(const std::string& path, bool is_table) {
    std::vector<Names> columns(3);
    if (path.empty()) {
        return columns;
    }
    TextSource source(path);
    const bool may_differ = source.head().find('\t') == npos && (is_table || stem_of(path, {"csv"}));
    const char separator = may_differ ? guess_separator(source.head(), Content::list) : '\t';
    std::size_t width = 0;
    source.each_record(separator, [&](const Record& record) {
        if (record.unclosed) {
            throw FileError(source.name(), "line ", record.line, ": a quote is never closed");
        }
        width = width == 0 ? std::min(record.filled(), columns.size()) : width;
        for (std::size_t column = 0; column < width; ++column) {
            columns[column].push_back(record[column]);
        }
    });
    if (width == 0) {
        throw FileError(source.name(), "the file is empty");
    }
    return columns;
}

/// Whether `names` are absent, or name `count` things below an optional header.
[[nodiscard]] inline bool names_fit(const Names& names, Index count) {
    return names.empty() || names.size() == count || (names.size() == count + 1 && is_list_heading(names[0]));
}

/// The names of `count` things, without the header that `names_fit` allows.
inline void drop_header(std::vector<Names>& columns, Index count) {
    if (columns[0].size() > count) {
        const std::vector<Index> rows = all_rows(count + 1);
        for (Names& column : columns) {
            column = column.subset(std::span(rows).subspan(1));
        }
    }
}

SKIM_IO_API Counts read_market(TextSource& source, const MarketFiles& files, const OpenOptions& options,
                               const Execution& execution, Dataset& dataset) {
    const MarketHeader header = read_market_header(source);
    std::vector<Names> barcodes = read_name_columns(files.barcodes, false);
    std::vector<Names> features = read_name_columns(files.features, true);
    const auto fits = [&](Index cells, Index genes) {
        return names_fit(barcodes[0], cells) && names_fit(features[0], genes);
    };
    const bool bare = files.barcodes.empty() && files.features.empty();
    const bool genes_in_rows =
        options.text.genes_in_rows ||
        (bare ? header.from_cell_ranger : fits(header.cols, header.rows) || !fits(header.rows, header.cols));
    const Index cells = genes_in_rows ? header.cols : header.rows;
    const Index genes = genes_in_rows ? header.rows : header.cols;
    if (!fits(cells, genes)) {
        const bool cells_fit = names_fit(barcodes[0], cells);
        throw FileError(cells_fit ? files.features : files.barcodes, "it has ",
                        (cells_fit ? features : barcodes)[0].size(), " names, but ", source.name(), " has ", genes,
                        " features and ", cells, " cells");
    }
    drop_header(barcodes, cells);
    drop_header(features, genes);
    dataset.cell_names = std::move(barcodes[0]);
    dataset.gene_ids = features[0];
    dataset.gene_symbols = features[features[1].empty() ? 0 : 1];
    set_feature_types(dataset, features[2], options);
    const Counts counts = read_market_entries(source, header, genes_in_rows, options.text.memory_limit, execution);
    if (bare && !genes_in_rows && !options.text.all_columns) {
        refuse_genes_as_cells(counts, source.name());
        dataset.notes.emplace_back(
            "the matrix has no barcodes beside it, so its rows are taken as cells; see `genes_in_rows`");
    }
    return keep_features(counts, {}, options, dataset);
}

}  // namespace skim::io::detail
