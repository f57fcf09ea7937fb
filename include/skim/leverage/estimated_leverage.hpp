#pragma once

// Seurat's estimate of full-rank leverage: hash the rows of A into a short matrix B, take R with RᵀR = BᵀB, and score
// each row a by ‖aR⁻¹J‖² for a sparse random J. Columns of B that depend on earlier ones are left out of R.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <stdexcept>
#include <vector>

#include "skim/core/random.hpp"
#include "skim/leverage/exact_leverage.hpp"
#include "skim/leverage/leverage_options.hpp"

namespace skim::detail {

/// The estimate holds and factors a dense matrix of all columns.
inline constexpr Index max_estimate_columns = 6'144;

/// R is made and solved in blocks of this many rows.
inline constexpr Index factor_block = 48;

[[nodiscard]] inline Eigen::Map<Eigen::ArrayXd> row_part(simd::Matrix<double>& tile, Index row, Index from, Index to) {
    return {tile[row] + from, to - from};
}

/// Adds each row, with a random sign, to a random bucket. With no more rows than buckets, each has its own.
[[nodiscard]] inline simd::Matrix<double> count_sketch(const RowSource& source, Index buckets, const Random& random,
                                                       const Execution& execution) {
    simd::Matrix<double> sketch(buckets, source.cols);
    const Random places = random.fork(0);
    const Random signs = random.fork(1);
    RowBuffer buffer;
    parallel_for(source.rows, sum_cells, {1, execution.progress}, "hashing the cells", [&](const Chunk& tile) {
        source.each_block(tile, buffer, [&](Index first, const SparseRows& block) {
            for (Index row = 0; row < block.rows(); ++row) {
                const Index cell = first + row;
                double* const bucket = sketch[buckets < source.rows ? places.below(cell, buckets) : cell];
                const double sign = signs.below(cell, 2) == 0 ? -1 : 1;
                for (Index at = block.offsets[row]; at < block.offsets[row + 1]; ++at) {
                    bucket[block.columns[at]] += sign * block.values[at];
                }
            }
        });
    });
    return sketch;
}

/// The upper triangle of BᵀB.
[[nodiscard]] inline simd::Matrix<double> upper_gram(const simd::Matrix<double>& sketch, Index rows, Index cols,
                                                     const Execution& execution) {
    constexpr Index depth = 128;
    simd::Matrix<double> gram(cols, cols);
    parallel_for(cols, 2 * factor_block, execution, "correlating the genes", [&](const Chunk& part) {
        for (Index row = 0; row < rows; row += depth) {
            simd::multiply<double>({part.count, cols - part.first, std::min(depth, rows - row),
                                    sketch.from(row, part.first), sketch.from(row, part.first),
                                    gram.from(part.first, part.first), /*left_transposed=*/true, /*accumulate=*/true});
        }
    });
    return gram;
}

/// Overwrites an upper triangle with its Cholesky factor, and returns its rank. A dependent column gets a row of zeros.
inline Index factor_upper(simd::Matrix<double>& matrix, Index size) {
    std::vector<double> least_pivots(size);
    for (Index row = 0; row < size; ++row) {
        least_pivots[row] = 1e-9 * matrix[row][row];
    }
    simd::Matrix<double> earlier(factor_block, size);
    Index rank = 0;
    for (Index first = 0; first < size; first += factor_block) {
        const Index count = std::min(factor_block, size - first);
        simd::multiply<double>({count, size - first, first, matrix.from(0, first), matrix.from(0, first),
                                earlier.from(0, first), /*left_transposed=*/true});
        for (Index row = first; row < first + count; ++row) {
            auto values = row_part(matrix, row, row, size);
            values -= row_part(earlier, row - first, row, size);
            for (Index above = first; above < row; ++above) {
                values -= matrix[above][row] * row_part(matrix, above, row, size);
            }
            const bool independent = values[0] > least_pivots[row];
            values *= independent ? 1 / std::sqrt(values[0]) : 0;
            rank += static_cast<Index>(independent);
        }
    }
    return rank;
}

/// Overwrites `right` with R⁻¹ · `right`, and the rows of dependent columns with zeros.
inline void solve_upper(const simd::Matrix<double>& factor, Index size, simd::Matrix<double>& right, Index cols) {
    simd::Matrix<double> later(factor_block, cols);
    for (Index end = size; end > 0; end -= factor_block) {
        const Index first = std::max<Index>(end - factor_block, 0);
        simd::multiply<double>({end - first, cols, size - end, factor.from(first, end), right.from(end), later});
        for (Index row = end - 1; row >= first; --row) {
            auto values = row_part(right, row, 0, cols);
            values -= row_part(later, row - first, 0, cols);
            for (Index below = row + 1; below < end; ++below) {
                values -= factor[row][below] * row_part(right, below, 0, cols);
            }
            values *= factor[row][row] > 0 ? 1 / factor[row][row] : 0;
        }
    }
}

/// The scores are on Seurat's scale: their sum is about `√directions · rank · buckets / (buckets - rank)`.
[[nodiscard]] inline std::vector<double> estimated_leverage(const RowSource& source, const LeverageOptions& options,
                                                            std::uint64_t seed, const Execution& execution) {
    const Index cols = source.cols;
    if (cols > max_estimate_columns) {
        throw std::invalid_argument(message("the estimate takes at most ", max_estimate_columns,
                                            " genes or columns, but there are ", cols, ": use the exact scores"));
    }
    // A sketch that is nearly square, or has many empty buckets, would inflate some scores without bound.
    const Index wanted = std::max(options.buckets, 2 * cols);
    const Index buckets = 2 * source.rows < 3 * wanted ? source.rows : wanted;
    const Random random(seed, "leverage estimate");
    simd::Matrix<double> factor =
        upper_gram(count_sketch(source, buckets, random, execution), buckets, cols, execution);
    const auto rank = static_cast<double>(factor_upper(factor, cols));

    const double eps = options.distortion;
    const double log_cells = std::log(static_cast<double>(source.rows) + 1);
    const auto directions = static_cast<Index>(4 * log_cells / (eps * eps / 2 - eps * eps * eps / 3));
    const double sparsity = std::ceil(std::sqrt(static_cast<double>(directions)));
    simd::Matrix<double> projection(cols, directions);
    const Random entries = random.fork(2);
    for (Index row = 0; row < cols; ++row) {
        for (Index col = 0; col < directions; ++col) {
            const double draw = 2 * sparsity * entries.uniform(row * directions + col);
            projection[row][col] = draw < 1 ? 1 : draw < 2 ? -1 : 0;
        }
    }
    solve_upper(factor, cols, projection, directions);

    std::vector<double> scores = squared_products(source, projection, directions, execution);
    // No true score is above 1, whatever has cancelled in a bucket.
    const double inflation = buckets < source.rows ? 1 / (1 - rank / static_cast<double>(buckets)) : 1;
    for (double& score : scores) {
        score = std::min(score, inflation * static_cast<double>(directions) / sparsity);
    }
    return scores;
}

}  // namespace skim::detail
