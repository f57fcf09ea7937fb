#include "skim/io/tenx/tenx_folder.hpp"

#include <algorithm>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "skim/io/array/orientation.hpp"
#include "skim/io/dataset/feature_filter.hpp"
#include "skim/io/system/paths.hpp"
#include "skim/io/tenx/matrix_market.hpp"
#include "skim/io/tenx/name_files.hpp"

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

/// Adds the folders from `folder` down that hold a matrix, and the h5 files of matrices that have none beside them.
inline void find_matrices(const std::filesystem::path& folder, int depth, std::vector<std::string>& found) {
    std::vector<std::string> names = names_in(folder);
    if (std::ranges::any_of(names, [](const std::string& name) { return stem_of(name, {"mtx"}).has_value(); })) {
        found.push_back(folder.string());
        return;
    }
    if (std::ranges::count(names, "outs") > 0) {
        names = {"outs"};  // The rest is the pipeline's own.
    }
    for (const std::string& name : names) {
        const std::string stem = stem_of(name, {"h5"}).value_or("");
        const auto is_twin = [&](const std::string& other) {
            return folded(other) == stem || folded(other) + "h5" == stem;
        };
        if (stem.find("matri") != npos && std::ranges::none_of(names, is_twin)) {
            found.push_back((folder / name).string());
        } else if (depth > 0 && is_folder((folder / name).string())) {
            find_matrices(folder / name, depth - 1, found);
        }
    }
}

SKIM_IO_API std::string input_at(const std::string& path) {
    constexpr int deepest = 5;  // As in outs/per_sample_outs/NAME/count/sample_filtered_feature_bc_matrix.
    std::vector<std::string> found;
    if (is_folder(path)) {
        find_matrices(path, deepest, found);
    }
    const auto says = [&](const std::string& place, std::string_view word) {
        return folded(place.substr(path.size())).find(word) != npos;
    };
    const auto is_filtered = [&](const std::string& place) {
        return says(place, "filtered") && !says(place, "unfiltered");
    };
    if (std::ranges::any_of(found, is_filtered)) {
        std::erase_if(found, [&](const std::string& place) {
            return !is_filtered(place) && (says(place, "raw") || says(place, "unfiltered"));
        });
    }
    if (found.size() > 1) {
        throw FileError(path, "the folder holds several matrices; give one of them as the input: ", listing(found));
    }
    return found.empty() ? path : found[0];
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

/// The files beside `matrix` that have one of `words` in their names: only the first of the same sample, if `own`.
[[nodiscard]] inline std::vector<std::string> companions(const std::filesystem::path& matrix,
                                                         std::initializer_list<std::string_view> words, bool own) {
    const std::string stem = stem_of(matrix.filename().string(), {"mtx"}).value_or("?");
    const std::string sample = sample_of(stem, {"matrix", "counts"}).value_or(stem);
    std::vector<std::string> found;
    std::vector<std::string> names = names_in(matrix.parent_path());
    // A user's own genes.txt may lie beside Cell Ranger's genes.tsv.
    std::stable_partition(names.begin(), names.end(),
                          [](const std::string& name) { return stem_of(name, {"tsv"}).has_value(); });
    for (const std::string& name : names) {
        const std::string path = (matrix.parent_path() / name).string();
        const auto other = sample_of(stem_of(name, {"tsv", "txt", "csv", "bed"}).value_or(""), words);
        if (own ? found.empty() && (other == sample || other == stem)
                : other && (found.empty() || found.back() + ".gz" != path)) {
            found.push_back(path);
        }
    }
    return found;
}

/// The file that names the cells or the features of `matrix`, or empty. It is the one of the same sample, or else the
/// one that fits a size of the matrix, or else, if there must be one, the only one of its kind.
[[nodiscard]] inline std::string companion_of(const std::string& matrix, Axis axis, bool needed) {
    using Words = std::initializer_list<std::string_view>;
    const Words cell_words = {"barcodes", "barcode"};
    const Words gene_words = {"features", "genes", "peaks"};
    const Words loose_cell_words = {"cells", "cellmeta", "cellname", "cellannot", "cellid", "matrows"};
    const Words loose_gene_words = {"genemeta", "genename", "geneannot", "geneid", "matcols"};
    const bool cells = axis == Axis::cells;
    if (const auto own = companions(matrix, cells ? cell_words : gene_words, true); !own.empty()) {
        return own[0];
    }
    std::error_code error;
    if (!stem_of(matrix, {"mtx"}) || !std::filesystem::is_regular_file(matrix, error)) {
        return "";  // A pipe can be read only once.
    }
    TextSource source(matrix);
    const MarketHeader header = read_market_header(source);
    for (const Words words : {cells ? cell_words : gene_words, cells ? loose_cell_words : loose_gene_words}) {
        std::vector<std::string> fitting = companions(matrix, words, false);
        std::erase_if(fitting, [&](const std::string& path) {
            // A name such as cells_x_genes.barcodes.txt is of the kind that it says last.
            const std::string name = folded(std::filesystem::path(path).filename().string());
            const auto last = [&](std::string_view word) { return name.rfind(word) + 1; };
            const std::size_t gene = std::max(last("gene"), last("feature"));
            return (cells ? gene > std::max({last("barcode"), last("cell"), last("rows")}) : last("barcode") > gene) ||
                   !could_name(path, axis, header.rows, header.cols);
        });
        if (fitting.size() > 1) {
            throw FileError(matrix, "several files could name its ", cells ? "cells" : "features", "; give one with ",
                            cells ? "`barcodes`: " : "`features_file`: ", listing(fitting));
        }
        if (!fitting.empty()) {
            return fitting[0];
        }
    }
    const std::vector<std::string> others = companions(matrix, cells ? cell_words : gene_words, false);
    return needed && others.size() == 1 ? others[0] : "";
}

SKIM_IO_API MarketFiles market_files(const std::string& path, const OpenOptions& options) {
    const bool in_folder = is_folder(path);
    MarketFiles files{in_folder ? matrix_in(path) : path, options.barcodes, options.features};
    if (files.barcodes.empty()) {
        files.barcodes = companion_of(files.matrix, Axis::cells, in_folder);
    }
    if (files.features.empty()) {
        files.features = companion_of(files.matrix, Axis::features, !files.barcodes.empty());
    }
    if (in_folder && (files.barcodes.empty() || files.features.empty())) {
        throw FileError(path, "there is no ", files.barcodes.empty() ? "barcodes.tsv" : "features.tsv or genes.tsv",
                        ", zipped or not; name such a file with ",
                        files.barcodes.empty() ? "`barcodes`" : "`features_file`", "; the folder holds ",
                        listing(names_in(path)));
    }
    return files;
}

SKIM_IO_API Counts read_market(TextSource& source, const MarketFiles& files, const OpenOptions& options,
                               const Execution& execution, Dataset& dataset) {
    const MarketHeader header = read_market_header(source);
    NameFile barcodes(files.barcodes, Axis::cells);
    NameFile features(files.features, Axis::features);
    const auto fitting = [&](Index cells, Index genes) {
        return (barcodes.fits(cells) ? 1 : 0) + (features.fits(genes) ? 1 : 0);
    };
    const bool bare = files.barcodes.empty() && files.features.empty();
    const bool genes_in_rows =
        options.text.genes_in_rows ||
        (bare ? header.from_cell_ranger : fitting(header.cols, header.rows) >= fitting(header.rows, header.cols));
    const Index cells = genes_in_rows ? header.cols : header.rows;
    const Index genes = genes_in_rows ? header.rows : header.cols;
    if (fitting(cells, genes) < 2) {
        const bool cells_fit = barcodes.fits(cells);
        throw FileError(cells_fit ? files.features : files.barcodes, "it has ",
                        (cells_fit ? features : barcodes).lines(), " names, but ", source.name(), " has ", header.rows,
                        " rows and ", header.cols, " columns");
    }
    dataset.cell_names = std::move(barcodes).names(cells).ids;
    AxisNames names = std::move(features).names(genes);
    dataset.gene_symbols = names.symbols.empty() ? names.ids : std::move(names.symbols);
    dataset.gene_ids = std::move(names.ids);
    set_feature_types(dataset, names.types, options);
    const Counts counts = read_market_entries(source, header, genes_in_rows, options.text.memory_limit, execution);
    if (bare && !genes_in_rows && !options.text.all_columns) {
        refuse_genes_as_cells(counts, source.name());
        dataset.notes.emplace_back(
            "the matrix has no barcodes beside it, so its rows are taken as cells; see `genes_in_rows`");
    }
    return keep_features(counts, {}, options, dataset);
}

}  // namespace skim::io::detail
