#pragma once

// Picks the cells of a sketch.

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <stdexcept>
#include <vector>

#include "skim/core/api.hpp"
#include "skim/core/selections.hpp"
#include "skim/methods/select.hpp"
#include "skim/methods/skim/autoencoder.hpp"
#include "skim/methods/skim/filter.hpp"
#include "skim/methods/skim/filter_guard.hpp"
#include "skim/methods/skim/kmeans.hpp"
#include "skim/methods/skim/sampler.hpp"
#include "skim/options.hpp"
#include "skim/scaling/gather.hpp"

namespace skim {

namespace detail {

/// The SKIM method (Bai et al., 2026). Stages 1 and 2 see all cells, and stages 3 and 4 one group at a time.
[[nodiscard]] inline SketchResult skim_method(const ScaledCells& cells, std::span<const Group> groups,
                                              const SketchOptions& options) {
    const Execution execution = options.execution();
    SketchResult result;

    // 1. Train a linear autoencoder, and record each cell's loss at each epoch.
    const Cells feedback = autoencoder_feedback(cells, options.autoencoder, options.seed, execution);

    // 2. Leave out the cells whose loss fell least, unless they look like a rare type.
    result.decrement = decrements(feedback, execution);
    result.filtered = quantile_filter(result.decrement, options.filter, execution);
    if (options.filter.guard) {
        spare_rare_types(result.filtered, cells, result.decrement, options.seed, execution);
    }

    result.cluster.assign(cells.rows(), -1);
    const auto pick = [&](const Task& task) {
        const std::vector<Index> kept = enough_kept_rows(result.filtered, result.decrement, task);

        // 3. Cluster the others by their losses, with FAISS's k-means.
        const auto clusters =
            kmeans(ScaledCells{feedback, {}}, kept, task.budget, options.kmeans, task.seed, task.execution);
        scatter(clusters, kept, result.cluster, task.execution);

        // 4. Sample each cluster, keeping the small ones whole.
        return sample_by_size(kept, clusters, task.budget, task.seed, task.execution);
    };
    static_cast<Selection&>(result) = select(groups, pick, options.seed, execution);

    if (options.keep_feedback) {
        result.feedback = gather_rows({feedback, {}}, all_rows(cells.rows()), execution.silent());
    }
    return result;
}

}  // namespace detail

/// Picks exactly `size` distinct cells by the SKIM method, keeping rare types. This form compiles no other method.
///
/// @param cells One row a cell, normally 50 principal components: any dense Eigen matrix, Map or Block.
/// @throws std::invalid_argument if the matrix is empty or not finite, or `size` is out of range.
[[nodiscard]] SKIM_API SketchResult sketch(const Cells& cells, Index size);

/// The same with options, such as another method.
/// @throws std::invalid_argument also if an option is out of range.
/// @throws Cancelled if the progress callback returns false.
[[nodiscard]] SKIM_API SketchResult sketch(const Cells& cells, Index size, const SketchOptions& options);

/// Sketches counts. Leverage scores their variable genes, as Seurat does; other methods sketch the PCs that
/// `options.pca` describes. Give `failing_cells()` as `options.groups.dropped`, unless the cells are filtered already.
/// @throws std::invalid_argument also if a count is negative.
[[nodiscard]] SKIM_API SketchResult sketch(const Counts& counts, Index size, const SketchOptions& options = {});

/// Whether a method sketches counts through their principal components.
[[nodiscard]] constexpr bool needs_pca(Method method) {
    return method != Method::leverage && method != Method::uniform;
}

/// The size of a sketch that holds `fraction` of `cells`: the nearest whole number, and at least 1.
[[nodiscard]] inline Index size_for_fraction(double fraction, Index cells) {
    if (!(fraction > 0 && fraction <= 1)) {
        throw std::invalid_argument(detail::message("the fraction must be above 0 and at most 1, but is ", fraction));
    }
    return std::max<Index>(1, std::llround(fraction * static_cast<double>(cells)));
}

/// The size for a user who gave a number, a fraction or neither. With `filtered`, a fraction is of the cells that are
/// not dropped. Without, those are only the empty ones, and `groups` takes back as many as the size needs.
[[nodiscard]] inline Index settle_size(std::optional<Index> size, std::optional<double> fraction, Index cells,
                                       bool filtered, GroupOptions& groups) {
    if (fraction) {
        size = size_for_fraction(*fraction, filtered ? cells - std::ssize(groups.dropped) : cells);
    }
    if (size && !filtered) {
        groups.dropped.resize(std::clamp<Index>(cells - *size, 0, std::ssize(groups.dropped)));
    }
    return size ? *size : default_size(cells, groups);
}

}  // namespace skim

#if !defined(SKIM_COMPILED)
#include "skim/sketch/sketch.ipp"
#endif
