#pragma once

// What the methods that work on gathered points share: from a task to points, and from picks to a selection.

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "skim/core/random.hpp"
#include "skim/core/selections.hpp"
#include "skim/core/task.hpp"
#include "skim/linalg/vectors.hpp"
#include "skim/neighbours/halving.hpp"
#include "skim/neighbours/nearest.hpp"
#include "skim/scaling/scaled_reader.hpp"

namespace skim::detail {

inline void check_task(const ScaledCells& cells, const Task& task) {
    check_range("the budget", task.budget, 1, std::ssize(task.rows));
    check_rows(task.rows, cells.rows());
}

/// Where `row` is among the ascending `rows`.
[[nodiscard]] inline Index position_of_first(std::span<const Index> rows, Index row) {
    const auto found = std::ranges::lower_bound(rows, row);
    if (found == rows.end() || *found != row) {
        throw std::invalid_argument(message("the first cell, row ", row, ", is not among the rows to pick from"));
    }
    return found - rows.begin();
}

[[nodiscard]] inline Selection in_row_order(const Selection& picks) {
    return merge_selections({&picks, 1});
}

/// For each of `members`, which of `picks` is nearest. A pick is its own nearest, even beside an identical one.
/// @param members Ascending rows of `points`, among them the picks.
[[nodiscard]] inline std::vector<std::int32_t> nearest_picks(const RowMatrix<float>& points, const Members& members,
                                                             std::span<const std::int32_t> picks,
                                                             const Execution& execution) {
    const std::vector<Index> rows(members.begin(), members.end());
    std::vector<std::int32_t> nearest = nearest_centres({points, {}}, rows, listed_rows(points, picks), execution);
    for (std::int32_t pick = 0; pick < std::ssize(picks); ++pick) {
        nearest[std::ranges::lower_bound(members, picks[pick]) - members.begin()] = pick;
    }
    return nearest;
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

}  // namespace skim::detail
