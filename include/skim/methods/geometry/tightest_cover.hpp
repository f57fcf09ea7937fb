#pragma once

// The search for the smallest equal balls that cover the cells.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "skim/core/random.hpp"
#include "skim/linalg/vectors.hpp"
#include "skim/methods/geometry/ball_cover.hpp"
#include "skim/methods/geometry/box_sampling.hpp"
#include "skim/methods/geometry/picks.hpp"

namespace skim::detail {

/// Cells as unit vectors about the input's own origin, so that a squared distance is twice 1 - cosine.
/// All-zero cells have no direction. They are put together, farther from the sphere than it is wide.
[[nodiscard]] inline RowMatrix<float> directions(const ScaledCells& cells, std::span<const Index> rows,
                                                 const Execution& execution) {
    RowMatrix<float> result = RowMatrix<float>::Zero(std::ssize(rows), cells.cols());
    PerThread<ScaledReader> readers(execution);
    parallel_for(result.rows(), tile_rows, execution, "gathering cells", [&](const Chunk& chunk) {
        std::vector<double> cell(cells.cols());
        readers.of(chunk, cells).each_run(rows.subspan(chunk.first, chunk.count), [&](Index first, const Block& run) {
            for (Index row = 0; row < run.rows; ++row) {
                for (Index col = 0; col < run.cols; ++col) {
                    cell[col] = run(row, col);
                }
                if (const double largest = largest_magnitude(cell.data(), run.cols); largest > 0) {
                    divide_by(cell.data(), largest, run.cols);  // So that no square overflows.
                    divide_by(cell.data(), std::sqrt(dot(cell, cell)), run.cols);
                    std::copy_n(cell.data(), run.cols, &result(chunk.first + first + row, 0));
                } else {
                    result(chunk.first + first + row, 0) = 4;
                }
            }
        });
    });
    return result;
}

/// Where to start the search: the upper quartile of squared distances to the nearest of `budget` random points.
[[nodiscard]] inline double guess_limit(const RowMatrix<float>& points, std::span<const std::int32_t> shuffled,
                                        Index budget, const Execution& execution) {
    const RowMatrix<float> probes = listed_rows(points, shuffled.last(std::min<Index>(1024, points.rows() - budget)));
    const RowMatrix<float> centres = listed_rows(points, shuffled.first(budget));
    std::vector<float> distances =
        nearest_points({probes, {}}, all_rows(probes.rows()), centres, execution.silent()).squared_distances;
    std::ranges::sort(distances);
    return distances[distances.size() * 3 / 4];
}

/// The cover of at most `budget` balls, fewer than the points, with the least radius that a search finds.
[[nodiscard]] inline Members tightest_cover(const RowMatrix<float>& points, const Members& shuffled, Index budget,
                                            const Execution& execution) {
    constexpr int max_rounds = 20;
    constexpr double least_limit = 1e-12;  // Unit vectors of floats that are closer differ by rounding alone.
    struct Trial {
        double limit;
        double excess;  ///< The logarithm of the cover's size over the size aimed at.
    };
    // Each trial compares all pairs of points, so on many the search is bolder and stops sooner.
    const bool hurried = points.rows() > 20'000;
    const double tolerance = hurried ? 0.02 : 0.005;  // The share of the budget that may be left to fill at random.
    const double aim = static_cast<double>(budget) * (1 - tolerance / 2);
    std::optional<Trial> tight;
    std::optional<Trial> loose;
    Members best;
    double limit = std::max(least_limit, guess_limit(points, shuffled, budget, execution));
    double step = 1.1;
    for (int round = 0; round < max_rounds; ++round) {
        Members centres = BallCover(points, shuffled, static_cast<float>(limit), execution).centres();
        const auto size = static_cast<double>(centres.size());
        const bool fits = std::ssize(centres) <= budget;
        const Trial trial{limit, std::log(size / aim)};
        const std::optional<Trial> before = std::exchange(fits ? loose : tight, trial);
        if (fits) {
            best = std::move(centres);
            if (size >= static_cast<double>(budget) * (1 - tolerance) || limit <= least_limit) {
                break;
            }
        }
        if (tight && loose) {
            if (loose->limit < tight->limit * 1.0001) {
                break;
            }
            const double share = std::clamp(tight->excess / (tight->excess - loose->excess), 0.05, 0.95);
            limit = tight->limit * std::pow(loose->limit / tight->limit, share);
            continue;
        }
        double factor = step;
        if (hurried) {
            // The size falls about as a power of the limit. Until two trials show which, guess the sixth.
            const double power = before ? (before->excess - trial.excess) / std::log(limit / before->limit) : 6;
            factor = power > 0 ? std::min(std::exp(std::abs(trial.excess) / power), 2 * step) : step;
        }
        limit = fits ? std::max(least_limit, limit / factor) : limit * factor;
        step *= step;
    }
    execution.report("covering", points.rows(), points.rows());
    return best;
}

/// Exactly `budget` rows of `points`: the centres of the tightest cover, and random others if they are too few.
[[nodiscard]] inline Members cover_and_fill(const RowMatrix<float>& points, const Task& task) {
    const Members order = in_spatial_order(points, all_members(points.rows()), task.execution);
    Members shuffled = all_members(points.rows());
    Random(task.seed, "order of balls").shuffle(std::span(shuffled));
    Members picks = tightest_cover(listed_rows(points, order), shuffled, task.budget, task.execution);

    std::vector<bool> picked(points.rows());
    for (const std::int32_t pick : picks) {
        picked[pick] = true;
    }
    for (Index at = 0; std::ssize(picks) < task.budget; ++at) {
        if (!picked[shuffled[at]]) {
            picks.push_back(shuffled[at]);
        }
    }
    std::ranges::transform(picks, picks.begin(), [&](std::int32_t pick) { return order[pick]; });
    std::ranges::sort(picks);
    return picks;
}

/// How many of `cells` are kept for the cover, whose time grows with their square.
[[nodiscard]] inline Index thinned_size(Index cells, Index budget) {
    return std::min(cells, std::max(budget, std::clamp<Index>((cells + 2) / 5, 80'000, 100'000)));
}

/// Sphetcher on the `kept` cells that thinning leaves.
[[nodiscard]] inline Selection thin_and_cover(const ScaledCells& cells, const Task& task, Index kept) {
    constexpr Index thinning_cols = 10;
    constexpr double thinning_slack = 20;
    Selection thinned = sample_boxes(cells, {task.rows, kept, task.seed, task.execution},
                                     std::min(thinning_cols, cells.cols()), thinning_slack);
    if (kept == task.budget) {
        return thinned;
    }
    const RowMatrix<float> points = directions(cells, thinned.indices, task.execution);
    const Members picks = cover_and_fill(points, task);
    const std::vector<std::int32_t> nearest = nearest_picks(points, all_members(kept), picks, task.execution);
    Selection selection{rows_at(thinned.indices, picks), std::vector<double>(picks.size())};
    for (Index at = 0; at < kept; ++at) {
        selection.weights[nearest[at]] += thinned.weights[at];
    }
    return selection;
}

}  // namespace skim::detail
