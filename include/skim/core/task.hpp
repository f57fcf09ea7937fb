#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "skim/core/execution.hpp"
#include "skim/core/types.hpp"

namespace skim {

/// What a method is asked to do: pick `budget` of `rows`. A sketch is one task, or one for each group of cells.
struct Task {
    std::span<const Index> rows;  ///< Ascending and distinct.
    Index budget = 0;             ///< From 1 to the number of rows.
    std::uint64_t seed = 0;
    Execution execution = {};
    /// Empty, or an entry for every cell of the matrix. A method that forms groups around its picks sets the entry of
    /// each of `rows` to the row of its pick.
    std::span<std::int32_t> owners = {};
};

/// Carries out tasks, perhaps several at once on different threads, and then on disjoint rows.
/// The weights that it returns need only be in proportion.
using Picker = std::function<Selection(const Task&)>;

}  // namespace skim
