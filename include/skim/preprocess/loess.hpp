#pragma once

// R's loess in one dimension, with degree 2 and no robustness steps. Like R it fits at the vertices of a k-d tree and
// interpolates between them: a fit at every point would choose slightly different genes.

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "skim/core/parallel.hpp"
#include "skim/linalg/vectors.hpp"

namespace skim::detail {

struct LoessVertex {
    double x = 0;
    double value = 0;
    double slope = 0;
};

using ThreeColumns = std::array<std::vector<double>, 3>;

inline void rotate_columns(ThreeColumns& matrix, int one, int other, double angle) {
    const double cosine = std::cos(angle);
    const double sine = std::sin(angle);
    for (std::size_t row = 0; row < matrix[one].size(); ++row) {
        const double before = matrix[one][row];
        matrix[one][row] = cosine * before + sine * matrix[other][row];
        matrix[other][row] = cosine * matrix[other][row] - sine * before;
    }
}

/// The least-squares solution of smallest norm once the columns have unit length, by a one-sided Jacobi SVD.
/// Eigen's JacobiSVD would add seconds to the compile time of every program that includes skim.
[[nodiscard]] inline std::array<double, 3> solve_three_columns(ThreeColumns design, const std::vector<double>& target) {
    constexpr double epsilon = std::numeric_limits<double>::epsilon();
    constexpr int sweeps = 12;
    const auto length = [&](int col) { return std::sqrt(dot(design[col], design[col])); };
    std::array<double, 3> lengths{};
    for (int col = 0; col < 3; ++col) {
        lengths[col] = length(col) > 0 ? length(col) : 1;
        divide_by(design[col].data(), lengths[col], std::ssize(target));
    }

    ThreeColumns rotation{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    for (int step = 0; step < 3 * sweeps; ++step) {
        const int one = step % 3;
        const int other = (step + 1) % 3;
        const double a = dot(design[one], design[one]);
        const double b = dot(design[other], design[other]);
        const double cross = dot(design[one], design[other]);
        if (std::abs(cross) > epsilon * std::sqrt(a * b)) {
            const double angle = std::atan(2 * cross / (a - b)) / 2;
            rotate_columns(design, one, other, angle);
            rotate_columns(rotation, one, other, angle);
        }
    }
    const double negligible = 100 * epsilon * std::max({length(0), length(1), length(2)});
    std::array<double, 3> solution{};
    for (int col = 0; col < 3; ++col) {
        if (const double singular = length(col); singular > negligible) {
            add_scaled(solution.data(), dot(design[col], target) / (singular * singular), rotation[col].data(), 3);
        }
    }
    return {solution[0] / lengths[0], solution[1] / lengths[1], solution[2] / lengths[2]};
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
    ThreeColumns design;
    std::vector<double> target;
    for (std::size_t point = 0; point < x.size(); ++point) {
        const double offset = x[point] - at;
        if (const double ratio = std::abs(offset) / radius; ratio < 1) {
            const double base = 1 - ratio * ratio * ratio;
            const double root_weight = base * std::sqrt(base);
            design[0].push_back(root_weight);
            design[1].push_back(root_weight * offset);
            design[2].push_back(root_weight * offset * offset);
            target.push_back(root_weight * y[point]);
        }
    }
    const std::array<double, 3> fit = solve_three_columns(std::move(design), target);
    return {at, fit[0], fit[1]};
}

/// The rank nearest to the middle after which the value changes, as a cut must not split equal values. Of two equally
/// near it takes the higher, and it gives the middle if the search reaches either end.
[[nodiscard]] inline Index nearest_change(std::span<const double> sorted, Index low, Index high) {
    const Index middle = (low + high) / 2;
    for (Index step = 0;; ++step) {
        for (const Index rank : {middle + step, middle - step}) {
            if (rank < low || rank >= high) {
                return middle;
            }
            if (sorted[rank] != sorted[rank + 1]) {
                return rank;
            }
        }
    }
}

/// Adds, in order, the vertices between `from` and `to` for the ranks `low` to `high` of `sorted`, both included.
inline void add_vertices(std::span<const double> sorted, Index low, Index high, double from, double to, Index leaf,
                         std::vector<double>& vertices) {
    if (high - low + 1 <= leaf) {
        return;
    }
    const Index middle = nearest_change(sorted, low, high);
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
