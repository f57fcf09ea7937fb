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
};

/// Carries out tasks, perhaps several at once on different threads, and then on disjoint rows.
/// The weights that it returns need only be in proportion.
using Picker = std::function<Selection(const Task&)>;

}  // namespace skim
