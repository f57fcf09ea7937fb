#pragma once

#include <vector>

#include "skim/core/counts.hpp"
#include "skim/preprocess/pca.hpp"
#include "skim/sketch.hpp"

namespace skim {

/// Whether a method sketches counts through their principal components.
[[nodiscard]] constexpr bool needs_pca(Method method) {
    return method != Method::leverage && method != Method::uniform;
}

/// Sketches counts. Leverage scores their variable genes, as Seurat does; other methods sketch the PCs that
/// `options.pca` describes.
///
/// @throws std::invalid_argument if the matrix is empty, a count is negative, or `size` or an option is out of range.
/// @throws Cancelled if the progress callback returns false.
[[nodiscard]] inline SketchResult sketch(const Counts& counts, Index size, const SketchOptions& options = {}) {
    options.check();
    detail::check_shape(counts);
    // Also where the PCs will be sketched, so that a bad size is refused before the long PCA.
    const std::vector<Group> groups = plan_groups(counts.rows(), size, options.groups);
    const Execution execution = options.execution();
    if (needs_pca(options.method)) {
        return sketch(pca(counts, options.pca, execution).embedding, size, options);
    }
    SketchResult result;
    const Picker pick = options.method == Method::uniform
                            ? Picker(uniform)
                            : detail::leverage_picker(counts, options.leverage, options.groups.labels, options.seed,
                                                      execution, result.leverage);
    static_cast<Selection&>(result) = select(groups, pick, options.seed, execution);
    return result;
}

}  // namespace skim
