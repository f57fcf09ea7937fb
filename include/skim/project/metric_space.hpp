#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "skim/neighbours/box_search.hpp"
#include "skim/project/projection.hpp"
#include "skim/scaling/standardise.hpp"
#include "skim/simd/columns.hpp"

namespace skim {

namespace detail {

/// Summed in doubles, since a far outlier's weights turn on the last digits of nearly equal distances.
/// Both points are rows of a `Matrix`, padded with zeros.
[[nodiscard]] inline double squared_distance(const float* one, const float* other, Index cols) {
    return simd::dispatch([=]<typename Target>(Target) SKIM_KERNEL {
        using V = simd::Vector<Target, double>;
        constexpr Index ways = 8;
        double sums[ways];
        for (Index way = 0; way < ways; way += V::lanes) {
            V sum{};
            for (Index col = way; col < cols; col += ways) {
                const V difference = V::load(one + col) - V::load(other + col);
                sum.add_product(difference, difference);
            }
            sum.store(sums + way);
        }
        return ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]));
    });
}

/// 1 - exp(-x) for x from 0 to 1/4, to ten digits. The library's function takes as long as a small search.
[[nodiscard]] inline double saturation(double x) {
    const double square = x * x;
    const double even = 1 + square * (3.0 / 28 + square / 1680);  // A Padé approximant.
    const double odd = x * (0.5 + square / 84);
    return 2 * odd / (even + odd);
}

/// Takes cells to points whose Euclidean distances are those of a metric, in any units.
class MetricSpace {
public:
    /// @throws std::invalid_argument if the sketch is empty or not finite.
    MetricSpace(const Cells& sketch, Metric metric) : origin_(1, sketch.cols()), metric_(metric) {
        const Moments measured = moments(sketch, {.threads = 1});
        scaling_ = measured.scaling();
        if (metric == Metric::cosine) {
            const double largest = std::max(-std::ranges::min(measured.low), std::ranges::max(measured.high));
            std::ranges::fill(scaling_.scale, std::ldexp(1.0, -std::clamp(std::ilogb(largest), -1020, 1020)));
            std::ranges::fill(scaling_.shift, 0.0);
        }
    }

    [[nodiscard]] const Scaling& scaling() const { return scaling_; }

    /// @param out Padded as a `Matrix` is.
    /// @throws std::invalid_argument if a value is not finite, naming its row as counted from `first_row`.
    void convert(const Block& cells, Index first_row, simd::Rows<float> out) const {
        simd::convert(cells, scaling_.scale.data(), scaling_.shift.data(), scaling_.gain, out);
        float factors[simd::panel_cells];
        for (Index first = 0; first < cells.rows; first += simd::panel_cells) {
            const Index count = std::min(simd::panel_cells, cells.rows - first);
            for (Index at = 0; at < count; ++at) {
                const Index row = first + at;
                double squares = squared_distance(out[row], origin_[0], cells.cols);
                if (!(squares < double{farthest} * farthest)) {
                    check_finite(cells.slice(row, 1), first_row + row);
                    std::for_each(out[row], out[row] + cells.cols,
                                  [](float& value) { value = std::clamp(value, -farthest, farthest); });
                    squares = squared_distance(out[row], origin_[0], cells.cols);
                }
                factors[at] = factor_for(std::sqrt(squares));
            }
            for (Index at = 0; at < count && metric_ != Metric::euclidean; ++at) {
                Eigen::RowVectorXf::Map(out[first + at], out.stride) *= factors[at];
            }
        }
    }

private:
    static constexpr float farthest = 1e15F;  ///< Within this, no squared distance overflows.

    [[nodiscard]] float factor_for(double length) const {
        const double wanted = metric_ == Metric::cosine ? 1 : std::sqrt(std::sqrt(length));
        return static_cast<float>(wanted / std::max(length, 1e-38));
    }

    simd::Matrix<> origin_;
    Metric metric_;
    Scaling scaling_;
};

/// Seurat's weights for a cell's neighbours among `points`: they fall to 0 at the farthest, and sum to 1. Neighbours
/// that are all equally far weigh the same.
inline void vote_weights(const float* cell, simd::Rows<const float> points, Index cols,
                         std::span<const Neighbour> neighbours, std::span<double> weights) {
    weights = weights.first(neighbours.size());
    for (std::size_t j = 0; j < neighbours.size(); ++j) {
        weights[j] = std::sqrt(squared_distance(cell, points[neighbours[j].point], cols));
    }
    const auto [nearest, farthest] = std::ranges::minmax(weights);
    if (nearest == farthest) {
        std::ranges::fill(weights, 1 / static_cast<double>(weights.size()));
        return;
    }
    const double rate = 1 / (4 * farthest);
    double total = 0;
    for (double& weight : weights) {
        weight = saturation((farthest - weight) * rate);
        total += weight;
    }
    for (double& weight : weights) {
        weight /= total;
    }
}

}  // namespace detail
}  // namespace skim
