#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <limits>
#include <vector>

#include "skim/core/api.hpp"
#include "skim/core/checks.hpp"
#include "skim/core/kept_rows.hpp"

namespace skim {

/// How a sketch is shared among groups. Either way, what a small group cannot use goes to the others.
enum class Shares { proportional, equal };

/// Budgets for groups of cells, such as samples or cell types, and cells that must or must not be picked.
struct GroupOptions {
    /// A number for each cell's group, or empty for one group. All negative numbers mean "missing", which is one group.
    std::vector<std::int32_t> labels = {};
    Shares shares = Shares::proportional;
    /// The most picks from one group, or 0 for no cap.
    Index cap = 0;
    /// The fewest picks from a group that has so many cells. Every group gets at least one.
    Index minimum = 1;
    /// Rows that are always picked. They count towards the size, and each stands for itself alone.
    std::vector<Index> include = {};
    /// Rows that are never picked.
    std::vector<Index> exclude = {};
    /// Ascending rows that take no part, such as `failing_cells()`: the sketch is that of a matrix without them.
    std::vector<Index> dropped = {};

    /// The cap as a bound that holds even where there is none.
    [[nodiscard]] Index most() const { return cap > 0 ? cap : std::numeric_limits<Index>::max(); }

    void check() const {
        detail::check_range("the cap for each group (0 is none)", cap, 0, most());
        detail::check_range("the minimum for each group", minimum, 0, most());
    }
};

/// One group of cells, and its part of a sketch.
struct Group {
    Index size = 0;                 ///< All of its cells, the excluded ones too.
    std::vector<Index> candidates;  ///< Its rows that are neither included nor excluded, ascending.
    std::vector<Index> included;    ///< Ascending.
    Index quota = 0;                ///< Its picks, the included ones too.
    std::vector<Index> excluded;    ///< Ascending.

    [[nodiscard]] Index available() const { return std::ssize(candidates) + std::ssize(included); }

    /// The fewest picks that it may have.
    [[nodiscard]] Index least(Index minimum) const {
        return std::min(std::max({minimum, Index{1}, std::ssize(included)}), available());
    }
};

/// The options for the kept cells alone.
/// @throws std::invalid_argument if a dropped cell is included.
[[nodiscard]] SKIM_API GroupOptions among_kept(const GroupOptions& options, const KeptRows& kept);

/// Splits the cells into groups, in the order of their first cells, with no quotas yet.
/// @throws std::invalid_argument if an option does not fit the cells.
[[nodiscard]] SKIM_API std::vector<Group> split_groups(Index cells, const GroupOptions& options);

/// The largest sketch that the options allow: with a cap, that in which every group reaches it or is whole.
[[nodiscard]] SKIM_API Index largest_size(Index cells, const GroupOptions& options);

/// The size of a sketch for a user who gives none: with a cap `largest_size()`, and otherwise a tenth of the cells, but
/// from 500 to 5,000, as far as the options allow.
[[nodiscard]] SKIM_API Index default_size(Index cells, const GroupOptions& options = {});

/// Splits the cells into groups and shares `size` picks among them.
/// @throws std::invalid_argument if the options cannot be met at this size, with both numbers.
[[nodiscard]] SKIM_API std::vector<Group> plan_groups(Index cells, Index size, const GroupOptions& options);

}  // namespace skim

#if !defined(SKIM_COMPILED)
#include "skim/core/groups.ipp"
#endif
