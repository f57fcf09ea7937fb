#pragma once

// Picks that each stand at the centre of the cells they represent: a size-aware start that reaches every direction, a
// few rounds of k-means in the input space, and the member nearest each centre.

#include "skim/core/api.hpp"
#include "skim/core/option_table.hpp"
#include "skim/core/task.hpp"
#include "skim/scaling/standardise.hpp"

namespace skim {

/// Options for `refined()`.
struct RefinedOptions {
    /// Rounds of k-means, for the start and again after it. A job that is split takes half as many.
    int rounds = 6;
    /// A large job is split into coarse groups until none has more picks than this. Time grows in proportion to it.
    Index group_picks = 256;

    [[nodiscard]] OptionTable table() {
        return {{"refine_rounds", &rounds, {1, 10'000}, "Rounds of k-means"},
                {"group_picks", &group_picks, {4, 1 << 24}, "The most picks in a coarse group"}};
    }

    void check() const { check_ranges(*this); }
};

/// Picks the cell at the centre of each of `budget` small clusters of the standardised cells. Its weight is the number
/// of cells in its cluster, which become the task's `owners`.
///
/// Time grows with cells x `group_picks`, and the cells are read one coarse group at a time.
[[nodiscard]] SKIM_API Selection refined(const ScaledCells& cells, const Task& task, RefinedOptions options = {});

}  // namespace skim

#if !defined(SKIM_COMPILED)
#include "skim/methods/refined.ipp"
#endif
