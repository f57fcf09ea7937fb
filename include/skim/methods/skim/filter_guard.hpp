#pragma once

// The quantile filter takes the most central cells, and so can take most of a rare type that lies near the centre.
// Such a type shows as filtered cells whose nearest neighbours are close by and filtered too.

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "skim/core/parallel.hpp"
#include "skim/core/random.hpp"
#include "skim/core/smallest.hpp"
#include "skim/neighbours/nearest.hpp"

namespace skim {

/// The cells that the guard looks at. Both lists ascend.
struct GuardRows {
    std::vector<Index> central;  ///< The filtered cells, and twice as many with the next lowest decrements.
    std::vector<Index> sample;   ///< A few of all cells, which show how close cells of one type usually are.
};

[[nodiscard]] inline GuardRows guard_rows(std::span<const float> decrement, std::span<const std::uint8_t> filtered,
                                          std::uint64_t seed, const Execution& execution = {}) {
    constexpr Index sample_size = 256;
    const Index cells = std::ssize(decrement);
    const Index central = 3 * std::ranges::count(filtered, 1);
    return {detail::smallest(
                cells, central, [&](Index row) { return decrement[row]; }, execution),
            detail::Random(seed, "guard").spread(std::min(cells, sample_size), cells)};
}

namespace detail {

/// Calls `found(point, nearest other point, squared distance)` for the first `count` points.
template <typename Found>
void each_nearest_other(const RowMatrix<float>& points, Index count, const Execution& execution, const Found& found) {
    const Index cols = points.cols();
    parallel_for(count, simd::panel_cells, execution, "", [&](const Chunk& chunk) {
        simd::Matrix<> panel(cols, simd::panel_cells);
        simd::transpose({&points(chunk.first, 0), cols}, chunk.count, cols, panel);
        simd::PanelNearest nearest;
        simd::nearest<true>(panel[0], cols, {points.data(), cols}, points.rows(), nearest, chunk.first);
        for (Index cell = 0; cell < chunk.count; ++cell) {
            found(chunk.first + cell, static_cast<Index>(nearest.centre[cell]), nearest.distance[cell]);
        }
    });
}

/// The squared distance within which two cells could be of one type: 1.5 times the sample's median spacing.
[[nodiscard]] inline float squared_reach(const RowMatrix<float>& sample, const Execution& execution) {
    std::vector<float> spacing(sample.rows());
    each_nearest_other(sample, sample.rows(), execution,
                       [&](Index point, Index /*other*/, float distance) { spacing[point] = distance; });
    std::ranges::nth_element(spacing, spacing.begin() + sample.rows() / 2);
    return 1.5F * 1.5F * spacing[sample.rows() / 2];
}

/// Splits points into regions of a few thousand, so that comparing all pairs within each takes linear time.
[[nodiscard]] inline std::vector<std::vector<Index>> regions_of(const RowMatrix<float>& points,
                                                                const Execution& execution) {
    const Index count = points.rows() / 2048;
    std::vector<Index> all = all_rows(points.rows());
    if (count < 2) {
        return {all};
    }
    const RowMatrix<float> centres =
        gather_rows({points, {}}, Random(0, "regions").spread(count, points.rows()), execution);
    return rows_by_label(all, nearest_centres({points, {}}, all, centres, execution), count);
}

}  // namespace detail

/// As below, given the scaled cells of `guard_rows()`.
inline void spare_rare_types(std::span<std::uint8_t> filtered, const GuardRows& rows, const RowMatrix<float>& central,
                             const RowMatrix<float>& sample, const Execution& execution = {}) {
    const float reach = detail::squared_reach(sample, execution.silent());
    std::vector<std::vector<Index>> regions = detail::regions_of(central, execution.silent());
    std::erase_if(regions, [](const std::vector<Index>& region) { return region.empty(); });
    constexpr std::string_view stage = "sparing rare types";
    execution.report(stage, 0, central.rows());
    detail::parallel_jobs(detail::sizes_of(regions), execution, stage, [&](Index at, const Execution& inner) {
        std::vector<Index>& region = regions[at];
        const auto is_filtered = [&](Index point) { return filtered[rows.central[point]] != 0; };
        const Index candidates = std::stable_partition(region.begin(), region.end(), is_filtered) - region.begin();
        detail::each_nearest_other(central(region, Eigen::indexing::all), candidates, inner.silent(),
                                   [&](Index point, Index other, float distance) {
                                       if (other < candidates && distance <= reach) {
                                           filtered[rows.central[region[point]]] = 0;
                                       }
                                   });
    });
    execution.report(stage, central.rows(), central.rows());
}

/// Takes back the flag of each filtered cell whose nearest neighbour is close by and was filtered too.
/// A cell then stays out only if a look-alike stays in, or if it has none, as with a doublet of two distant types.
inline void spare_rare_types(std::span<std::uint8_t> filtered, const ScaledCells& cells,
                             std::span<const float> decrement, std::uint64_t seed = 0,
                             const Execution& execution = {}) {
    detail::check_range("the number of flags", std::ssize(filtered), cells.rows(), cells.rows());
    detail::check_range("the number of decrements", std::ssize(decrement), cells.rows(), cells.rows());
    if (const GuardRows rows = guard_rows(decrement, filtered, seed, execution); !rows.central.empty()) {
        spare_rare_types(filtered, rows, gather_rows(cells, rows.central, execution.silent()),
                         gather_rows(cells, rows.sample, execution.silent()), execution);
    }
}

}  // namespace skim
