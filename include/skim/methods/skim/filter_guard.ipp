#include "skim/methods/skim/filter_guard.hpp"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "skim/core/parallel.hpp"
#include "skim/core/random.hpp"
#include "skim/core/selections.hpp"
#include "skim/core/smallest.hpp"
#include "skim/linalg/vectors.hpp"
#include "skim/neighbours/search.hpp"

namespace skim {

namespace detail {

/// For each of the first `count` points, the nearest of the others.
[[nodiscard]] inline std::vector<Neighbour> nearest_others(const RowMatrix<float>& points, Index count,
                                                           const Execution& execution) {
    std::vector<Neighbour> others(count);
    parallel_for(count, simd::panel_cells, execution, "", [&](const Chunk& chunk) {
        PlainSearch search(points);
        search.skip_self(chunk.first);
        search.find({&points(chunk.first, 0), points.cols()}, chunk.count);
        for (Index at = 0; at < chunk.count; ++at) {
            others[chunk.first + at] = search.neighbour(at);
        }
    });
    return others;
}

/// The squared distance within which two cells could be of one type: 1.5 times the sample's median spacing.
[[nodiscard]] inline float squared_reach(const RowMatrix<float>& sample, const Execution& execution) {
    std::vector<float> spacing(sample.rows());
    std::ranges::transform(nearest_others(sample, sample.rows(), execution), spacing.begin(), &Neighbour::cost);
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
    std::vector<std::int32_t> region(all.size());
    search_rows(
        {points, {}}, all, [&] { return std::make_unique<PlainSearch>(centres); }, execution, "", region.data(),
        nullptr);
    return rows_by_label(all, region, count);
}

}  // namespace detail

SKIM_API void spare_rare_types(std::span<std::uint8_t> filtered, const ScaledCells& cells,
                               std::span<const float> decrement, std::uint64_t seed, const Execution& execution) {
    detail::check_range("the number of flags", std::ssize(filtered), cells.rows(), cells.rows());
    detail::check_range("the number of decrements", std::ssize(decrement), cells.rows(), cells.rows());
    constexpr Index sample_size = 256;
    constexpr std::string_view stage = "sparing rare types";

    // The filtered cells, and twice as many with the next lowest decrements.
    const std::vector<Index> rows = detail::smallest(
        cells.rows(), 3 * std::ranges::count(filtered, 1), [&](Index row) { return decrement[row]; }, execution);
    if (rows.empty()) {
        return;
    }
    const RowMatrix<float> central = gather_rows(cells, rows, execution.silent());
    const std::vector<Index> sample =
        detail::Random(seed, "guard").spread(std::min(cells.rows(), sample_size), cells.rows());
    const float reach = detail::squared_reach(gather_rows(cells, sample, execution.silent()), execution.silent());

    std::vector<std::vector<Index>> regions = detail::regions_of(central, execution.silent());
    std::erase_if(regions, [](const std::vector<Index>& region) { return region.empty(); });
    execution.report(stage, 0, central.rows());
    detail::parallel_jobs(detail::sizes_of(regions), execution, stage, [&](Index at, const Execution& inner) {
        std::vector<Index> region;  // Its filtered cells first.
        Index candidates = 0;
        for (const bool wanted : {true, false}) {
            candidates = std::ssize(region);
            for (const Index point : regions[at]) {
                if ((filtered[rows[point]] != 0) == wanted) {
                    region.push_back(point);
                }
            }
        }
        const auto others = detail::nearest_others(detail::listed_rows(central, region), candidates, inner.silent());
        for (Index point = 0; point < candidates; ++point) {
            if (others[point].point < candidates && others[point].cost <= reach) {
                filtered[rows[region[point]]] = 0;
            }
        }
    });
    execution.report(stage, central.rows(), central.rows());
}

}  // namespace skim
