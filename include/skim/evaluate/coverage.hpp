#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "skim/core/smallest.hpp"
#include "skim/neighbours/nearest.hpp"
#include "skim/simd/nearest_centre.hpp"

namespace skim {

/// How many cells the robust Hausdorff distance ignores: `floor(q * cells)`, but never all.
[[nodiscard]] inline Index cells_set_aside(double q, Index cells) {
    detail::check_range("q", q, 0, 1);
    return std::min(static_cast<Index>(q * static_cast<double>(cells) + 1e-6), cells - 1);  // 0.29 * 100 is under 29.
}

/// Each cell's nearest pick, and its distance from it in the scaled space.
struct Coverage {
    std::vector<std::int32_t> nearest;  ///< A position in the list of picks.
    std::vector<float> distances;

    [[nodiscard]] double mean() const {
        return std::accumulate(distances.begin(), distances.end(), 0.0) / static_cast<double>(distances.size());
    }

    /// The Hausdorff distance once the farthest share `q` of the cells is set aside. q = 0 gives the plain one.
    [[nodiscard]] double hausdorff(double q = 0) const {
        const Index cells = std::ssize(distances);
        const auto nearness = [&](Index cell) { return -distances[cell]; };
        return distances[std::ranges::max(detail::smallest(cells, cells_set_aside(q, cells) + 1, nearness), {},
                                          nearness)];
    }
};

/// Finds for every cell the nearest of the ascending `picks`.
/// @throws std::invalid_argument if there are no picks, or they are not ascending rows of `cells`.
[[nodiscard]] inline Coverage coverage(const ScaledCells& cells, std::span<const Index> picks,
                                       const Execution& execution = {}, std::string_view stage = "finding picks") {
    detail::check_range("the sketch size", std::ssize(picks), 1, std::min(cells.rows(), simd::max_centres));
    detail::check_rows(picks, cells.rows());
    auto [nearest, distances] =
        nearest_points(cells, all_rows(cells.rows()), gather_rows(cells, picks, execution.silent()), execution, stage);
    std::ranges::for_each(distances, [](float& distance) { distance = std::sqrt(distance); });
    return {std::move(nearest), std::move(distances)};
}

}  // namespace skim
