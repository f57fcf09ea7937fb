#pragma once

// The leading eigenpairs of a positive semi-definite operator, by block Lanczos with thick restarts. It runs until
// every pair has converged: the spectrum of expression data is nearly flat by component 50, where a fixed number of
// power steps gives the wrong vectors.

#include <algorithm>
#include <cmath>
#include <functional>
#include <stdexcept>
#include <utility>

#include "skim/linalg/basis.hpp"
#include "skim/linalg/dense_eigen.hpp"

namespace skim::detail {

/// Multiplies a symmetric matrix with each column of a block.
using SymmetricOperator = std::function<VectorBlock(const VectorBlock&)>;

class Lanczos {
public:
    /// The most vectors in the basis when `count` eigenpairs are wanted. The operator must be larger by a block.
    [[nodiscard]] static Index basis_size(Index count) {
        return kept_size(count) + std::max(kept_size(count), 8 * lanczos_block);
    }

    Lanczos(Index size, Index count, const Execution& execution)
        : execution_(execution), count_(count), basis_(size, execution) {}

    /// Each call starts afresh, from other random vectors.
    [[nodiscard]] Eigenpairs solve(const SymmetricOperator& apply) {
        constexpr std::string_view stage = "finding the components";
        constexpr int max_restarts = 1000;
        execution_.report(stage, 0, count_);
        basis_.clear();
        AlignedBlock next = basis_.orthonormal(AlignedBlock(basis_.length()));
        // The lower triangle of the operator within the basis.
        Eigen::MatrixXd projected = Eigen::MatrixXd::Zero(basis_size(count_), basis_size(count_));
        for (int restart = 0; restart < max_restarts; ++restart) {
            AlignedBlock remainder(0);
            // A product lies along only the last two blocks and the next, but for the first after a restart.
            for (Index reach = basis_.size() + lanczos_block; basis_.size() < projected.rows();
                 reach = 2 * lanczos_block) {
                remainder = AlignedBlock(apply(next.matrix()));
                basis_.add(std::move(next));
                projected.block(basis_.size() - lanczos_block, basis_.size() - reach, lanczos_block, reach) =
                    basis_.remove_from(remainder, reach).transpose();
                next = basis_.orthonormal(remainder);
            }
            const Eigenpairs ritz = DenseEigen(projected, execution_).leading(kept_size(count_));
            const Index converged = count_converged(ritz, remainder, restart);
            execution_.report(stage, converged, count_);
            basis_.combine(ritz.vectors);
            if (converged == count_) {
                return {ritz.values.head(count_), basis_.first(count_)};
            }
            projected.setZero();
            projected.diagonal().head(ritz.values.size()) = ritz.values;
        }
        throw std::runtime_error("the components did not converge");
    }

private:
    static Index kept_size(Index count) { return (ceil_div(count, lanczos_block) + 2) * lanczos_block; }

    /// The residual of a Ritz pair is `remainder` times its coordinates in the last block.
    [[nodiscard]] Index count_converged(const Eigenpairs& ritz, const AlignedBlock& remainder, int restart) const {
        // The operator's own rounding is not known, so the allowance for it grows while there is no convergence.
        const double rounding = std::min(1e-14 * std::pow(1.2, restart), 1e-9) * std::abs(ritz.values[0]);
        Eigen::Matrix<double, lanczos_block, lanczos_block> squares;
        simd::multiply<double>({lanczos_block, lanczos_block, remainder.rows(), remainder, remainder, rows_of(squares),
                                /*left_transposed=*/true});
        Index converged = 0;
        for (Index pair = 0; pair < count_; ++pair) {
            const Eigen::Vector<double, lanczos_block> last = ritz.vectors.col(pair).tail<lanczos_block>();
            const double tolerance = 1e-9 * std::abs(ritz.values[pair]) + rounding;
            converged += static_cast<Index>(last.dot(squares.lazyProduct(last)) <= tolerance * tolerance);
        }
        return converged;
    }

    Execution execution_;
    Index count_;
    Basis basis_;
};

/// Lanczos finds no more copies of a repeated eigenvalue than a block holds. If it found that many, this moves the
/// known pairs out of the way and looks for others.
inline void add_repeated_pairs(Lanczos& solver, const SymmetricOperator& apply, Eigenpairs& pairs) {
    constexpr double equal = 1 + 1e-8;
    const Index count = pairs.values.size();
    const Index runs = count - lanczos_block + 1;
    const auto values = pairs.values.array();
    while (runs > 1 && values[count - 1] > 1e-12 * values[0] && (values.head(runs) < equal * values.tail(runs)).any()) {
        const Eigen::VectorXd excess = values - values[count - 1] / 2;
        const Eigenpairs others = solver.solve([&](const VectorBlock& block) -> VectorBlock {
            const VectorBlock known = excess.asDiagonal() * pairs.vectors.transpose().lazyProduct(block);
            return apply(block) - pairs.vectors.lazyProduct(known);
        });
        if (others.values[0] < equal * values[count - 1]) {
            return;
        }
        const Eigenpairs before = pairs;
        for (Index at = 0, from_others = 0; at < count; ++at) {
            const bool is_new = others.values[from_others] > before.values[at - from_others];
            const Index from = is_new ? from_others++ : at - from_others;
            pairs.values[at] = (is_new ? others : before).values[from];
            pairs.vectors.col(at) = (is_new ? others : before).vectors.col(from);
        }
    }
}

/// Drops the pairs whose values are only rounding, and makes the largest entry of each vector positive.
[[nodiscard]] inline Eigenpairs tidy_eigenpairs(const Eigenpairs& pairs) {
    const Index rank = (pairs.values.array() > 1e-12 * std::abs(pairs.values[0])).count();
    Eigenpairs tidy{pairs.values.head(rank), pairs.vectors.leftCols(rank)};
    for (auto vector : tidy.vectors.colwise()) {
        vector *= vector.maxCoeff() < -vector.minCoeff() ? -1 : 1;
    }
    return tidy;
}

/// The `count` leading eigenpairs of a positive semi-definite operator, or as many as its rank.
[[nodiscard]] inline Eigenpairs leading_eigenpairs(const SymmetricOperator& apply, Index size, Index count,
                                                   const Execution& execution) {
    count = std::min(count, size);
    if (size > Lanczos::basis_size(count) + 2 * lanczos_block) {
        Lanczos solver(size, count, execution);
        Eigenpairs pairs = solver.solve(apply);
        add_repeated_pairs(solver, apply, pairs);
        return tidy_eigenpairs(pairs);
    }
    Eigen::MatrixXd matrix(size, size);
    for (Index first = 0; first < size; first += lanczos_block) {
        const Index width = std::min(lanczos_block, size - first);
        VectorBlock units = VectorBlock::Zero(size, lanczos_block);
        units.middleRows(first, width).diagonal().setOnes();
        matrix.middleCols(first, width) = apply(units).leftCols(width);
    }
    return tidy_eigenpairs(DenseEigen(matrix, execution).leading(count));
}

}  // namespace skim::detail
