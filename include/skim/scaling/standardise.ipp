#include "skim/scaling/standardise.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <numeric>
#include <utility>
#include <vector>

#include "skim/core/checks.hpp"
#include "skim/core/parallel.hpp"
#include "skim/scaling/scaled_reader.hpp"
#include "skim/simd/columns.hpp"

namespace skim {

namespace detail {

/// The scaling that takes `mean` to 0 and all from `low` to `high` into about [-1, 1].
[[nodiscard]] inline Scaling centring(const std::vector<double>& low, const std::vector<double>& high,
                                      const std::vector<double>& mean) {
    double widest = 0;
    for (std::size_t col = 0; col < mean.size(); ++col) {
        widest = std::max(widest, high[col] - low[col]);
    }
    const double power = std::ldexp(1.0, -std::clamp(std::ilogb(widest), -1020, 1020) - 1);
    Scaling scaling{std::vector<double>(mean.size()), std::vector<double>(mean.size())};
    for (std::size_t col = 0; col < mean.size(); ++col) {
        scaling.scale[col] = high[col] > low[col] ? power : 0;
        scaling.shift[col] = std::clamp(mean[col], low[col], high[col]) * scaling.scale[col];
    }
    return scaling;
}

}  // namespace detail

namespace detail {

[[nodiscard]] inline Moments tile_moments(const Block& tile, Index first_row) {
    simd::ColumnRanges ranges = simd::column_ranges(tile, 0.5 / tile_rows);
    Moments::Tile part{tile.rows, std::move(ranges.weighted_sum)};
    for (Index col = 0; col < tile.cols; ++col) {
        if (!std::isfinite(part.mean[col])) {
            check_finite(tile, first_row);
        }
        const double mean = part.mean[col] / static_cast<double>(tile.rows) * (2 * tile_rows);
        part.mean[col] = std::clamp(mean, ranges.low[col], ranges.high[col]);
    }

    const Scaling scaling = centring(ranges.low, ranges.high, part.mean);
    simd::Matrix<> rows(simd::panel_cells, tile.cols);
    simd::Matrix<> squares(1, tile.cols);
    for (Index first = 0; first < tile.rows; first += simd::panel_cells) {
        const Index count = std::min(simd::panel_cells, tile.rows - first);
        simd::convert(tile.slice(first, count), scaling.scale.data(), scaling.shift.data(), 1, rows);
        simd::add_squares(rows, count, tile.cols, squares[0]);
    }
    part.power = *std::ranges::max_element(scaling.scale);
    part.squares = std::accumulate(squares[0], squares[0] + tile.cols, 0.0);
    return {std::move(ranges.low), std::move(ranges.high), {{first_row, std::move(part)}}};
}

SKIM_API Moments moments_pass(const Part& part) {
    const Cells& block = part.cells.cells;
    PerThread<BlockBuffer> buffers(part.execution);
    PerThread<Moments> partial(part.execution);
    parallel_for(block.rows(), tile_rows, part.execution, "measuring the cells", [&](const Chunk& tile) {
        const Block rows = block.read(tile.first, tile.count, buffers.of(tile));
        partial.of(tile).merge(tile_moments(rows, part.first_row + tile.first));
    });
    Moments total;
    partial.each([&](Moments& some) { total.merge(std::move(some)); });
    return total;
}

}  // namespace detail

SKIM_API void Moments::merge(Moments other) {
    if (low.empty()) {
        low = other.low;
        high = other.high;
    }
    for (std::size_t col = 0; col < other.low.size(); ++col) {
        low[col] = std::min(low[col], other.low[col]);
        high[col] = std::max(high[col], other.high[col]);
    }
    tiles.merge(other.tiles);
}

SKIM_API Scaling Moments::scaling() const {
    double rows = 0;
    for (const auto& [first, part] : tiles) {
        rows += static_cast<double>(part.rows);
    }
    std::vector<double> mean(low.size());
    for (const auto& [first, part] : tiles) {
        for (std::size_t col = 0; col < mean.size(); ++col) {
            mean[col] = std::fma(part.mean[col], static_cast<double>(part.rows) / rows, mean[col]);
        }
    }
    Scaling result = detail::centring(low, high, mean);
    const double power = *std::ranges::max_element(result.scale);
    double squares = 0;
    for (const auto& [first, part] : tiles) {
        const double ratio = part.power > 0 ? power / part.power : 0;
        squares += part.squares * ratio * ratio;
        for (std::size_t col = 0; col < mean.size(); ++col) {
            const double offset = part.mean[col] * result.scale[col] - result.shift[col];
            squares = std::fma(offset * offset, static_cast<double>(part.rows), squares);
        }
    }
    result.gain = squares > 0 ? 2 * std::sqrt(rows * static_cast<double>(mean.size()) / squares) : 1;
    return result;
}

SKIM_API Moments moments(const Cells& cells, const Execution& execution) {
    detail::check_shape(cells);
    return detail::run_pass(detail::moments_pass, {{cells, {}}, execution});
}

SKIM_API ScaledCells standardise(const Cells& cells, const Execution& execution) {
    return {cells, moments(cells, execution).scaling()};
}

}  // namespace skim
