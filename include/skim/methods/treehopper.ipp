#include "skim/methods/treehopper.hpp"

#include <cstdint>
#include <vector>

#include "skim/methods/geometry/tree_traversal.hpp"

namespace skim {

SKIM_API Selection treehopper(const ScaledCells& cells, const Task& task, const TreehopperOptions& options) {
    options.check();
    detail::check_task(cells, task);
    const RowMatrix<float> points = gather_rows(cells, task.rows, task.execution);
    const std::vector<detail::Members> parts =
        detail::principal_parts(points, options.part_size, task.budget / 2, task.execution);
    const std::vector<detail::Members> picks = detail::hop_in_parts(points, parts, task);

    const std::vector<Index> sizes = detail::sizes_of(parts);
    std::vector<Selection> selections(parts.size());
    detail::parallel_jobs(sizes, task.execution, "weighing the picks", [&](Index part, const Execution& execution) {
        selections[part] = {detail::rows_at(task.rows, picks[part]), std::vector<double>(picks[part].size())};
        for (const std::int32_t pick : detail::nearest_picks(points, parts[part], picks[part], execution)) {
            ++selections[part].weights[pick];
        }
    });
    return detail::merge_selections(selections);
}

}  // namespace skim
