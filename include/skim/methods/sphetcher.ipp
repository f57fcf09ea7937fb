#include "skim/methods/sphetcher.hpp"

#include "skim/methods/geometry/tightest_cover.hpp"

namespace skim {

SKIM_API Selection sphetcher(const ScaledCells& cells, const Task& task) {
    detail::check_task(cells, task);
    return detail::thin_and_cover(cells, task, detail::thinned_size(std::ssize(task.rows), task.budget));
}

}  // namespace skim
