#pragma once

#include <optional>
#include <vector>

#include "skim/core/api.hpp"
#include "skim/core/task.hpp"
#include "skim/scaling/standardise.hpp"

namespace skim {

/// Hopper's picks in the order of picking. Every prefix is the sketch of that size.
struct HopperOrder {
    std::vector<Index> order;
    /// After each pick, the Hausdorff distance from all the task's rows to the picks so far, in the input's units.
    std::vector<double> radii;
    std::vector<double> weights;  ///< How many cells are nearest to each pick, once all are picked.
};

/// Exact farthest-first traversal. Of equally far cells it takes the lowest row.
/// @param first The row to start from, or none for one drawn with the task's seed.
/// @throws std::invalid_argument if the task is out of range, or `first` is not one of its rows.
[[nodiscard]] SKIM_API HopperOrder hopper_order(const ScaledCells& cells, const Task& task,
                                                std::optional<Index> first = {});

/// Hopper (DeMeo and Berger, 2020): again and again, picks the cell that is farthest from all picks.
[[nodiscard]] SKIM_API Selection hopper(const ScaledCells& cells, const Task& task);

}  // namespace skim

#if !defined(SKIM_COMPILED)
#include "skim/methods/hopper.ipp"
#endif
