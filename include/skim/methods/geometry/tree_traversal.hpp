#pragma once

// Farthest-first traversal within the parts of a tree of principal components.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "skim/core/random.hpp"
#include "skim/core/smallest.hpp"
#include "skim/linalg/vectors.hpp"
#include "skim/methods/geometry/picks.hpp"
#include "skim/methods/geometry/traversal.hpp"
#include "skim/simd/multiply.hpp"

namespace skim::detail {

/// The first principal component of a part, by power iteration on a sample of its points.
[[nodiscard]] inline std::vector<float> principal_axis(const RowMatrix<float>& points, const Members& part) {
    constexpr int iterations = 24;
    const Index cols = points.cols();
    const Index sampled = std::min<Index>(512, std::ssize(part));
    const simd::Matrix<> sample = centred_sample(points, part, sampled);
    simd::Matrix<> scatter(cols, cols);
    simd::multiply<float>({cols, cols, sampled, sample, sample, scatter, /*left_transposed=*/true});

    std::vector<float> axis(cols);
    for (Index col = 0; col < cols; ++col) {
        axis[col] = static_cast<float>(Random(0, "axis").uniform(col) - 0.5);
    }
    simd::Matrix<> product(1, cols);
    for (int iteration = 0; iteration < iterations; ++iteration) {
        simd::multiply<float>({1, cols, cols, {axis.data(), cols}, scatter, product});
        std::copy_n(product[0], cols, axis.data());
        divide_by(axis.data(), std::max(largest_magnitude(axis.data(), cols), std::numeric_limits<float>::min()), cols);
    }
    return axis;
}

[[nodiscard]] inline std::vector<Members> principal_parts(const RowMatrix<float>& points, Index part_size,
                                                          Index max_parts, const Execution& execution) {
    const auto project = [&](const Members& part, std::span<float> scores) {
        const std::vector<float> axis = principal_axis(points, part);
        for (Index at = 0; at < std::ssize(part); ++at) {
            fetch_ahead(points, part, at);
            scores[at] = dot(&points(part[at], 0), axis.data(), points.cols());
        }
    };
    return halve(all_members(points.rows()), {.part_size = part_size, .max_parts = max_parts, .score = project},
                 execution);
}

/// How many of the picks that each part has made are among the `budget` with the largest radii.
/// A part's first pick comes before all others, or a tight and distant part would never get a turn.
[[nodiscard]] inline std::vector<Index> turns_by_radius(std::span<const std::optional<Traversal>> traversals,
                                                        Index budget) {
    std::vector<std::pair<double, double>> turns;  // Minus the radius that a pick ends, and its number in its part.
    std::vector<Index> parts;
    for (Index part = 0; part < std::ssize(traversals); ++part) {
        const std::vector<float>& radii = traversals[part]->squared_radii();
        for (Index pick = 0; pick < std::ssize(radii); ++pick) {
            turns.emplace_back(pick == 0 ? -std::numeric_limits<float>::infinity() : -radii[pick - 1], pick);
            parts.push_back(part);
        }
    }
    std::vector<Index> counts(traversals.size());
    for (const Index turn : smallest(std::ssize(turns), budget, [&](Index at) { return turns[at]; })) {
        ++counts[parts[turn]];
    }
    return counts;
}

/// Each part's picks, as if the part with the largest radius always took the next turn. The parts in fact run ahead
/// side by side, and those whose every pick would have had a turn run further.
[[nodiscard]] inline std::vector<Members> hop_in_parts(const RowMatrix<float>& points, std::span<const Members> parts,
                                                       const Task& task) {
    const Index share = ceil_div(task.budget, std::ssize(parts));
    std::vector<std::optional<Traversal>> traversals(parts.size());
    std::vector<Index> counts(parts.size());
    std::vector<Index> running = all_rows(std::ssize(parts));
    while (!running.empty()) {
        std::vector<Index> sizes(running.size());
        std::ranges::transform(running, sizes.begin(), [&](Index part) { return std::ssize(parts[part]); });
        parallel_jobs(sizes, task.execution, "picking", [&](Index job, const Execution& execution) {
            const Index part = running[job];
            if (!traversals[part]) {
                const std::int32_t first = parts[part][Random(task.seed, "first cell").below(part, sizes[job])];
                traversals[part].emplace(points, parts[part], first, Rule::farthest, share, execution);
            }
            traversals[part]->extend(std::min({std::max(share, 2 * counts[part]), sizes[job], task.budget}), execution);
        });
        counts = turns_by_radius(traversals, task.budget);
        std::erase_if(running, [&](Index part) {
            return counts[part] < std::ssize(traversals[part]->order()) ||
                   counts[part] == std::min(std::ssize(parts[part]), task.budget);
        });
    }
    std::vector<Members> picks(parts.size());
    for (std::size_t part = 0; part < parts.size(); ++part) {
        picks[part].assign(traversals[part]->order().begin(), traversals[part]->order().begin() + counts[part]);
    }
    return picks;
}

}  // namespace skim::detail
