#include "skim/sketch.hpp"

#include <cstdint>
#include <limits>
#include <stdexcept>
#include <utility>
#include <vector>

#include "skim/core/counts_in_memory.hpp"
#include "skim/methods/members.hpp"
#include "skim/preprocess/pca.hpp"

namespace skim {

namespace detail {

/// Sketches the cells that are not dropped, and gives the details of all.
template <typename Narrow>
[[nodiscard]] SketchResult sketch_kept(Index cells, Index size, SketchOptions options, const Narrow& narrow) {
    const KeptRows kept(cells, options.groups.dropped);
    check_range("the sketch size, of the cells that pass the filters,", size, 1, std::ssize(kept.rows()));
    options.groups = among_kept(options.groups, kept);
    options.find_members = true;  // They also say which cells were dropped.
    SketchResult result = sketch(narrow(kept), size, options);
    kept.restore(result.indices);
    kept.widen(result.filtered, 0);
    kept.widen(result.cluster, -1);
    kept.widen(result.decrement, 0);
    kept.widen(result.leverage, 0);
    kept.widen(result.members, -1);
    kept.widen(result.feedback);
    kept.widen(result.pca.embedding);
    return result;
}

}  // namespace detail

SKIM_API SketchResult sketch(const Cells& cells, Index size) {
    detail::check_shape(cells);
    const std::vector<Group> groups = plan_groups(cells.rows(), size, {});
    return detail::skim_method(standardise(cells), groups, {});
}

SKIM_API SketchResult sketch(const Cells& cells, Index size, const SketchOptions& options) {
    options.check();
    detail::check_shape(cells);
    const MethodEntry method = method_entry(options.method);
    if (cells.remote() != nullptr && !method.distributed) {
        throw std::invalid_argument(detail::message("the method ", method.name, " needs all cells on one machine"));
    }
    if (!options.groups.dropped.empty()) {
        return detail::sketch_kept(cells.rows(), size, options, [&](const KeptRows& kept) { return kept.of(cells); });
    }
    const std::vector<Group> groups = plan_groups(cells.rows(), size, options.groups);
    const ScaledCells scaled = standardise(cells, options.execution());
    SketchResult result;
    if (options.method == Method::skim) {
        result = detail::skim_method(scaled, groups, options);
    } else {
        if (method.forms_members) {
            detail::check_range("the number of cells", cells.rows(), 1, std::numeric_limits<std::int32_t>::max());
            result.members.assign(cells.rows(), -1);
        }
        const Picker pick = method.prepare(scaled, options, result);
        static_cast<Selection&>(result) = select(groups, pick, options.seed, options.execution(), result.members);
    }
    if (method.forms_members || options.find_members) {
        result.members = find_members(scaled, result.indices, groups, std::move(result.members), options.execution());
    }
    if (method.forms_members) {
        const std::vector<Index> sizes = count_members(result.members, size);
        result.weights.assign(sizes.begin(), sizes.end());
    }
    return result;
}

SKIM_API SketchResult sketch(const Counts& counts, Index size, const SketchOptions& options) {
    options.check();
    detail::check_shape(counts);
    if (!options.groups.dropped.empty()) {
        return detail::sketch_kept(counts.rows(), size, options,
                                   [&](const KeptRows& kept) { return subset_cells(counts, kept.rows()); });
    }
    // Also where the PCs will be sketched, so that a bad size is refused before the long PCA.
    const std::vector<Group> groups = plan_groups(counts.rows(), size, options.groups);
    const Execution execution = options.execution();
    if (needs_pca(options.method)) {
        PcaResult reduced = pca(counts, options.pca, execution);
        SketchResult result = sketch(reduced.embedding, size, options);
        result.pca = std::move(reduced);
        return result;
    }
    SketchResult result;
    Picker pick = uniform;
    if (options.method == Method::leverage) {  // Each group is scored on its own, as Seurat's layers are.
        result.leverage = leverage(counts, options.leverage, execution, options.groups.labels, options.seed);
        pick = detail::score_picker(result.leverage);
    }
    static_cast<Selection&>(result) = select(groups, pick, options.seed, execution);
    if (options.find_members) {
        result.pca = pca(counts, options.pca, execution);
        result.members =
            find_members(standardise(result.pca.embedding, execution), result.indices, groups, {}, execution);
    }
    return result;
}

}  // namespace skim
