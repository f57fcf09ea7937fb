#include "skim/preprocess/matrix_choice.hpp"

#include <algorithm>
#include <limits>
#include <set>
#include <utility>

#include "skim/core/words.hpp"

namespace skim::detail {

[[nodiscard]] inline bool mentions(const std::string& path, std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [name = folded(path)](auto word) { return name.find(word) != npos; });
}

[[nodiscard]] inline std::vector<std::string> paths_in_obsm(std::span<const std::string> paths, bool inside) {
    const std::set<std::string> ordered(paths.begin(), paths.end());
    std::vector<std::string> some(ordered.begin(), ordered.end());
    std::erase_if(some, [&](const std::string& path) { return path.starts_with("obsm/") != inside; });
    return some;
}

/// The embedding to use where none is named, or nothing.
[[nodiscard]] inline std::string usual_embedding(const Holdings& holdings, bool has_matrix) {
    std::vector<std::string> embeddings = paths_in_obsm(holdings.paths, true);
    for (const char* key : {"lsi", "spectral"}) {
        if (std::string path = find_matrix(key, embeddings); !path.empty() && has_matrix && holdings.only_peaks()) {
            return path;
        }
    }
    if (std::string path = find_pcs(embeddings); !path.empty() || has_matrix) {
        return path;
    }
    // A layout of two dimensions is for the eye, and distorts the distances that a sketch goes by.
    std::erase_if(embeddings, [](const std::string& path) { return mentions(path, {"umap", "tsne", "spatial"}); });
    return embeddings.size() == 1 ? embeddings[0] : "";
}

/// Where all of a cell's counts may be, in order of preference. Other layers, such as "spliced", hold a part.
[[nodiscard]] inline std::vector<std::string> places_of_counts(const std::vector<std::string>& matrices) {
    std::set<std::pair<std::size_t, std::string>> ranked;
    for (const std::string& path : matrices) {
        if (path == "X" || matrices.size() == 1 || mentions(path, {"count", "umi", "raw"})) {
            ranked.emplace(path == "raw/X" ? npos : is_one_of(path, {"layerscounts"}) ? 2 : path.size(), path);
        }
    }
    std::vector<std::string> paths(ranked.size());
    std::ranges::transform(ranked, paths.begin(), [](const auto& entry) { return entry.second; });
    return paths;
}

/// The first of `paths` whose values are most like what the user says, or else most useful.
[[nodiscard]] inline std::string best_values(const Holdings& holdings, std::span<const std::string> paths,
                                             std::optional<bool> normalised) {
    if (paths.size() == 1) {
        return paths[0];
    }
    for (const std::string& path : paths) {
        if (!normalised && holdings.kind(path, false) == ValueKind::counts) {
            return path;
        }
    }
    std::pair<int, std::string> best{std::numeric_limits<int>::max(), ""};
    for (std::size_t at = 0; at < paths.size() && best.first >= 0; ++at) {
        const ValueKind kind = holdings.kind(paths[at], true);
        const bool as_said = normalised && (*normalised ? kind == ValueKind::logs
                                                        : kind == ValueKind::counts || kind == ValueKind::linear);
        const int rank = as_said      ? -1
                         : normalised ? static_cast<int>(kind == ValueKind::negative)
                                      : static_cast<int>(kind);
        best = rank < best.first ? std::pair(rank, paths[at]) : best;
    }
    return best.second;
}

SKIM_API std::string find_matrix(const std::string& key, std::span<const std::string> paths) {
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

SKIM_API std::string find_pcs(std::span<const std::string> paths) {
    const std::vector<std::string> embeddings = paths_in_obsm(paths, true);
    const std::string path = find_matrix("X_pca", embeddings);
    return path.empty() ? find_matrix("pca", embeddings) : path;
}

SKIM_API ChosenMatrix choose_matrix(const Holdings& holdings, const MatrixRequest& request) {
    const std::vector<std::string> matrices = paths_in_obsm(holdings.paths, false);
    if (!request.embedding.empty()) {
        const std::string path = find_matrix(request.embedding, holdings.paths);
        if (path.empty()) {
            throw Refusal("there is no embedding ", excerpt(request.embedding), "; it has ", listing(holdings.paths));
        }
        return {path, true};
    }
    if (!request.counts && request.layer.empty() && !request.normalised) {
        if (const std::string path = usual_embedding(holdings, !matrices.empty()); !path.empty()) {
            return {path, true};
        }
    }
    if (matrices.empty()) {
        throw Refusal(
            "there is no matrix: no X, raw or layers, and ",
            holdings.paths.empty() ? "nothing in obsm" : "only " + listing(holdings.paths) + " for `embedding`");
    }
    const std::vector<std::string> paths =
        request.layer.empty() ? places_of_counts(matrices) : std::vector{find_matrix(request.layer, matrices)};
    if (paths.empty() || paths[0].empty()) {
        throw Refusal("there is no matrix ", excerpt(request.layer.empty() ? "X" : request.layer),
                      "; for `layer` it has ", listing(matrices));
    }
    const std::string path = best_values(holdings, paths, request.normalised);
    const char* const wanted = request.normalised == true ? "logarithms" : "counts";
    return {
        path, false,
        path == paths[0] ? "" : message(paths[0], " does not hold ", wanted, ", so ", path, " was read; see `layer`")};
}

}  // namespace skim::detail
