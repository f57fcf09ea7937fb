#include "skim/methods/gs.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "skim/methods/geometry/box_sampling.hpp"

namespace skim {

namespace detail {

/// Draws in passes, each of which takes any cell of every box, in random order.
[[nodiscard]] inline std::vector<Index> draw_with_replacement(const Boxes& boxes, Index size, std::uint64_t seed) {
    std::vector<std::vector<Index>> members(boxes.count);
    for (Index row = 0; row < std::ssize(boxes.of_cell); ++row) {
        members[boxes.of_cell[row]].push_back(row);
    }
    std::vector<Index> order = all_rows(boxes.count);
    Random(seed, "order of boxes").shuffle(std::span(order));
    const Random random(seed, "cells of a box");
    std::vector<Index> rows(size);
    for (Index draw = 0; draw < size; ++draw) {
        const std::vector<Index>& box = members[order[draw % boxes.count]];
        rows[draw] = box[random.below(draw, std::ssize(box))];
    }
    std::ranges::sort(rows);
    return rows;
}

}  // namespace detail

SKIM_API std::vector<Index> gs(const Cells& cells, Index size, const GsOptions& options, const Execution& execution) {
    constexpr Index most = std::numeric_limits<std::int32_t>::max();
    detail::check_shape(cells);
    detail::check_range("the sketch size", size, 1, options.replace ? most : cells.rows());
    detail::check_range("the number of boxes (0 chooses it)", options.boxes, 0, most);
    detail::check_range("the tolerance in the number of boxes", options.tolerance, 0, 1);
    const Index usual = options.replace ? static_cast<Index>(std::sqrt(cells.rows())) : size;
    const Index wanted = std::min(options.boxes > 0 ? options.boxes : usual, cells.rows());

    std::vector<detail::Axis> axes =
        detail::gather_axes(standardise(cells, execution), all_rows(cells.rows()), cells.cols(), execution);
    const detail::Boxes boxes =
        detail::search_boxes(axes, cells.rows(), wanted, options.tolerance * static_cast<double>(wanted), execution);
    if (options.replace) {
        return detail::draw_with_replacement(boxes, size, options.seed);
    }
    const detail::Members picks = detail::draw_from_boxes(boxes, size, options.seed);
    return {picks.begin(), picks.end()};
}

}  // namespace skim
