#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "skim/core/checks.hpp"
#include "skim/core/huge_pages.hpp"
#include "skim/core/parallel.hpp"
#include "skim/neighbours/box_search.hpp"
#include "skim/scaling/scaled_reader.hpp"
#include "skim/simd/nearest_centre.hpp"
#include "skim/simd/transpose.hpp"

namespace skim {

/// Copies the ascending `rows` of some cells, scaled.
[[nodiscard]] inline RowMatrix<float> gather_rows(const ScaledCells& cells, std::span<const Index> rows,
                                                  const Execution& execution = {}) {
    RowMatrix<float> result = detail::large_matrix(std::ssize(rows), cells.cols());
    detail::PerThread<ScaledReader> readers(execution);
    detail::parallel_for(result.rows(), tile_rows, execution, "gathering cells", [&](const detail::Chunk& chunk) {
        readers.of(chunk, cells)
            .gather(rows.subspan(chunk.first, chunk.count), {&result(chunk.first, 0), result.cols()});
    });
    return result;
}

namespace detail {

/// Calls `work(chunk, its cells)` for chunks of the ascending `rows` of some cells, on all threads.
inline void each_gathered(const ScaledCells& cells, std::span<const Index> rows, Index chunk_rows,
                          const Execution& execution, std::string_view stage,
                          const std::function<void(const Chunk&, simd::Rows<const float>)>& work) {
    PerThread<ScaledReader> readers(execution);
    PerThread<std::vector<float>> points(execution);
    const Index size = std::min(chunk_rows, std::ssize(rows)) * cells.cols();
    parallel_for(std::ssize(rows), chunk_rows, execution, stage, [&](const Chunk& chunk) {
        const simd::Rows<float> gathered{points.of(chunk, size).data(), cells.cols()};
        readers.of(chunk, cells).gather(rows.subspan(chunk.first, chunk.count), gathered);
        work(chunk, gathered);
    });
}

/// Calls `found(position in rows, nearest centre, squared distance)` for the ascending `rows`, on all threads.
/// Of equally near centres it takes the first.
template <typename Found>
void each_nearest(const ScaledCells& cells, std::span<const Index> rows, const RowMatrix<float>& centres,
                  const Execution& execution, std::string_view stage, const Found& found) {
    constexpr Index least_indexed = 1024;  // With fewer centres or rows, comparing all pairs is faster.
    const Index cols = cells.cols();
    check_range("the number of centres", centres.rows(), 1, simd::max_centres);
    check_range("the centres' number of columns", centres.cols(), cols, cols);
    if (std::min(centres.rows(), std::ssize(rows) / 4) >= least_indexed) {
        const NeighbourIndex index(centres, execution);
        PerThread<NeighbourSearch> searches(execution);
        each_gathered(cells, rows, NeighbourSearch::batch, execution, stage, [&](const Chunk& chunk, auto points) {
            NeighbourSearch& search = searches.of(chunk, index, 1);
            search.find(points, chunk.count);
            for (Index at = 0; at < chunk.count; ++at) {
                found(chunk.first + at, search.neighbour(at, 0).point, search.neighbour(at, 0).cost);
            }
        });
        return;
    }
    PerThread<simd::Matrix<>> panels(execution);
    each_gathered(cells, rows, 8 * simd::panel_cells, execution, stage, [&](const Chunk& chunk, auto points) {
        simd::Matrix<>& panel = panels.of(chunk, cols, simd::panel_cells);
        simd::PanelNearest nearest;
        for (Index first = 0; first < chunk.count; first += simd::panel_cells) {
            const Index count = std::min(simd::panel_cells, chunk.count - first);
            simd::transpose(points.from(first), count, cols, panel);
            simd::nearest(panel[0], cols, {centres.data(), cols}, centres.rows(), nearest);
            for (Index at = 0; at < count; ++at) {
                found(chunk.first + first + at, static_cast<std::int32_t>(nearest.centre[at]), nearest.distance[at]);
            }
        }
    });
}

}  // namespace detail

/// For each of the ascending `rows`, the nearest of `centres`, which are in the scaled space. Takes one pass, and a
/// cell's answer does not depend on the other rows.
[[nodiscard]] inline std::vector<std::int32_t> nearest_centres(const ScaledCells& cells, std::span<const Index> rows,
                                                               const RowMatrix<float>& centres,
                                                               const Execution& execution = {}) {
    std::vector<std::int32_t> nearest(rows.size());
    detail::each_nearest(cells, rows, centres, execution, "assigning cells",
                         [&](Index at, std::int32_t centre, float /*distance*/) { nearest[at] = centre; });
    return nearest;
}

/// Sorts `rows` into one list for each label from 0 to `count - 1`, keeping their order.
[[nodiscard]] inline std::vector<std::vector<Index>> rows_by_label(std::span<const Index> rows,
                                                                   std::span<const std::int32_t> labels, Index count) {
    std::vector<Index> sizes(count);
    std::ranges::for_each(labels, [&](std::int32_t label) { ++sizes[label]; });
    std::vector<std::vector<Index>> lists(count);
    for (Index label = 0; label < count; ++label) {
        lists[label].reserve(sizes[label]);
    }
    for (std::size_t at = 0; at < rows.size(); ++at) {
        lists[labels[at]].push_back(rows[at]);
    }
    return lists;
}

/// For each of the ascending `rows`, its squared distance from the origin of the scaled space.
[[nodiscard]] inline std::vector<float> squared_norms(const ScaledCells& cells, std::span<const Index> rows,
                                                      const Execution& execution = {}) {
    std::vector<float> norms(rows.size());
    detail::each_nearest(cells, rows, RowMatrix<float>::Zero(1, cells.cols()), execution, "finding extremes",
                         [&](Index at, std::int32_t /*centre*/, float distance) { norms[at] = distance; });
    return norms;
}

}  // namespace skim
