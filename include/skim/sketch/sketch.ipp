#include "skim/sketch.hpp"

#include <stdexcept>
#include <vector>

#include "skim/preprocess/pca.hpp"

namespace skim {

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
    const std::vector<Group> groups = plan_groups(cells.rows(), size, options.groups);
    const ScaledCells scaled = standardise(cells, options.execution());
    if (options.method == Method::skim) {
        return detail::skim_method(scaled, groups, options);
    }
    SketchResult result;
    const Picker pick = method.prepare(scaled, options, result);
    static_cast<Selection&>(result) = select(groups, pick, options.seed, options.execution());
    return result;
}

SKIM_API SketchResult sketch(const Counts& counts, Index size, const SketchOptions& options) {
    options.check();
    detail::check_shape(counts);
    // Also where the PCs will be sketched, so that a bad size is refused before the long PCA.
    const std::vector<Group> groups = plan_groups(counts.rows(), size, options.groups);
    const Execution execution = options.execution();
    if (needs_pca(options.method)) {
        return sketch(pca(counts, options.pca, execution).embedding, size, options);
    }
    SketchResult result;
    Picker pick = uniform;
    if (options.method == Method::leverage) {  // Each group is scored on its own, as Seurat's layers are.
        result.leverage = leverage(counts, options.leverage, execution, options.groups.labels, options.seed);
        pick = detail::score_picker(result.leverage);
    }
    static_cast<Selection&>(result) = select(groups, pick, options.seed, execution);
    return result;
}

}  // namespace skim
