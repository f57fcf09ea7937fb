#include "skim/methods/geosketch.hpp"

#include "skim/methods/geometry/box_sampling.hpp"

namespace skim {

SKIM_API Selection geosketch(const ScaledCells& cells, const Task& task) {
    constexpr double tolerance = 0.1;
    detail::check_task(cells, task);
    return detail::sample_boxes(cells, task, cells.cols(), tolerance * static_cast<double>(task.budget));
}

}  // namespace skim
