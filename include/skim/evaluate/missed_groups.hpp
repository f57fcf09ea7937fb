#pragma once

// The rule behind the verdict.
//
// The cells are cut into small parts, whatever the sketch. A part is bare if it has no pick, and bare parts that are
// nearer to each other than to their picks form a group. A group is missed if its cells are clearly nearer to one
// another than to their picks. Types that overlap show no such gap, so where much is bare every group counts. All
// lengths here are mean squares, in the scaled space.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "skim/core/random.hpp"
#include "skim/core/selections.hpp"
#include "skim/evaluate/coverage.hpp"
#include "skim/evaluate/verdict.hpp"
#include "skim/methods/refined.hpp"

namespace skim::detail {

/// Enough parts to tell types apart, yet several times fewer than a good sketch has picks.
[[nodiscard]] inline Index verdict_parts(Index cells) {
    return std::min<Index>(static_cast<Index>(1.5 * std::sqrt(static_cast<double>(cells))), 1000);
}

/// A part, or several that were joined.
struct Patch {
    std::vector<Index> rows;
    Index typical = 0;
    std::vector<double> centre = {};
    double to_sketch = 0;   ///< From a cell to its nearest pick.
    double to_another = 0;  ///< From a cell to another of its part.

    [[nodiscard]] double size() const { return static_cast<double>(rows.size()); }
};

[[nodiscard]] inline double squared_gap(const auto* point, std::span<const double> centre) {
    double sum = 0;
    for (std::size_t col = 0; col < centre.size(); ++col) {
        sum = std::fma(point[col] - centre[col], point[col] - centre[col], sum);
    }
    return sum;
}

/// Measures a part of two or more cells.
inline void measure_part(const ScaledCells& cells, const Coverage& covered, Patch& part) {
    const RowMatrix<float> points = gather_rows(cells, part.rows, {.threads = 1});
    Eigen::RowVectorXd centre = Eigen::RowVectorXd::Zero(points.cols());
    for (Index at = 0; at < points.rows(); ++at) {
        centre += points.row(at).cast<double>();
    }
    centre /= part.size();
    part.centre.assign(centre.begin(), centre.end());
    std::vector<double> gaps(part.rows.size());
    for (Index at = 0; at < points.rows(); ++at) {
        const double distance = covered.distances[part.rows[at]];
        gaps[at] = squared_gap(&points(at, 0), part.centre);
        part.to_sketch += distance * distance / part.size();
        part.to_another += 2 * gaps[at] / (part.size() - 1);
    }
    part.typical = part.rows[std::ranges::min_element(gaps) - gaps.begin()];
}

/// The bare parts, the farthest from the sketch first. Copies of picks are not among them.
[[nodiscard]] inline std::vector<Patch> bare_parts(const ScaledCells& cells, std::span<const Index> picks,
                                                   const Coverage& covered, const Execution& execution) {
    constexpr Index least_cells = 4;  // Fewer say too little about their spread.
    const std::vector<Index> rows = all_rows(cells.rows());
    const Index count = verdict_parts(cells.rows());
    // A seed of its own, so that a sketch by the same method does not hold a pick of each part by construction.
    const Selection centres = refined(cells, {rows, count, Random(0, "verdict").bits(0), execution});
    const std::vector<std::int32_t> part_of =
        nearest_centres(cells, rows, gather_rows(cells, centres.indices, execution.silent()), execution);
    std::vector<std::vector<Index>> members = rows_by_label(rows, part_of, count);
    for (const Index pick : picks) {
        members[part_of[pick]].clear();
    }
    std::vector<Patch> parts;
    for (std::vector<Index>& part : members) {
        if (std::ssize(part) >= least_cells) {
            parts.push_back({std::move(part)});
        }
    }
    parallel_for(std::ssize(parts), 1, execution, "looking for missed groups",
                 [&](const Chunk& one) { measure_part(cells, covered, parts[one.first]); });
    std::erase_if(parts, [](const Patch& part) { return part.to_sketch == 0; });
    std::ranges::stable_sort(parts, std::greater<>(), &Patch::to_sketch);
    return parts;
}

/// Takes the first part out of `parts`, with all whose cells are nearer to its cells than to their picks.
[[nodiscard]] inline Patch take_group(std::vector<Patch>& parts) {
    const Patch first = parts.front();
    const auto apart = [&](const Patch& part) {
        const double to_first =
            squared_gap(part.centre.data(), first.centre) + (part.to_another + first.to_another) / 2;
        return part.typical != first.typical && to_first > part.to_sketch;
    };
    const std::span joined(std::stable_partition(parts.begin(), parts.end(), apart), parts.end());
    Patch group{{}, std::ranges::max_element(joined, {}, &Patch::size)->typical};
    for (const Patch& part : joined) {
        group.rows.insert(group.rows.end(), part.rows.begin(), part.rows.end());
    }
    for (const Patch& part : joined) {
        group.to_sketch += part.to_sketch * part.size() / group.size();
        group.to_another += part.to_another * part.size() / group.size();
    }
    parts.resize(parts.size() - joined.size());
    std::ranges::sort(group.rows);
    return group;
}

[[nodiscard]] inline Verdict verdict_on(const ScaledCells& cells, std::span<const Index> picks, const Coverage& covered,
                                        const Execution& execution) {
    constexpr double least_cells = 16;  // A type of 20 may have a few cells in other parts.
    constexpr double least_excess = 4;  // So 20 cells must be 1.2 times as far, in squares, and 100 cells 1.04 times.
    constexpr double most_bare = 0.25;
    const auto excess = [](const Patch& group) { return group.size() * (group.to_sketch / group.to_another - 1); };

    std::vector<Patch> parts = bare_parts(cells, picks, covered, execution);
    double bare = 0;
    for (const Patch& part : parts) {
        bare += part.size();
    }
    const bool sparse = bare > most_bare * static_cast<double>(cells.rows());
    std::erase_if(parts, [&](const Patch& part) { return !sparse && excess(part) <= 0; });
    std::vector<Patch> missed;
    while (!parts.empty()) {
        Patch group = take_group(parts);
        if (group.size() >= least_cells && (sparse || excess(group) >= least_excess)) {
            missed.push_back(std::move(group));
        }
    }
    std::ranges::stable_sort(missed, std::greater<>(), excess);

    const Index larger = 100 * ceil_div(std::max(2 * std::ssize(picks), 4 * verdict_parts(cells.rows())), Index{100});
    Verdict verdict{
        missed.empty(), {}, std::ssize(missed), 0, missed.empty() ? std::ssize(picks) : std::min(larger, cells.rows())};
    const auto length = [&](double square) { return cells.scaling.input_distance(std::sqrt(square)); };
    for (Patch& group : missed) {
        verdict.missed_cells += std::ssize(group.rows);
        if (std::ssize(verdict.poorly_covered) < Verdict::most_listed) {
            verdict.poorly_covered.push_back(
                {std::move(group.rows), group.typical, length(group.to_sketch), length(group.to_another)});
        }
    }
    return verdict;
}

}  // namespace skim::detail
