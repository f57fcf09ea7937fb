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
#include "skim/linalg/cholesky.hpp"

namespace skim::detail {

/// The estimate holds and factors a dense matrix of all columns.
inline constexpr Index max_estimate_columns = 6'144;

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
    simd::Matrix<double> factor(cols, cols);
    add_lower_gram(count_sketch(source, buckets, random, execution), buckets, cols, factor, execution);
    mirror_lower(factor, cols, execution);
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
