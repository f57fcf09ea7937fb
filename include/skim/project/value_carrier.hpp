#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "skim/linalg/vectors.hpp"
#include "skim/project/metric_space.hpp"

namespace skim {

namespace detail {

/// Matches the columns of the sketch's values with those of its embedding, as `Carry::automatic` says.
/// @param points The sketch in the metric's space, and an index of them.
[[nodiscard]] inline std::vector<CorrectedColumn> find_corrections(const RowMatrix<double>& sketch,
                                                                   const RowMatrix<double>& values,
                                                                   simd::Rows<const float> points,
                                                                   const BoxIndex& index, Index k) {
    constexpr Index max_trials = 1024;
    std::vector<CorrectedColumn> sources(values.cols());
    k = std::min(k, sketch.rows() - 1);
    if (k < 2) {
        return sources;
    }
    BoxSearch search(index, k + 1);
    std::vector<Neighbour> neighbours;
    std::vector<double> weights(k);
    std::vector<double> value_squares(values.cols());
    std::vector<double> sketch_squares(sketch.cols());
    RowMatrix<double> products = RowMatrix<double>::Zero(values.cols(), sketch.cols());
    const Index trials = std::min(sketch.rows(), max_trials);
    for (Index trial = 0; trial < trials; ++trial) {
        const Index cell = trial * sketch.rows() / trials;
        search.find(points.from(cell), 1);
        neighbours.clear();
        for (Index rank = 0; std::ssize(neighbours) < k; ++rank) {
            if (const Neighbour other = search.neighbour(0, rank); other.point != cell) {
                neighbours.push_back(other);
            }
        }
        vote_weights(points[cell], points, sketch.cols(), neighbours, weights);
        const auto error_of_mean = [&](const RowMatrix<double>& table) {
            std::vector<double> error(table.cols());
            for (Index j = 0; j < k; ++j) {
                for (Index col = 0; col < table.cols(); ++col) {
                    error[col] += weights[j] * (table(cell, col) - table(neighbours[j].point, col));
                }
            }
            return error;
        };
        const std::vector<double> value_error = error_of_mean(values);
        const std::vector<double> sketch_error = error_of_mean(sketch);
        for (Index col = 0; col < sketch.cols(); ++col) {
            sketch_squares[col] += sketch_error[col] * sketch_error[col];
        }
        for (Index value = 0; value < values.cols(); ++value) {
            value_squares[value] += value_error[value] * value_error[value];
            add_scaled(&products(value, 0), value_error[value], sketch_error.data(), sketch.cols());
        }
    }
    for (Index value = 0; value < values.cols(); ++value) {
        double least = value_squares[value] / 2;  // NaN where values are missing, which nothing is less than.
        for (Index col = 0; col < sketch.cols(); ++col) {
            const double error = value_squares[value] + sketch_squares[col] - 2 * std::abs(products(value, col));
            if (error < least) {
                least = error;
                sources[value] = {col, products(value, col) > 0 ? 1 : -1};
            }
        }
    }
    return sources;
}

/// Carries the sketch's values to other cells.
class ValueCarrier {
public:
    ValueCarrier() = default;
    ValueCarrier(const RowMatrix<double>& sketch, const RowMatrix<double>& values, std::vector<CorrectedColumn> sources)
        : sources_(std::move(sources)), carried_(values) {
        for (Index row = 0; row < values.rows(); ++row) {
            for (Index col = 0; col < values.cols(); ++col) {
                has_gaps_ |= std::isnan(values(row, col));
                carried_(row, col) -= sources_[col].sign * sketch(row, sources_[col].column);
            }
        }
    }

    [[nodiscard]] const std::vector<CorrectedColumn>& sources() const { return sources_; }

    /// Writes the values of the cell in row `row` of `cells`.
    void carry(const Block& cells, Index row, std::span<const Neighbour> neighbours, std::span<const double> weights,
               double* out) const {
        // Differences from the nearest are summed, so that neighbours of one value give exactly that value.
        const Index cols = carried_.cols();
        const double* const nearest = carried_.data() + neighbours.front().point * cols;
        std::copy_n(nearest, cols, out);
        for (std::size_t j = 1; j < neighbours.size(); ++j) {
            const double* const other = carried_.data() + neighbours[j].point * cols;
            const double weight = weights[j];
#pragma omp simd
            for (Index col = 0; col < cols; ++col) {
                out[col] += weight * (other[col] - nearest[col]);
            }
        }
        for (Index col = 0; col < carried_.cols(); ++col) {
            if (has_gaps_ && std::isnan(out[col])) {
                out[col] = mean_of_known(col, neighbours, weights);
            }
            if (const CorrectedColumn& source = sources_[col]; source.sign != 0) {
                out[col] += source.sign * cells(row, source.column);
            }
        }
    }

private:
    /// Missing if most of the weight is on missing values, as it is for a cell off a pseudotime's lineage.
    [[nodiscard]] double mean_of_known(Index col, std::span<const Neighbour> neighbours,
                                       std::span<const double> weights) const {
        double mean = 0;
        double known = 0;
        for (std::size_t j = 0; j < neighbours.size(); ++j) {
            if (const double value = carried_(neighbours[j].point, col); !std::isnan(value) && weights[j] > 0) {
                known += weights[j];
                mean += (value - mean) * (weights[j] / known);
            }
        }
        return known >= 0.5 ? mean : std::numeric_limits<double>::quiet_NaN();
    }

    std::vector<CorrectedColumn> sources_;
    RowMatrix<double> carried_;  ///< The values, less the coordinates that they correct.
    bool has_gaps_ = false;
};

}  // namespace detail
}  // namespace skim
