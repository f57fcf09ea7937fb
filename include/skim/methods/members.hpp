#pragma once

// The *members* of a pick are the cells that it stands for.

#include <cstdint>
#include <span>
#include <vector>

#include "skim/core/api.hpp"
#include "skim/core/execution.hpp"
#include "skim/core/groups.hpp"
#include "skim/scaling/scaled_cells.hpp"

namespace skim {

/// Each cell's pick, as a position in the ascending `picks`.
///
/// A pick is its own member. Another cell keeps the owner that a method gave it, or else joins the nearest pick of its
/// group (a near one, among more than 32,768). Included cells take no others, and groups are not crossed, unless that
/// would leave a cell with no pick.
/// @param owners As in `Task`, with -1 for a cell that has none; or empty.
[[nodiscard]] SKIM_API std::vector<std::int32_t> find_members(const ScaledCells& cells, std::span<const Index> picks,
                                                              std::span<const Group> groups,
                                                              std::vector<std::int32_t> owners = {},
                                                              const Execution& execution = {});

/// How many members each of `count` picks has. A negative entry is a cell with no pick.
/// @throws std::invalid_argument if an entry is too large.
[[nodiscard]] SKIM_API std::vector<Index> count_members(std::span<const std::int32_t> members, Index count);

/// The rows that have no pick.
[[nodiscard]] SKIM_API std::vector<Index> dropped_rows(std::span<const std::int32_t> members);

/// The members of a sketch that may have lost or reordered picks since it was drawn, as positions in `rows`. The cells
/// of a lost pick get -1. It is empty unless each of `rows` belongs to a pick of its own.
[[nodiscard]] SKIM_API std::vector<std::int32_t> members_among(std::span<const std::int32_t> members,
                                                               std::span<const Index> rows);

}  // namespace skim

#if !defined(SKIM_COMPILED)
#include "skim/methods/members.ipp"
#endif
