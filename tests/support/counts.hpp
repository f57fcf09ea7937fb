#pragma once

#include <cmath>
#include <cstdint>
#include <skim/core/random.hpp>

#include "support/simulate.hpp"

namespace skim::test {

/// Dense counts of the types of `type_of()`. Some genes are seen in most cells, and most in few.
[[nodiscard]] inline RowMatrix<float> typed_counts(Index rows, Index genes, std::uint64_t seed) {
    const RowMatrix<float> base = normal_matrix(1, genes, seed);
    const RowMatrix<float> shifts = normal_matrix(64, genes, seed + 1);
    const detail::Random random(seed, "counts");
    RowMatrix<float> counts(rows, genes);
    for (Index row = 0; row < rows; ++row) {
        for (Index gene = 0; gene < genes; ++gene) {
            const double mean = std::exp(1.8 * base(gene) + 0.7 * shifts(type_of(row, rows), gene) - 2);
            const double draw = std::log(1 - random.uniform(row * genes + gene)) / std::log(mean / (1 + mean));
            counts(row, gene) = static_cast<float>(std::floor(draw));
        }
    }
    return counts;
}

/// Log-normalised expression, computed densely.
[[nodiscard]] inline Eigen::MatrixXd dense_expression(const RowMatrix<float>& counts) {
    const Eigen::ArrayXXd values = counts.cast<double>();
    return (values.colwise() * (1e4 / values.rowwise().sum().max(1e-9))).log1p();
}

}  // namespace skim::test
