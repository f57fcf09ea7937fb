#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include "skim/core/random.hpp"
#include "skim/methods/geometry/picks.hpp"
#include "skim/methods/geometry/traversal.hpp"

namespace skim {

/// Hopper's picks in the order of picking. Every prefix is the sketch of that size.
struct HopperOrder {
    std::vector<Index> order;
    /// After each pick, the Hausdorff distance from all the task's rows to the picks so far, in the input's units.
    std::vector<double> radii;
    std::vector<double> weights;  ///< How many cells are nearest to each pick, once all are picked.
};

/// Exact farthest-first traversal. Of equally far cells it takes the lowest row.
/// @param first The row to start from, or none for one drawn with the task's seed.
/// @throws std::invalid_argument if the task is out of range, or `first` is not one of its rows.
[[nodiscard]] inline HopperOrder hopper_order(const ScaledCells& cells, const Task& task,
                                              std::optional<Index> first = {}) {
    detail::check_task(cells, task);
    const Index start = first ? detail::position_of_first(task.rows, *first)
                              : detail::Random(task.seed, "first cell").below(0, std::ssize(task.rows));
    detail::Traversal traversal = detail::traverse(gather_rows(cells, task.rows, task.execution), task.budget, start,
                                                   detail::Rule::farthest, task.execution);
    HopperOrder result{detail::rows_at(task.rows, traversal.order()), {}, traversal.weights(task.execution)};
    for (const double squared : traversal.squared_radii()) {
        result.radii.push_back(cells.scaling.input_distance(std::sqrt(squared)));
    }
    return result;
}

/// Hopper (DeMeo and Berger, 2020): again and again, picks the cell that is farthest from all picks.
[[nodiscard]] inline Selection hopper(const ScaledCells& cells, const Task& task) {
    const HopperOrder picks = hopper_order(cells, task);
    return detail::in_row_order({picks.order, picks.weights});
}

}  // namespace skim
