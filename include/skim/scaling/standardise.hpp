#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <stdexcept>
#include <utility>
#include <vector>

#include "skim/core/checks.hpp"
#include "skim/core/parallel.hpp"
#include "skim/scaling/scaled_reader.hpp"
#include "skim/simd/columns.hpp"

namespace skim {

/// The widest matrix that skim takes. Embeddings have tens of columns, and whole transcriptomes some 60,000.
inline constexpr Index max_columns = Index{1} << 20;

namespace detail {

inline void check_shape(const Cells& cells) {
    if (cells.rows() < 1 || cells.cols() < 1) {
        throw std::invalid_argument(message("the matrix is empty: it has ", cells.rows(), " rows and ", cells.cols(),
                                            " columns, and needs at least one of each"));
    }
    check_range("the number of columns", cells.cols(), 1, max_columns);
}

inline void check_finite(const Block& block, Index first_row) {
    for (Index row = 0; row < block.rows; ++row) {
        for (Index col = 0; col < block.cols; ++col) {
            if (const double value = block(row, col); !std::isfinite(value)) {
                throw std::invalid_argument(message("row ", first_row + row, ", column ", col, " (counted from 0) is ",
                                                    std::isnan(value) ? "NaN" : "infinite",
                                                    ": every value must be finite"));
            }
        }
    }
}

inline void check_starts_on_tile(Index first_row) {
    if (first_row < 0 || first_row % tile_rows != 0) {
        throw std::invalid_argument(
            message("a block must start at a multiple of ", tile_rows, " rows, but starts at ", first_row));
    }
}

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

/// The centre and spread of some rows. Those of separate blocks merge, in any order, to the same bits.
struct Moments {
    /// Those of one tile.
    struct Part {
        Index rows = 0;
        std::vector<double> mean;
        double power = 0;    ///< The scale at which `squares` was summed, or 0 if all rows are equal.
        double squares = 0;  ///< The sum of squared deviations from `mean`.
    };

    std::vector<double> low;
    std::vector<double> high;
    std::map<Index, Part> parts;  ///< By first row.

    void merge(Moments other) {
        if (low.empty()) {
            low = other.low;
            high = other.high;
        }
        for (std::size_t col = 0; col < other.low.size(); ++col) {
            low[col] = std::min(low[col], other.low[col]);
            high[col] = std::max(high[col], other.high[col]);
        }
        parts.merge(other.parts);
    }

    /// The scaling that centres each column and gives the whole matrix a root mean square of 2, as ordinary PCs have.
    [[nodiscard]] Scaling scaling() const {
        double rows = 0;
        for (const auto& [first, part] : parts) {
            rows += static_cast<double>(part.rows);
        }
        std::vector<double> mean(low.size());
        for (const auto& [first, part] : parts) {
            for (std::size_t col = 0; col < mean.size(); ++col) {
                mean[col] = std::fma(part.mean[col], static_cast<double>(part.rows) / rows, mean[col]);
            }
        }
        Scaling result = detail::centring(low, high, mean);
        const double power = *std::ranges::max_element(result.scale);
        double squares = 0;
        for (const auto& [first, part] : parts) {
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
};

namespace detail {

[[nodiscard]] inline Moments tile_moments(const Block& tile, Index first_row) {
    simd::ColumnRanges ranges = simd::column_ranges(tile, 0.5 / tile_rows);
    Moments::Part part{tile.rows, std::move(ranges.weighted_sum)};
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

}  // namespace detail

/// Measures a block of rows that starts at `first_row` of the whole matrix, in one pass.
/// @throws std::invalid_argument if the block is empty or holds NaN or infinity.
[[nodiscard]] inline Moments moments(const Cells& block, Index first_row = 0, const Execution& execution = {}) {
    detail::check_shape(block);
    detail::check_starts_on_tile(first_row);
    detail::PerThread<BlockBuffer> buffers(execution);
    detail::PerThread<Moments> partial(execution);
    detail::parallel_for(block.rows(), tile_rows, execution, "measuring the cells", [&](const detail::Chunk& tile) {
        const Block rows = block.read(tile.first, tile.count, buffers.of(tile));
        partial.of(tile).merge(detail::tile_moments(rows, first_row + tile.first));
    });
    Moments total;
    partial.each([&](Moments& part) { total.merge(std::move(part)); });
    return total;
}

/// The cells with each column centred and the whole scaled to a root mean square of 2, so that units and offsets do
/// not matter. Nothing is copied: values are scaled as they are read.
/// @throws std::invalid_argument if the matrix is empty or holds NaN or infinity.
[[nodiscard]] inline ScaledCells standardise(const Cells& cells, const Execution& execution = {}) {
    return {cells, moments(cells, 0, execution).scaling()};
}

}  // namespace skim
