#pragma once

// Cutting points into parts, by halving them again and again.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "skim/core/checks.hpp"
#include "skim/core/parallel.hpp"
#include "skim/linalg/vectors.hpp"
#include "skim/simd/columns.hpp"

namespace skim::detail {

/// Rows of a matrix of gathered points.
using Members = std::vector<std::int32_t>;

[[nodiscard]] inline Members all_members(Index count) {
    check_range("the number of cells", count, 1, std::numeric_limits<std::int32_t>::max());
    Members members(count);
    std::iota(members.begin(), members.end(), 0);
    return members;
}

/// Starts to load the point a little after the position `at` of some rows. Scattered rows of a matrix that outgrows
/// the caches would else wait for memory one by one.
inline void fetch_ahead(const RowMatrix<float>& points, std::span<const std::int32_t> rows, Index at) {
    constexpr Index ahead = 12;
    if (at + ahead < std::ssize(rows)) {
        simd::prefetch({&points(rows[at + ahead], 0), 1, points.cols(), points.cols()});
    }
}

/// How to halve parts.
struct Halving {
    Index part_size = 1;  ///< A part of at most this many points is left whole.
    Index max_parts = std::numeric_limits<Index>::max();
    Index unit = 1;  ///< Each lower half is a multiple of this, which must not exceed `part_size`.
    /// Gives each point of a part the value by which it is split.
    std::function<void(const Members&, std::span<float>)> score;
};

/// Splits a part at the median score. Equal scores go by row, so that even identical points are halved.
inline void split_part(const Members& part, const Halving& halving, Members& lower, Members& upper) {
    std::vector<float> scores(part.size());
    halving.score(part, scores);
    const Index half = ceil_div(std::ssize(part), halving.unit) / 2 * halving.unit;
    std::vector<float> ranked = scores;
    std::nth_element(ranked.begin(), ranked.begin() + half, ranked.end());
    const float median = ranked[half];
    Index ties = std::count(ranked.begin(), ranked.begin() + half, median);

    // Both sides are written and one advances, as a branch here would be guessed wrong half the time.
    lower.resize(half + 1);
    upper.resize(part.size() - half + 1);
    for (std::size_t at = 0, below = 0; at < part.size(); ++at) {
        lower[below] = upper[at - below] = part[at];
        below += static_cast<std::size_t>(scores[at] == median ? ties-- > 0 : scores[at] < median);
    }
    lower.pop_back();
    upper.pop_back();
}

/// Halves all parts, level by level, until they are small enough or one more level could make too many.
[[nodiscard]] inline std::vector<Members> halve(Members members, const Halving& halving, const Execution& execution) {
    const auto is_large = [&](const Members& part) { return std::ssize(part) > halving.part_size; };
    const Index total = std::ssize(members);
    std::vector<Members> parts;
    parts.push_back(std::move(members));
    execution.report("partitioning", 0, total);
    while (2 * std::ssize(parts) <= halving.max_parts && std::ranges::any_of(parts, is_large)) {
        std::vector<Members> halves(2 * parts.size());
        parallel_for(std::ssize(parts), 1, execution.silent(), "", [&](const Chunk& one) {
            if (is_large(parts[one.first])) {
                split_part(parts[one.first], halving, halves[2 * one.first], halves[2 * one.first + 1]);
            } else {
                halves[2 * one.first] = std::move(parts[one.first]);
            }
        });
        std::erase_if(halves, [](const Members& part) { return part.empty(); });
        parts = std::move(halves);
        execution.report("partitioning", std::min(std::ssize(parts), total - 1), total);
    }
    execution.report("partitioning", total, total);
    return parts;
}

/// Up to `limit` of a part's points, evenly spaced, less their mean.
[[nodiscard]] inline simd::Matrix<> centred_sample(const RowMatrix<float>& points, const Members& part, Index limit) {
    const Index count = std::min(limit, std::ssize(part));
    const Index cols = points.cols();
    simd::Matrix<> sample(count, cols);
    std::vector<float> mean(cols);
    for (Index at = 0; at < count; ++at) {
        std::copy_n(&points(part[at * std::ssize(part) / count], 0), cols, sample[at]);
        add_scaled(mean.data(), 1.0F, sample[at], cols);
    }
    divide_by(mean.data(), static_cast<float>(count), cols);
    for (Index at = 0; at < count; ++at) {
        add_scaled(sample[at], -1.0F, mean.data(), cols);
    }
    return sample;
}

/// The members in the order of a k-d tree's leaves, so that each panel of them fits in a small box.
[[nodiscard]] inline Members in_spatial_order(const RowMatrix<float>& points, Members members,
                                              const Execution& execution) {
    const auto widest_column = [&](const Members& part, std::span<float> scores) {
        constexpr Index sampled = simd::panel_cells;
        const simd::Matrix<> sample = centred_sample(points, part, sampled);
        std::vector<float> spread(points.cols());
        for (Index at = 0; at < sampled; ++at) {
#pragma omp simd
            for (Index col = 0; col < points.cols(); ++col) {
                spread[col] += sample[at][col] * sample[at][col];
            }
        }
        const Index col = std::max_element(spread.data(), spread.data() + spread.size()) - spread.data();
        std::ranges::transform(part, scores.begin(), [&](std::int32_t row) { return points(row, col); });
    };
    const Halving halving{.part_size = simd::panel_cells, .unit = simd::panel_cells, .score = widest_column};
    Members ordered;
    for (const Members& leaf : halve(std::move(members), halving, execution)) {
        ordered.insert(ordered.end(), leaf.begin(), leaf.end());
    }
    return ordered;
}

}  // namespace skim::detail
