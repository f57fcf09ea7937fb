#pragma once

// R's loess in one dimension, with degree 2 and no robustness steps. Like R it fits at the vertices of a k-d tree and
// interpolates between them: a fit at every point would choose slightly different genes.

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "skim/core/parallel.hpp"

namespace skim::detail {

struct LoessVertex {
    double x = 0;
    double value = 0;
    double slope = 0;
};

/// The least-squares solution of smallest norm once the columns have unit length, by a one-sided Jacobi SVD.
[[nodiscard]] inline Eigen::Vector3d solve_three_columns(Eigen::MatrixX3d design, const Eigen::VectorXd& target) {
    constexpr double epsilon = std::numeric_limits<double>::epsilon();
    constexpr int sweeps = 12;
    Eigen::Vector3d lengths = design.colwise().norm();
    lengths = (lengths.array() > 0).select(lengths, 1);
    design.array().rowwise() /= lengths.transpose().array();

    Eigen::Matrix3d rotation = Eigen::Matrix3d::Identity();
    for (int step = 0; step < 3 * sweeps; ++step) {
        const int one = step % 3;
        const int other = (step + 1) % 3;
        const double a = design.col(one).squaredNorm();
        const double b = design.col(other).squaredNorm();
        const double cross = design.col(one).dot(design.col(other));
        if (std::abs(cross) > epsilon * std::sqrt(a * b)) {
            const double angle = std::atan(2 * cross / (a - b)) / 2;
            const auto rotate = [&](auto& matrix) {
                const auto before = matrix.col(one).eval();
                matrix.col(one) = std::cos(angle) * before + std::sin(angle) * matrix.col(other);
                matrix.col(other) = std::cos(angle) * matrix.col(other) - std::sin(angle) * before;
            };
            rotate(design);
            rotate(rotation);
        }
    }
    const Eigen::Vector3d singular = design.colwise().norm();
    Eigen::Vector3d solution = Eigen::Vector3d::Zero();
    for (int col = 0; col < 3; ++col) {
        if (singular[col] > 100 * epsilon * singular.maxCoeff()) {
            solution += rotation.col(col) * (design.col(col).dot(target) / (singular[col] * singular[col]));
        }
    }
    return solution.cwiseQuotient(lengths);
}

/// Fits a parabola around `at` to the `neighbours` nearest points, with tricube weights.
[[nodiscard]] inline LoessVertex fit_locally(std::span<const double> x, std::span<const double> y, double at,
                                             Index neighbours) {
    std::vector<double> distances(x.size());
    std::ranges::transform(x, distances.begin(), [&](double value) { return std::abs(value - at); });
    std::ranges::nth_element(distances, distances.begin() + (neighbours - 1));
    double radius = distances[neighbours - 1];
    if (radius == *std::ranges::min_element(distances)) {
        // The neighbours all tie, so none would have any weight and R gives NaN. Take just those.
        radius = radius * (1 + 1e-3) + 1e-12;
    }
    Eigen::MatrixX3d design(std::ssize(x), 3);
    Eigen::VectorXd target(std::ssize(x));
    Index used = 0;
    for (std::size_t point = 0; point < x.size(); ++point) {
        const double offset = x[point] - at;
        if (const double ratio = std::abs(offset) / radius; ratio < 1) {
            const double base = 1 - ratio * ratio * ratio;
            const double root_weight = base * std::sqrt(base);
            design.row(used) << root_weight, root_weight * offset, root_weight * offset * offset;
            target[used++] = root_weight * y[point];
        }
    }
    const Eigen::Vector3d fit = solve_three_columns(design.topRows(used), target.head(used));
    return {at, fit[0], fit[1]};
}

/// Adds, in order, the vertices between `from` and `to` for the ranks `low` to `high` of `sorted`, both included.
inline void add_vertices(std::span<const double> sorted, Index low, Index high, double from, double to, Index leaf,
                         std::vector<double>& vertices) {
    if (high - low + 1 <= leaf) {
        return;
    }
    Index middle = (low + high) / 2;
    // The cut must not split equal values, so this tries the steps 0, 1, -1, 2, -2 and so on.
    const auto next = [](Index step) { return step > 0 ? -step : 1 - step; };
    for (Index step = 0; low <= middle + step && middle + step < high; step = next(step)) {
        if (sorted[middle + step] != sorted[middle + step + 1]) {
            middle += step;
            break;
        }
    }
    const double cut = sorted[middle];
    if (cut != from && cut != to) {
        add_vertices(sorted, low, middle, from, cut, leaf, vertices);
        vertices.push_back(cut);
        add_vertices(sorted, middle + 1, high, cut, to, leaf, vertices);
    }
}

/// The cubic with the values and slopes of two vertices.
[[nodiscard]] inline double interpolate(const LoessVertex& a, const LoessVertex& b, double x) {
    const double t = (x - a.x) / (b.x - a.x);
    const double s = 1 - t;
    return s * s * (1 + 2 * t) * a.value + t * t * (3 - 2 * t) * b.value +
           (b.x - a.x) * (t * s * s * a.slope - t * t * s * b.slope);
}

/// The smoothed `y` at each `x`. Each local fit takes the share `span` of the points.
[[nodiscard]] inline std::vector<double> loess(std::span<const double> x, std::span<const double> y, double span,
                                               const Execution& execution = {}) {
    if (x.empty()) {
        return {};
    }
    constexpr Index least_neighbours = 8;  // With fewer, the curve would run through every point.
    const auto points = static_cast<double>(x.size());
    const Index neighbours =
        std::min(std::max(static_cast<Index>(span * points + 1e-5), least_neighbours), std::ssize(x));
    std::vector<double> sorted(x.begin(), x.end());
    std::ranges::sort(sorted);
    if (sorted.back() - sorted.front() < 1e-9) {
        return std::vector<double>(x.size(), std::accumulate(y.begin(), y.end(), 0.0) / points);
    }
    const double margin = 0.005 * (sorted.back() - sorted.front());
    const Index leaf = std::max<Index>(static_cast<Index>(points * span * 0.2), 1);
    std::vector<double> cuts{sorted.front() - margin};
    add_vertices(sorted, 0, std::ssize(x) - 1, sorted.front() - margin, sorted.back() + margin, leaf, cuts);
    cuts.push_back(sorted.back() + margin);

    std::vector<LoessVertex> vertices(cuts.size());
    parallel_for(std::ssize(cuts), 1, execution.silent(), "",
                 [&](const Chunk& one) { vertices[one.first] = fit_locally(x, y, cuts[one.first], neighbours); });
    std::vector<double> fitted(x.size());
    std::ranges::transform(x, fitted.begin(), [&](double at) {
        const auto after = std::ranges::upper_bound(vertices, at, {}, &LoessVertex::x);
        return interpolate(after[-1], *after, at);
    });
    return fitted;
}

}  // namespace skim::detail
