#pragma once

#include <vector>

#include "skim/core/api.hpp"
#include "skim/core/option_table.hpp"
#include "skim/core/task.hpp"
#include "skim/scaling/standardise.hpp"

namespace skim {

/// Options for `scsampler()`.
struct ScSamplerOptions {
    /// Deals the cells at random into this many blocks and samples each alone: that many times faster, but picks of
    /// different blocks may be close. There are never more blocks than picks.
    Index splits = 1;

    [[nodiscard]] OptionTable table() {
        return {{"splits", &splits, {1, 1 << 24}, "Random blocks that are sampled apart"}};
    }

    void check() const { check_ranges(*this); }
};

/// scSampler's picks, with no split, in the order of picking from the row `first`.
/// @throws std::invalid_argument if the task is out of range, or `first` is not one of its rows.
[[nodiscard]] SKIM_API std::vector<Index> scsampler_order(const ScaledCells& cells, const Task& task, Index first);

/// scSampler (Song et al., 2022): again and again, picks the cell with the least sum of distance^-50 to the picks.
/// A pick's weight is the number of cells of its block that are nearest to it.
[[nodiscard]] SKIM_API Selection scsampler(const ScaledCells& cells, const Task& task,
                                           const ScSamplerOptions& options = {});

}  // namespace skim

#if !defined(SKIM_COMPILED)
#include "skim/methods/scsampler.ipp"
#endif
