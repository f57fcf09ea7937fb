#pragma once

// Drawing cells evenly from boxes, and weighing them.

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "skim/core/random.hpp"
#include "skim/core/smallest.hpp"
#include "skim/methods/geometry/boxes.hpp"
#include "skim/methods/geometry/picks.hpp"

namespace skim::detail {

/// Draws in passes, each of which takes a random cell from every box that has one left, in random order.
/// @returns Ascending positions.
[[nodiscard]] inline Members draw_from_boxes(const Boxes& boxes, Index budget, std::uint64_t seed) {
    Members shuffled = all_members(std::ssize(boxes.of_cell));
    Random(seed, "cells of a box").shuffle(std::span(shuffled));
    const Random random(seed, "order of boxes");
    std::vector<std::uint32_t> passes(boxes.count);
    std::vector<Index> turns(shuffled.size());  // The pass that takes a cell, then its place in that pass.
    for (Index at = 0; at < std::ssize(shuffled); ++at) {
        turns[at] = Index{passes[boxes.of_cell[shuffled[at]]]++} << 32 | static_cast<Index>(random.bits(at) >> 32);
    }
    Members picks;
    for (const Index at : smallest(std::ssize(turns), budget, [&](Index cell) { return turns[cell]; })) {
        picks.push_back(shuffled[at]);
    }
    std::ranges::sort(picks);
    return picks;
}

/// Shares each box's cells among its picks. A box with no pick gives them to the pick nearest to its first cell.
[[nodiscard]] inline Selection weigh_by_boxes(const ScaledCells& cells, const Task& task, const Boxes& boxes,
                                              const Members& picks) {
    std::vector<double> sizes(boxes.count);
    std::vector<double> drawn(boxes.count);
    Members first_cells;
    for (std::int32_t at = 0; at < std::ssize(boxes.of_cell); ++at) {
        if (sizes[boxes.of_cell[at]]++ == 0) {
            first_cells.push_back(at);
        }
    }
    for (const std::int32_t pick : picks) {
        ++drawn[boxes.of_cell[pick]];
    }
    Selection selection{rows_at(task.rows, picks), {}};
    for (const std::int32_t pick : picks) {
        selection.weights.push_back(sizes[boxes.of_cell[pick]] / drawn[boxes.of_cell[pick]]);
    }

    // To keep the time linear only the fullest are placed so. The cells of the others are spread over all picks.
    constexpr Index max_placed = 1024;
    const Index placed = std::min(max_placed, boxes.count - task.budget);
    if (placed > 0) {
        const std::vector<Index> left_out =
            smallest(boxes.count, placed, [&](Index box) { return drawn[box] > 0 ? 0 : -sizes[box]; });
        std::vector<Index> rows(placed);
        std::ranges::transform(left_out, rows.begin(), [&](Index box) { return task.rows[first_cells[box]]; });
        const std::vector<std::int32_t> nearest =
            nearest_centres(cells, rows, gather_rows(cells, selection.indices, task.execution), task.execution);
        for (Index at = 0; at < placed; ++at) {
            selection.weights[nearest[at]] += sizes[left_out[at]];
        }
    }
    rescale_weights(selection, std::ssize(task.rows));
    return selection;
}

/// Covers the first `cols` columns with as many boxes as the budget, give or take `slack`, and samples them evenly.
[[nodiscard]] inline Selection sample_boxes(const ScaledCells& cells, const Task& task, Index cols, double slack) {
    const Index count = std::ssize(task.rows);
    if (task.budget == count) {
        task.execution.report("drawing", count, count);
        return {{task.rows.begin(), task.rows.end()}, std::vector<double>(count, 1.0)};
    }
    std::vector<Axis> axes = gather_axes(cells, task.rows, cols, task.execution);
    const Boxes boxes = search_boxes(axes, count, task.budget, slack, task.execution);
    axes.clear();
    return weigh_by_boxes(cells, task, boxes, draw_from_boxes(boxes, task.budget, task.seed));
}

}  // namespace skim::detail
