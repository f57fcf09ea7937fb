#pragma once

// With A = UΣVᵀ, a cell's score is the sum of its U² over the leading components, or ‖aVΣ⁻¹‖² for its row a.
// V and Σ come from AᵀA, so the cells stream.

#include <algorithm>
#include <vector>

#include "skim/linalg/cross_product.hpp"

namespace skim::detail {

/// The squared length of each row of A · `right`.
[[nodiscard]] inline std::vector<double> squared_products(const RowSource& source, const simd::Matrix<double>& right,
                                                          Index cols, const Execution& execution) {
    std::vector<double> squares(source.rows);
    each_product(source, right, cols, execution, "scoring the cells",
                 [&](Index row, const auto& product) { squares[row] = product.squaredNorm(); });
    return squares;
}

/// VΣ⁻¹, from the eigenpairs of AᵀA.
[[nodiscard]] inline RowMatrix<double> whitening(const Eigenpairs& pairs) {
    return pairs.vectors * pairs.values.cwiseSqrt().cwiseInverse().asDiagonal();
}

[[nodiscard]] inline std::vector<double> exact_leverage(const RowSource& source, Index rank,
                                                        const Execution& execution) {
    const Eigen::ArrayXd entries = sum_columns(source, execution).col(0);
    if (entries.sum() == 0) {
        return std::vector<double>(source.rows);
    }
    const Eigenpairs pairs = leading_eigenpairs(cross_product(source, entries, execution), source.cols,
                                                std::min(rank, source.rows), execution);
    return squared_products(source, padded_copy(whitening(pairs)), pairs.values.size(), execution);
}

}  // namespace skim::detail
