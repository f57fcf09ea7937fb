#pragma once

#include <Eigen/SparseCore>
#include <algorithm>
#include <cmath>
#include <span>
#include <stdexcept>
#include <vector>

#include "skim/core/checks.hpp"
#include "skim/core/counts.hpp"
#include "skim/preprocess/pca_options.hpp"
#include "skim/preprocess/value_kind.hpp"

namespace skim {

namespace detail {

/// The sum of a cell's counts.
/// @throws std::invalid_argument if one is negative.
[[nodiscard]] inline double cell_sum(std::span<const float> counts) {
    constexpr std::size_t lanes = 8;
    Eigen::Array<double, lanes, 1> sums = Eigen::Array<double, lanes, 1>::Zero();
    Eigen::Array<float, lanes, 1> least = Eigen::Array<float, lanes, 1>::Zero();
    std::size_t at = 0;
    for (; at + lanes <= counts.size(); at += lanes) {
        const Eigen::Map<const Eigen::Array<float, lanes, 1>> next(&counts[at]);
        sums += next.cast<double>();
        least = least.min(next);
    }
    for (; at < counts.size(); ++at) {
        sums[0] += counts[at];
        least[0] = std::min(least[0], counts[at]);
    }
    if (least.minCoeff() < 0) {
        throw std::invalid_argument(
            message("the matrix holds ", least.minCoeff(), ", so it is not counts and cannot be normalised"));
    }
    return sums.sum();
}

/// Turns the counts of one cell into expression.
class CellNormaliser {
public:
    CellNormaliser(std::span<const float> counts, const Normalisation& normalisation)
        : done_(normalisation.done.value_or(false)) {
        if (const double sum = done_ ? 0 : cell_sum(counts); sum > 0) {
            factor_ = normalisation.total / sum;
        }
    }

    [[nodiscard]] double operator()(double count) const { return done_ ? count : std::log1p(count * factor_); }

private:
    bool done_;
    double factor_ = 0;
};

}  // namespace detail

/// The expression of all genes, in memory. `pca()` and `leverage()` do not need it: they normalise as they read.
/// @throws std::invalid_argument if a count is negative.
template <typename Scalar = double>
[[nodiscard]] Eigen::SparseMatrix<Scalar, Eigen::RowMajor, Index> normalise(const Counts& counts,
                                                                            Normalisation normalisation = {}) {
    normalisation.check();
    const Counts judged = detail::judge_values(counts, normalisation);
    std::vector<Eigen::Triplet<Scalar, Index>> entries;
    SparseBuffer buffer;
    Index cell = 0;
    detail::each_cell(judged, 0, counts.rows(), buffer, [&](auto genes, auto values) {
        const detail::CellNormaliser normalised(values, normalisation);
        for (std::size_t at = 0; at < genes.size(); ++at) {
            entries.emplace_back(cell, genes[at], static_cast<Scalar>(normalised(values[at])));
        }
        ++cell;
    });
    Eigen::SparseMatrix<Scalar, Eigen::RowMajor, Index> expression(counts.rows(), counts.cols());
    expression.setFromTriplets(entries.begin(), entries.end());
    return expression;
}

}  // namespace skim
