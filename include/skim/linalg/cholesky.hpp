#pragma once

// Cholesky's factor R of a matrix that may be singular, and systems in it.

#include <algorithm>
#include <cmath>
#include <vector>

#include "skim/linalg/vectors.hpp"
#include "skim/simd/multiply.hpp"

namespace skim::detail {

/// R is made and solved in blocks of this many rows.
inline constexpr Index factor_block = 48;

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
            double* const values = matrix[row] + row;
            add_scaled(values, -1.0, earlier[row - first] + row, size - row);
            for (Index above = first; above < row; ++above) {
                add_scaled(values, -matrix[above][row], matrix[above] + row, size - row);
            }
            const bool independent = values[0] > least_pivots[row];
            scale_by(values, independent ? 1 / std::sqrt(values[0]) : 0, size - row);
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
            add_scaled(right[row], -1.0, later[row - first], cols);
            for (Index below = row + 1; below < end; ++below) {
                add_scaled(right[row], -factor[row][below], right[below], cols);
            }
            scale_by(right[row], factor[row][row] > 0 ? 1 / factor[row][row] : 0, cols);
        }
    }
}

}  // namespace skim::detail
