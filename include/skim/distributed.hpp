#pragma once

// Sketches of a matrix that is spread over machines. The results are those of `sketch()`, to the bit.

#include <algorithm>
#include <iterator>
#include <stdexcept>
#include <utility>
#include <vector>

#include "skim/distributed/passes.hpp"
#include "skim/methods/leverage.hpp"
#include "skim/methods/select.hpp"
#include "skim/methods/skim.hpp"
#include "skim/methods/uniform.hpp"
#include "skim/options.hpp"

namespace skim {

/// `leverage()` of an embedding in blocks.
/// @throws std::invalid_argument for the estimate, or a matrix too wide to be an embedding.
[[nodiscard]] inline std::vector<double> leverage_of_blocks(BlockPasses& passes, const LeverageOptions& options = {}) {
    constexpr Index widest = 256;  // Each tile sends a matrix of columns by columns.
    options.check();
    if (options.estimate || passes.cols() > widest) {
        throw std::invalid_argument(detail::message("estimated leverage, and leverage of more than ", widest,
                                                    " columns, need all cells on one machine"));
    }
    const Moments ranges = passes.moments();
    const ColumnScales scales{ranges.low, ranges.high, options.rank >= passes.cols()};
    return passes.leverage_scores(scales, detail::whitening_of_gram(passes.leverage_gram(scales), options.rank));
}

namespace detail {

/// `spare_rare_types()`, with both of its sets of cells fetched by one pass.
inline void spare_in_blocks(BlockPasses& passes, const Scaling& scaling, SketchDetails& details,
                            const SketchOptions& options) {
    const GuardRows rows = guard_rows(details.decrement, details.filtered, options.seed, options.execution());
    if (rows.central.empty()) {
        return;
    }
    std::vector<Index> both;
    std::ranges::set_union(rows.central, rows.sample, std::back_inserter(both));
    const RowMatrix<float> fetched = passes.gather_cells(scaling, both);
    const auto among_fetched = [&](std::vector<Index> wanted) -> RowMatrix<float> {
        for (Index& row : wanted) {
            row = std::ranges::lower_bound(both, row) - both.begin();
        }
        return fetched(wanted, Eigen::indexing::all);
    };
    spare_rare_types(details.filtered, rows, among_fetched(rows.central), among_fetched(rows.sample),
                     options.execution());
}

[[nodiscard]] inline std::vector<std::int32_t> cluster_blocks(BlockPasses& passes, std::span<const float> all_norms,
                                                              std::span<const Index> rows, const Task& task,
                                                              const SketchOptions& options) {
    const Index clusters = options.kmeans.clusters_for(std::ssize(rows), task.budget);
    std::vector<float> norms(rows.size());
    std::ranges::transform(rows, norms.begin(), [&](Index row) { return all_norms[row]; });
    const std::vector<Index> sample =
        rows_at(rows, kmeans_sample(norms, clusters, options.kmeans, task.seed, options.execution()));
    return passes.assign_clusters(
        rows, fit_centres(passes.gather_losses(sample), clusters, options.kmeans, task.seed, options.execution()));
}

/// `skim_picker()`, with each pass over the cells left to `passes`.
[[nodiscard]] inline Picker skim_block_picker(BlockPasses& passes, const SketchOptions& options,
                                              SketchDetails& details) {
    if (options.keep_feedback || !trains_from_grams(passes.rows(), passes.cols())) {
        throw std::invalid_argument(
            message(options.keep_feedback ? "keeping the feedback" : "a matrix of so many columns",
                    " needs all cells on one machine"));
    }
    const Scaling scaling = passes.moments().scaling();
    const AutoencoderOptions& training = options.autoencoder;
    const Trajectory models =
        train_from_grams(passes.batch_grams(scaling, training.batches, options.seed), passes.cols(),
                         {passes.rows(), training.batches, options.seed}, training, options.seed, options.execution());
    LossSummary summary = passes.record_losses(scaling, models);
    details.decrement = std::move(summary.decrement);
    return filter_and_sample(
        options, details, [&] { spare_in_blocks(passes, scaling, details, options); },
        [&passes, &options, norms = std::move(summary.norms)](std::span<const Index> rows, const Task& task) {
            return cluster_blocks(passes, norms, rows, task, options);
        });
}

}  // namespace detail

/// `sketch()` of a matrix in blocks, by SKIM, leverage or a uniform draw. Passes are asked for on the calling thread.
/// @throws std::invalid_argument as `sketch()` does, and for any other method.
[[nodiscard]] inline SketchResult sketch_blocks(BlockPasses& passes, Index size, const SketchOptions& options = {}) {
    options.check();
    detail::check_shape(Cells{passes.rows(), passes.cols(), nullptr});
    const std::vector<Group> groups = plan_groups(passes.rows(), size, options.groups);
    SketchResult result;
    Picker pick = uniform;
    if (options.method == Method::skim) {
        pick = detail::skim_block_picker(passes, options, result);
    } else if (options.method == Method::leverage) {
        result.leverage = leverage_of_blocks(passes, options.leverage);
        pick = detail::score_picker(result.leverage);
    } else if (options.method == Method::uniform) {
        (void)passes.moments();  // Refuses values that are not finite, as on one machine.
    } else {
        throw std::invalid_argument("this method needs all cells on one machine; skim, leverage and uniform do not");
    }
    static_cast<Selection&>(result) = select(groups, pick, options.seed, {1, options.progress});
    return result;
}

}  // namespace skim
