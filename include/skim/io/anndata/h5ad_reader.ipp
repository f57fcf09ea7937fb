#include "skim/io/anndata/h5ad_reader.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "skim/io/anndata/h5ad_matrix.hpp"
#include "skim/io/dataset/counts_or_logs.hpp"
#include "skim/io/dataset/feature_filter.hpp"
#include "skim/preprocess/matrix_choice.hpp"

namespace skim::io::detail {

/// Before anndata 0.7 the parts of `raw` lay at the top, as "raw.X" and "raw.var".
[[nodiscard]] inline std::optional<H5Node> find_element(const H5Node& root, std::string path) {
    std::optional<H5Node> node = root.find(path);
    if (!node && path.starts_with("raw/")) {
        path[3] = '.';
        node = root.find(path);
    }
    return node && node->text("encoding-type") != "null" ? node : std::nullopt;
}

/// The paths of the matrices, as `Holdings` has them.
[[nodiscard]] inline std::vector<std::string> matrix_paths(const H5Node& root) {
    std::vector<std::string> paths{"X", "raw/X"};
    if (const std::optional<H5Node> layers = root.find("layers")) {
        for (const std::string& key : layers->children()) {
            paths.push_back("layers/" + key);
        }
    }
    std::erase_if(paths, [&](const std::string& path) { return !find_element(root, path); });
    if (const std::optional<H5Node> obsm = root.find("obsm")) {
        for (const std::string& key : obsm->is_group() ? obsm->children() : fields_of(H5Array(*obsm).type)) {
            paths.push_back("obsm/" + key);
        }
    }
    return paths;
}

class H5adReader {
public:
    H5adReader(const H5Node& root, const OpenOptions& options, const Execution& execution)
        : root_(root), options_(&options), execution_(&execution), cells_{.file = root.file->name} {
        const H5Frame obs(root_.at("obs"));
        cells_.h5ad = root_.file;
        cells_.cell_names = obs.index();
        cells_.obs_columns = obs.columns();
        cells_.read_obs = [obs, file = cells_.file, rows = cells_.cell_names.size()](const std::string& column) {
            const H5Scope scope(file);
            return obs.annotation(column, rows);
        };
    }

    [[nodiscard]] Dataset read() && {
        const skim::detail::Holdings holdings{
            matrix_paths(root_),
            [&](const std::string& path, bool by_cell) {
                return skim::detail::kind_of(by_cell ? genes_of(path).counts.value() : matrix(path).lines);
            },
            [&] { return skim::detail::only_peaks(described("X").feature_types.strings()); }};
        const auto [path, is_embedding, note] = naming_file(cells_.file, [&] {
            return skim::detail::choose_matrix(
                holdings, {options_->embedding, options_->counts, options_->layer, options_->normalised});
        });
        Dataset dataset = !is_embedding               ? genes_of(path)
                          : path.starts_with("obsm/") ? Dataset()
                                                      : described(path, true);
        dataset.part = path;
        if (is_embedding) {
            dataset.embedding = matrix(path).cells();
        }
        dataset.file = cells_.file;
        dataset.h5ad = cells_.h5ad;
        dataset.cell_names = std::move(cells_.cell_names);
        dataset.obs_columns = std::move(cells_.obs_columns);
        dataset.read_obs = std::move(cells_.read_obs);
        if (!note.empty()) {
            dataset.notes.insert(dataset.notes.begin(), note);
        }
        if (dataset.counts) {
            set_counts(dataset, *dataset.counts, options_->normalised);
        }
        return dataset;
    }

private:
    [[nodiscard]] const StoredMatrix& matrix(const std::string& path) {
        if (!opened_.contains(path)) {
            const bool is_field = path.starts_with("obsm/") && !root_.at("obsm").is_group();
            opened_.emplace(path, read_h5ad_matrix(is_field ? root_.at("obsm") : find_element(root_, path).value(),
                                                   is_field ? path.substr(path.find('/') + 1) : "",
                                                   cells_.cell_names.size(), options_->text.memory_limit, *execution_));
        }
        return opened_.at(path);
    }

    /// A matrix by cell, without features such as antibodies.
    [[nodiscard]] const Dataset& genes_of(const std::string& path) {
        if (!genes_.contains(path)) {
            Dataset dataset = described(path, true);
            dataset.counts = keep_features(matrix(path).counts(), {}, *options_, dataset);
            genes_.emplace(path, std::move(dataset));
        }
        return genes_.at(path);
    }

    /// The names and types of a matrix's features. The index of `var` is either ids or symbols, and a column may have
    /// the other.
    [[nodiscard]] Dataset described(const std::string& path, bool check_size = false) {
        Dataset dataset{.file = cells_.file, .part = path};
        const H5Frame var(path == "raw/X" ? find_element(root_, "raw/var").value_or(root_) : root_.at("var"));
        const Names index = var.index();
        const StoredMatrix* const stored = check_size ? &matrix(path) : nullptr;
        const Index count = stored == nullptr ? index.size()
                            : stored->turn    ? stored->lines.rows()
                                              : stored->lines.cols();
        const auto one_a_gene = [&](const Names& names) {
            if (names.size() != count) {
                throw FileError(dataset.source(), "the file is damaged: the matrix has ", count,
                                " columns, but var has ", names.size(), " rows");
            }
            return names;
        };
        const auto column = [&](const auto& suits) {
            const auto found = std::find_if(var.columns().begin(), var.columns().end(), suits);
            return one_a_gene(found == var.columns().end() ? index : var.texts(*found));
        };
        dataset.gene_ids = column([](const std::string& heading) {
            return is_one_of(heading, {"geneids", "geneid", "ensemblid", "ensemblids", "featureid"});
        });
        dataset.gene_symbols = dataset.gene_ids == index ? column(skim::detail::heads_symbols) : one_a_gene(index);
        std::vector<Annotation> labels;
        for (const std::string& heading : var.columns()) {
            if (var.holds_labels(heading)) {
                labels.push_back(var.annotation(heading, count));
            }
        }
        set_feature_types(dataset, index, labels, *options_);
        return dataset;
    }

    H5Node root_;
    const OpenOptions* options_;
    const Execution* execution_;
    Dataset cells_;  ///< What all matrices share.
    std::map<std::string, StoredMatrix> opened_;
    std::map<std::string, Dataset> genes_;
};

SKIM_IO_API Dataset read_h5ad(const H5Node& root, const OpenOptions& options, const Execution& execution) {
    return H5adReader(root, options, execution).read();
}

SKIM_IO_API std::string path_of_pcs(const H5Node& root) {
    return skim::detail::find_pcs(matrix_paths(root));
}

}  // namespace skim::io::detail
