#include "skim/methods/scsampler.hpp"

#include <algorithm>
#include <vector>

#include "skim/core/random.hpp"
#include "skim/methods/geometry/picks.hpp"
#include "skim/methods/geometry/traversal.hpp"

namespace skim {

namespace detail {

/// The picks in the order of picking, from the position `first` among the task's rows.
[[nodiscard]] inline Selection least_energy_picks(const ScaledCells& cells, const Task& task, Index first) {
    Traversal traversal =
        traverse(gather_rows(cells, task.rows, task.execution), task.budget, first, Rule::least_energy, task.execution);
    return {rows_at(task.rows, traversal.order()), traversal.weights(task.execution)};
}

}  // namespace detail

SKIM_API std::vector<Index> scsampler_order(const ScaledCells& cells, const Task& task, Index first) {
    detail::check_task(cells, task);
    return detail::least_energy_picks(cells, task, detail::position_of_first(task.rows, first)).indices;
}

SKIM_API Selection scsampler(const ScaledCells& cells, const Task& task, const ScSamplerOptions& options) {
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
