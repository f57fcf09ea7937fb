#pragma once

#include <cstdint>
#include <limits>

#include "skim/core/api.hpp"
#include "skim/core/option_table.hpp"
#include "skim/core/task.hpp"
#include "skim/scaling/standardise.hpp"

namespace skim {

/// Options for `treehopper()`.
struct TreehopperOptions {
    /// Parts are halved until none has more cells than this. Larger parts come closer to Hopper, and take longer.
    /// Every part costs a pick, so halving stops before there are more parts than half the picks.
    Index part_size = 1000;

    [[nodiscard]] OptionTable table() {
        return {{"part_size", &part_size, {1, std::numeric_limits<std::int32_t>::max()}, "The most cells in a part"}};
    }

    void check() const { check_ranges(*this); }
};

/// Treehopper (DeMeo and Berger, 2020): Hopper within the parts of a tree of principal components.
/// A pick's weight is the number of cells of its part that are nearest to it.
[[nodiscard]] SKIM_API Selection treehopper(const ScaledCells& cells, const Task& task,
                                            const TreehopperOptions& options = {});

}  // namespace skim

#if !defined(SKIM_COMPILED)
#include "skim/methods/treehopper.ipp"
#endif
