#include "skim/methods/hopper.hpp"

#include <cmath>
#include <optional>

#include "skim/core/random.hpp"
#include "skim/methods/geometry/picks.hpp"
#include "skim/methods/geometry/traversal.hpp"

namespace skim {

SKIM_API HopperOrder hopper_order(const ScaledCells& cells, const Task& task, std::optional<Index> first) {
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

SKIM_API Selection hopper(const ScaledCells& cells, const Task& task) {
    const HopperOrder picks = hopper_order(cells, task);
    return detail::in_row_order({picks.order, picks.weights});
}

}  // namespace skim
