#pragma once

// Column-by-column work on a block of floats or doubles, in either storage order.

#include <algorithm>
#include <limits>
#include <variant>
#include <vector>

#include "skim/core/cells.hpp"
#include "skim/simd/matrix.hpp"
#include "skim/simd/transpose.hpp"
#include "skim/simd/vector.hpp"

namespace skim::simd {

/// Runs the kernel `work(target, values)` on a block's data, whichever type it has.
template <typename Work>
void dispatch_on(const Block& block, const Work& work) {
    std::visit([&](const auto* values) { dispatch([&](auto target) SKIM_KERNEL { work(target, values); }); },
               block.data);
}

/// Starts to load a block whose rows are contiguous into the cache.
inline void prefetch(const Block& block) {
    if (block.col_stride == 1 && block.rows > 0 && (block.rows == 1 || block.row_stride == block.cols)) {
        std::visit(
            [&](const auto* values) {
                const Index last = block.rows * block.cols - 1;
                constexpr Index line = line_bytes / Index{sizeof(*values)};
                for (Index at = 0; at < last + line; at += line) {
                    __builtin_prefetch(values + std::min(at, last), 0, 2);
                    asm volatile("");  // Else g++ takes the loop for dead code.
                }
            },
            block.data);
    }
}

/// The least and greatest value of each column, and its sum times a weight.
struct ColumnRanges {
    std::vector<double> low;
    std::vector<double> high;
    std::vector<double> weighted_sum;
};

/// @param weight A power of two that keeps the sums from overflowing.
[[nodiscard]] inline ColumnRanges column_ranges(const Block& block, double weight) {
    // Row r goes to partial result r % 8, an order of summation that suits both storage orders.
    constexpr Index ways = 8;
    constexpr double infinity = std::numeric_limits<double>::infinity();
    const Index cols = block.cols;
    const bool by_row = block.col_stride == 1;
    const auto size = static_cast<std::size_t>(ways * cols);
    ColumnRanges parts{std::vector(size, infinity), std::vector(size, -infinity), std::vector(size, 0.0)};

    dispatch_on(block, [&](auto /*target*/, const auto* values) SKIM_KERNEL {
        const auto add = [&](const auto* from, Index count, Index at) SKIM_KERNEL {
            double* low = parts.low.data() + at;
            double* high = parts.high.data() + at;
            double* sum = parts.weighted_sum.data() + at;
            const double factor = weight;
#pragma omp simd
            for (Index i = 0; i < count; ++i) {
                const double value = from[i];
                low[i] = value < low[i] ? value : low[i];
                high[i] = value > high[i] ? value : high[i];
                sum[i] += value * factor;
            }
        };
        const Index whole = block.rows / ways * ways;
        if (by_row) {
            const Index packed = block.row_stride == cols ? whole : 0;
            for (Index row = 0; row < packed; row += ways) {
                add(values + row * cols, ways * cols, 0);
            }
            for (Index row = packed; row < block.rows; ++row) {
                add(values + row * block.row_stride, cols, row % ways * cols);
            }
            return;
        }
        for (Index col = 0; col < cols; ++col) {
            const auto* column = values + col * block.col_stride;
            for (Index row = 0; row < whole; row += ways) {
                add(column + row, ways, col * ways);
            }
            add(column + whole, block.rows - whole, col * ways);
        }
    });

    ColumnRanges ranges{std::vector(cols, infinity), std::vector(cols, -infinity), std::vector(cols, 0.0)};
    for (Index col = 0; col < cols; ++col) {
        for (Index way = 0; way < ways; ++way) {
            const Index at = by_row ? way * cols + col : col * ways + way;
            ranges.low[col] = std::min(ranges.low[col], parts.low[at]);
            ranges.high[col] = std::max(ranges.high[col], parts.high[at]);
            ranges.weighted_sum[col] += parts.weighted_sum[at];
        }
    }
    return ranges;
}

SKIM_KERNEL inline float convert_value(double value, double scale, double shift, double gain) {
    return static_cast<float>((value * scale - shift) * gain);
}

/// Converts one row, which has a scale and a shift for each value, or one column, which has one of each.
template <typename Target, bool IsRow, typename Scalar>
SKIM_KERNEL inline void convert_line(const Scalar* from, Index count, const double* scale, const double* shift,
                                     double gain, float* to) {
    using V = Vector<Target, double>;
    if (count < V::lanes) {
        for (Index at = 0; at < count; ++at) {
            to[at] = convert_value(from[at], scale[IsRow ? at : 0], shift[IsRow ? at : 0], gain);
        }
        return;
    }
    const auto convert_at = [&](Index at) SKIM_KERNEL {
        const V scaled = V::load(from + at) * (IsRow ? V::load(scale + at) : V::all(*scale));
        ((scaled - (IsRow ? V::load(shift + at) : V::all(*shift))) * V::all(gain)).store_narrowed(to + at);
    };
    for (Index at = 0; at < count - V::lanes; at += V::lanes) {
        convert_at(at);
    }
    convert_at(count - V::lanes);  // The last vector may overlap the one before.
}

/// Sets `out[row][col] = (block(row, col) * scale[col] - shift[col]) * gain`, in double before narrowing.
/// With scales that are powers of two, every target gives the same bits.
inline void convert(const Block& block, const double* scale, const double* shift, double gain, Rows<float> out) {
    if (block.col_stride == 1) {
        dispatch_on(block, [&]<typename Target>(Target, const auto* values) SKIM_KERNEL {
            for (Index row = 0; row < block.rows; ++row) {
                convert_line<Target, true>(values + row * block.row_stride, block.cols, scale, shift, gain, out[row]);
            }
        });
        return;
    }
    if (block.rows < 4) {  // Too few to pay for transposing.
        dispatch_on(block, [&](auto /*target*/, const auto* values) SKIM_KERNEL {
            for (Index row = 0; row < block.rows; ++row) {
                for (Index col = 0; col < block.cols; ++col) {
                    out[row][col] = convert_value(values[row + col * block.col_stride], scale[col], shift[col], gain);
                }
            }
        });
        return;
    }
    constexpr Index band = padded(1);
    alignas(line_bytes) float columns[band * panel_cells];
    for (Index first_col = 0; first_col < block.cols; first_col += band) {
        const Index cols = std::min(band, block.cols - first_col);
        for (Index first_row = 0; first_row < block.rows; first_row += panel_cells) {
            const Index rows = std::min(panel_cells, block.rows - first_row);
            dispatch_on(block, [&]<typename Target>(Target, const auto* values) SKIM_KERNEL {
                for (Index col = first_col; col < first_col + cols; ++col) {
                    convert_line<Target, false>(values + col * block.col_stride + first_row, rows, scale + col,
                                                shift + col, gain, columns + (col - first_col) * panel_cells);
                }
            });
            transpose({columns, panel_cells}, cols, rows, out.from(first_row, first_col));
        }
    }
}

/// Adds the square of each of `count` padded rows to `sums`, column by column.
inline void add_squares(Rows<const float> rows, Index count, Index cols, float* sums) {
    dispatch([&]<typename Target>(Target) SKIM_KERNEL {
        using V = Vector<Target>;
        for (Index col = 0; col < cols; col += V::lanes) {
            V sum = V::load(sums + col);
            for (Index row = 0; row < count; ++row) {
                const V value = V::load(rows[row] + col);
                sum.add_product(value, value);
            }
            sum.store(sums + col);
        }
    });
}

}  // namespace skim::simd
