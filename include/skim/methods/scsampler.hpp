#pragma once

#include <algorithm>
#include <limits>
#include <span>
#include <vector>

#include "skim/core/random.hpp"
#include "skim/methods/geometry/picks.hpp"
#include "skim/methods/geometry/traversal.hpp"

namespace skim {

/// Options for `scsampler()`.
struct ScSamplerOptions {
    /// Deals the cells at random into this many blocks and samples each alone: that many times faster, but picks of
    /// different blocks may be close. There are never more blocks than picks.
    Index splits = 1;

    void check() const { detail::check_range("the number of splits", splits, 1, simd::max_centres); }
};

namespace detail {

/// The picks in the order of picking, from the position `first` among the task's rows.
[[nodiscard]] inline Selection least_energy_picks(const ScaledCells& cells, const Task& task, Index first) {
    Traversal traversal =
        traverse(gather_rows(cells, task.rows, task.execution), task.budget, first, Rule::least_energy, task.execution);
    return {rows_at(task.rows, traversal.order()), traversal.weights(task.execution)};
}

/// Deals rows at random into blocks of ascending rows. The first blocks take one more if they cannot be equal.
[[nodiscard]] inline std::vector<std::vector<Index>> deal_rows(std::span<const Index> rows, Index count,
                                                               const Random& random) {
    Members block_of = all_members(std::ssize(rows));
    random.shuffle(std::span(block_of));
    std::vector<std::vector<Index>> blocks(count);
    for (std::size_t at = 0; at < rows.size(); ++at) {
        blocks[block_of[at] % count].push_back(rows[at]);
    }
    return blocks;
}

}  // namespace detail

/// scSampler's picks, with no split, in the order of picking from the row `first`.
/// @throws std::invalid_argument if the task is out of range, or `first` is not one of its rows.
[[nodiscard]] inline std::vector<Index> scsampler_order(const ScaledCells& cells, const Task& task, Index first) {
    detail::check_task(cells, task);
    return detail::least_energy_picks(cells, task, detail::position_of_first(task.rows, first)).indices;
}

/// scSampler (Song et al., 2022): again and again, picks the cell with the least sum of distance^-50 to the picks.
/// A pick's weight is the number of cells of its block that are nearest to it.
[[nodiscard]] inline Selection scsampler(const ScaledCells& cells, const Task& task,
                                         const ScSamplerOptions& options = {}) {
    options.check();
    detail::check_task(cells, task);
    const Index count = std::min(options.splits, task.budget);
    const std::vector<std::vector<Index>> blocks = detail::deal_rows(task.rows, count, {task.seed, "split"});
    std::vector<Selection> parts(count);
    detail::parallel_jobs(
        detail::sizes_of(blocks), task.execution, "sampling", [&](Index block, const Execution& inner) {
            const Index budget = detail::ceil_div(task.budget - block, count);
            const Index first = detail::Random(task.seed, "first cell").below(block, std::ssize(blocks[block]));
            parts[block] = detail::least_energy_picks(cells, {blocks[block], budget, task.seed, inner}, first);
        });
    return detail::merge_selections(parts);
}

}  // namespace skim
