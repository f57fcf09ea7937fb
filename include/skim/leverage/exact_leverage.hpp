#pragma once

// With A = UΣVᵀ, a cell's score is the sum of its U² over the leading components, or ‖aVΣ⁻¹‖² for its row a.
// V and Σ come from AᵀA, so the cells stream.

#include <algorithm>
#include <cmath>
#include <vector>

#include "skim/linalg/cross_product.hpp"

namespace skim::detail {

/// The squared length of each row of A · `right`.
[[nodiscard]] inline std::vector<double> squared_products(const RowSource& source, const simd::Matrix<double>& right,
                                                          Index cols, const Execution& execution) {
    std::vector<double> squares(source.rows);
    each_product(source, right, cols, execution, "scoring the cells",
                 [&](Index row, const double* product) { squares[row] = dot(product, product, cols); });
    return squares;
}

/// VΣ⁻¹, from the eigenpairs of AᵀA.
[[nodiscard]] inline RowMatrix<double> whitening(const Eigenpairs& pairs) {
    RowMatrix<double> result = pairs.vectors;
    for (Index col = 0; col < result.cols(); ++col) {
        const double factor = 1 / std::sqrt(pairs.values[col]);
        for (Index row = 0; row < result.rows(); ++row) {
            result(row, col) *= factor;
        }
    }
    return result;
}

[[nodiscard]] inline std::vector<double> exact_leverage(const RowSource& source, Index rank,
                                                        const Execution& execution) {
    const Eigen::ArrayXd entries = entries_of(sum_columns(source, execution));
    if (largest_magnitude(entries.data(), entries.size()) == 0) {
        return std::vector<double>(source.rows);
    }
    const Eigenpairs pairs = leading_eigenpairs(cross_product(source, entries, execution), source.cols,
                                                std::min(rank, source.rows), execution);
    return squared_products(source, padded_copy(whitening(pairs)), pairs.values.size(), execution);
}

}  // namespace skim::detail
