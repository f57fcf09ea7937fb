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
#include "skim/simd/vector.hpp"

namespace skim {

namespace detail {

/// The sum of a cell's counts.
/// @throws std::invalid_argument if one is negative.
[[nodiscard]] inline double cell_sum(std::span<const float> counts) {
    using Doubles = simd::Vector<simd::Portable, double>;
    using Floats = simd::Vector<simd::Portable>;
    Doubles sums[4] = {};
    Floats lows = {};
    std::size_t at = 0;
    for (; at + 8 <= counts.size(); at += 8) {
        SKIM_UNROLL
        for (std::size_t pair = 0; pair < 4; ++pair) {
            sums[pair] = sums[pair] + Doubles::load(&counts[at + 2 * pair]);
        }
        Floats low = Floats::load(&counts[at]);
        low.keep_min(Floats::load(&counts[at + 4]));
        lows.keep_min(low);
    }
    float least = lows.least();
    for (; at < counts.size(); ++at) {
        sums[0].native[0] += counts[at];
        least = std::min(least, counts[at]);
    }
    if (least < 0) {
        throw std::invalid_argument(
            message("the matrix holds ", least, ", so it is not counts and cannot be normalised"));
    }
    const Doubles total = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    return total.native[0] + total.native[1];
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
