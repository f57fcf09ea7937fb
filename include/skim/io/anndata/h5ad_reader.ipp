#include "skim/io/anndata/h5ad_reader.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "skim/io/anndata/h5ad_matrix.hpp"
#include "skim/io/dataset/counts_or_logs.hpp"
#include "skim/io/dataset/feature_filter.hpp"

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

class H5adReader {
public:
    H5adReader(const H5Node& root, const OpenOptions& options, const Execution& execution)
        : root_(root), options_(&options), execution_(&execution), dataset_{.file = root.file->name} {
        if (const std::optional<H5Node> obsm = root.find("obsm")) {
            for (const std::string& key : obsm->is_group() ? obsm->children() : fields_of(H5Array(*obsm).type)) {
                embeddings_.push_back("obsm/" + key);
            }
        }
        matrices_ = {"X", "raw/X"};
        if (const std::optional<H5Node> layers = root.find("layers")) {
            for (const std::string& key : layers->children()) {
                matrices_.push_back("layers/" + key);
            }
        }
        std::erase_if(matrices_, [&](const std::string& path) { return !find_element(root, path); });
    }

    [[nodiscard]] Dataset read() && {
        const H5Frame obs(root_.at("obs"));
        dataset_.h5ad = root_.file;
        dataset_.cell_names = obs.index();
        dataset_.obs_columns = obs.columns();
        dataset_.read_obs = [obs, file = dataset_.file, rows = dataset_.cell_names.size()](const std::string& column) {
            const H5Scope scope(file);
            return obs.annotation(column, rows);
        };
        const std::string embedding = options_->wants_counts() ? "" : embedding_path();
        embedding.empty() ? read_counts() : read_embedding(embedding);
        return std::move(dataset_);
    }

private:
    /// The path that `key` stands for: itself, or a short form such as "harmony", "counts" or "raw".
    [[nodiscard]] static std::string resolve(const std::string& key, std::span<const std::string> paths) {
        for (const bool exact : {true, false}) {
            for (const std::string& form : {key, "obsm/" + key, "obsm/X_" + key, "layers/" + key, key + "/X"}) {
                for (const std::string& path : paths) {
                    if (exact ? path == form : folded(path) == folded(form)) {
                        return path;
                    }
                }
            }
        }
        return "";
    }

    [[nodiscard]] std::vector<std::string> all_paths() const {
        std::vector<std::string> paths = embeddings_;
        paths.insert(paths.end(), matrices_.begin(), matrices_.end());
        return paths;
    }

    /// The embedding to read, or nothing if it is counts that should be read.
    [[nodiscard]] std::string embedding_path() const {
        if (const std::string& key = options_->embedding; !key.empty()) {
            std::string path = resolve(key, all_paths());
            if (path.empty()) {
                throw FileError(dataset_.file, "there is no embedding ", excerpt(key), "; it has ",
                                listing(all_paths()));
            }
            return path;
        }
        std::string path = resolve("X_pca", embeddings_);
        if (path.empty() && matrices_.empty()) {
            // A layout of two dimensions is for the eye, and distorts the distances that a sketch goes by.
            std::vector<std::string> usable = embeddings_;
            std::erase_if(usable, [](const std::string& key) {
                const std::string name = folded(key);
                return name.find("umap") != npos || name.find("tsne") != npos || name.find("spatial") != npos;
            });
            path = usable.size() == 1 ? usable[0] : "";
        }
        return path;
    }

    [[nodiscard]] StoredMatrix read_matrix(const std::string& path) const {
        const bool is_field = path.starts_with("obsm/") && !root_.at("obsm").is_group();
        return read_h5ad_matrix(is_field ? root_.at("obsm") : find_element(root_, path).value(),
                                is_field ? path.substr(path.find('/') + 1) : "", dataset_.cell_names.size(),
                                options_->text.memory_limit, *execution_);
    }

    void read_embedding(const std::string& path) {
        dataset_.part = path;
        dataset_.embedding = read_matrix(path).cells();
        if (!path.starts_with("obsm/")) {
            read_genes(dataset_.cols());
        }
    }

    /// Where counts may be, in order of preference.
    [[nodiscard]] std::vector<std::string> count_paths() const {
        if (matrices_.empty()) {
            throw FileError(
                dataset_.file, "there is no matrix: no X, raw or layers, and ",
                embeddings_.empty() ? "nothing in obsm" : "only " + listing(embeddings_) + " for `embedding`");
        }
        std::vector<std::string> paths;
        const std::string& layer = options_->layer;
        for (const char* key : {"X", "counts", "count", "raw_counts", "umi", "raw/X"}) {
            const std::string path = resolve(layer.empty() ? key : layer, matrices_);
            // A user who says what the values are means the first matrix.
            if (!path.empty() && (paths.empty() || (layer.empty() && !options_->normalised))) {
                paths.push_back(path);
            }
        }
        if (paths.empty() && (!layer.empty() || matrices_.size() > 1)) {
            throw FileError(dataset_.file, "there is no matrix ", excerpt(layer.empty() ? "X" : layer),
                            "; for `layer` it has ", listing(matrices_));
        }
        return paths.empty() ? matrices_ : paths;
    }

    /// Takes the first matrix of counts, or else the first of logarithms.
    void read_counts() {
        const std::vector<std::string> paths = count_paths();
        std::optional<StoredMatrix> best;
        ValueKind best_kind = ValueKind::negative;
        for (std::size_t at = 0; at < paths.size() && best_kind != ValueKind::counts; ++at) {
            const StoredMatrix matrix = read_matrix(paths[at]);
            if (const ValueKind kind = kind_of(matrix.lines); !best || kind < best_kind) {
                best = matrix;
                best_kind = kind;
                dataset_.part = paths[at];
            }
        }
        if (dataset_.part != paths[0]) {
            dataset_.notes.push_back(
                message(paths[0], " does not hold counts, so ", dataset_.part, " was read; see `layer`"));
        }
        const Counts counts = best.value().counts();
        read_genes(counts.cols());
        // Judged again, now by cell and without features such as antibodies, which may be on another scale.
        const Counts kept = keep_features(counts, {}, *options_, dataset_);
        set_counts(dataset_, kept, kind_of(kept), options_->normalised);
    }

    [[nodiscard]] Names one_a_gene(Names names, Index count) const {
        if (names.size() != count) {
            throw FileError(dataset_.source(), "the file is damaged: the matrix has ", count, " columns, but var has ",
                            names.size(), " rows");
        }
        return names;
    }

    /// The index of `var` is either ids or symbols, and a column may have the other.
    void read_genes(Index count) {
        const H5Frame var(dataset_.part == "raw/X" ? find_element(root_, "raw/var").value_or(root_) : root_.at("var"));
        const auto column = [&](std::initializer_list<std::string_view> headings, const Names& otherwise) {
            const auto found = std::find_if(var.columns().begin(), var.columns().end(),
                                            [&](const std::string& heading) { return is_one_of(heading, headings); });
            return found == var.columns().end() ? otherwise : one_a_gene(var.texts(*found), count);
        };
        const Names index = one_a_gene(var.index(), count);
        const Names ids = column({"geneids", "geneid", "ensemblid", "ensemblids", "featureid"}, index);
        dataset_.gene_symbols =
            ids == index ? column({"genesymbols", "genesymbol", "featurename", "genename", "symbol"}, index) : index;
        dataset_.gene_ids = ids;
        set_feature_types(dataset_, column({"featuretypes"}, {}), *options_);
    }

    H5Node root_;
    const OpenOptions* options_;
    const Execution* execution_;
    Dataset dataset_;
    std::vector<std::string> embeddings_;
    std::vector<std::string> matrices_;
};

SKIM_IO_API Dataset read_h5ad(const H5Node& root, const OpenOptions& options, const Execution& execution) {
    return H5adReader(root, options, execution).read();
}

}  // namespace skim::io::detail
