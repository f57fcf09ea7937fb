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
        RowMatrix<double> projected = RowMatrix<double>::Zero(basis_size(count_), basis_size(count_));
        for (int restart = 0; restart < max_restarts; ++restart) {
            AlignedBlock remainder(0);
            // A product lies along only the last two blocks and the next, but for the first after a restart.
            for (Index reach = basis_.size() + lanczos_block; basis_.size() < projected.rows();
                 reach = 2 * lanczos_block) {
                remainder = AlignedBlock(apply(next.matrix()));
                basis_.add(std::move(next));
                const VectorBlock coordinates = basis_.remove_from(remainder, reach);
                for (Index at = 0; at < reach; ++at) {
                    for (Index col = 0; col < lanczos_block; ++col) {
                        projected(basis_.size() - lanczos_block + col, basis_.size() - reach + at) =
                            coordinates(at, col);
                    }
                }
                next = basis_.orthonormal(remainder);
            }
            const Eigenpairs ritz = DenseEigen(projected, execution_).leading(kept_size(count_));
            const Index converged = count_converged(ritz, remainder, restart);
            execution_.report(stage, converged, count_);
            basis_.combine(ritz.vectors);
            if (converged == count_) {
                Eigenpairs pairs{Eigen::VectorXd(count_), basis_.first(count_)};
                std::copy_n(ritz.values.data(), count_, pairs.values.data());
                return pairs;
            }
            std::fill_n(projected.data(), projected.size(), 0.0);
            for (Index at = 0; at < ritz.values.size(); ++at) {
                projected(at, at) = ritz.values[at];
            }
        }
        throw std::runtime_error("the components did not converge");
    }

private:
    static Index kept_size(Index count) { return (ceil_div(count, lanczos_block) + 2) * lanczos_block; }

    /// The residual of a Ritz pair is `remainder` times its coordinates in the last block.
    [[nodiscard]] Index count_converged(const Eigenpairs& ritz, const AlignedBlock& remainder, int restart) const {
        // The operator's own rounding is not known, so the allowance for it grows while there is no convergence.
        const double rounding = std::min(1e-14 * std::pow(1.2, restart), 1e-9) * std::abs(ritz.values[0]);
        AlignedBlock squares(lanczos_block);
        simd::multiply<double>({lanczos_block, lanczos_block, remainder.rows(), remainder, remainder, squares,
                                /*left_transposed=*/true});
        Index converged = 0;
        for (Index pair = 0; pair < count_; ++pair) {
            double last[lanczos_block];
            copy_block(&ritz.vectors(ritz.vectors.rows() - lanczos_block, pair), ritz.vectors.cols(), lanczos_block, 1,
                       last, 1);
            double residual = 0;
            for (Index row = 0; row < lanczos_block; ++row) {
                residual += last[row] * dot(squares[row], last, lanczos_block);
            }
            const double tolerance = 1e-9 * std::abs(ritz.values[pair]) + rounding;
            converged += static_cast<Index>(residual <= tolerance * tolerance);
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
    const Index size = pairs.vectors.rows();
    const Eigen::VectorXd& values = pairs.values;
    const auto has_full_run = [&] {
        for (Index last = lanczos_block - 1; last < count; ++last) {
            if (values[last - lanczos_block + 1] < equal * values[last]) {
                return true;
            }
        }
        return false;
    };
    while (count > lanczos_block && values[count - 1] > 1e-12 * values[0] && has_full_run()) {
        const Eigenpairs others = solver.solve([&](const VectorBlock& block) {
            const simd::Rows<const double> vectors = rows_of(pairs.vectors);
            AlignedBlock known(count);
            simd::multiply<double>(
                {count, lanczos_block, size, vectors, rows_of(block), known, /*left_transposed=*/true});
            for (Index pair = 0; pair < count; ++pair) {
                scale_by(known[pair], values[count - 1] / 2 - values[pair], lanczos_block);
            }
            VectorBlock product = apply(block);
            simd::multiply<double>({size, lanczos_block, count, vectors, known, rows_of(product),
                                    /*left_transposed=*/false, /*accumulate=*/true});
            return product;
        });
        if (others.values[0] < equal * values[count - 1]) {
            return;
        }
        const Eigenpairs before = pairs;
        for (Index at = 0, from_others = 0; at < count; ++at) {
            const bool is_new = others.values[from_others] > before.values[at - from_others];
            const Index from = is_new ? from_others++ : at - from_others;
            pairs.values[at] = (is_new ? others : before).values[from];
            copy_block(&(is_new ? others : before).vectors(0, from), count, size, 1, &pairs.vectors(0, at), count);
        }
    }
}

/// Drops the pairs whose values are only rounding, and makes the largest entry of each vector positive.
[[nodiscard]] inline Eigenpairs tidy_eigenpairs(const Eigenpairs& pairs) {
    const Index size = pairs.vectors.rows();
    const Index rank = std::count_if(pairs.values.data(), pairs.values.data() + pairs.values.size(),
                                     [&](double value) { return value > 1e-12 * std::abs(pairs.values[0]); });
    Eigenpairs tidy{Eigen::VectorXd(rank), RowMatrix<double>(size, rank)};
    for (Index pair = 0; pair < rank; ++pair) {
        tidy.values[pair] = pairs.values[pair];
        double low = 0;
        double high = 0;
        for (Index row = 0; row < size; ++row) {
            low = std::min(low, pairs.vectors(row, pair));
            high = std::max(high, pairs.vectors(row, pair));
        }
        for (Index row = 0; row < size; ++row) {
            tidy.vectors(row, pair) = high < -low ? -pairs.vectors(row, pair) : pairs.vectors(row, pair);
        }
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
    RowMatrix<double> matrix(size, size);
    for (Index first = 0; first < size; first += lanczos_block) {
        const Index width = std::min(lanczos_block, size - first);
        AlignedBlock units(size);
        for (Index col = 0; col < width; ++col) {
            units[first + col][col] = 1;
        }
        copy_block(apply(units.matrix()).data(), lanczos_block, size, width, &matrix(0, first), size);
    }
    return tidy_eigenpairs(DenseEigen(matrix, execution).leading(count));
}

}  // namespace skim::detail
