#pragma once

// Leverage scores: how much of the leading structure of the data rests on each cell.

#include <cstdint>
#include <span>
#include <vector>

#include "skim/core/api.hpp"
#include "skim/core/cells.hpp"
#include "skim/core/counts.hpp"
#include "skim/core/counts_in_memory.hpp"
#include "skim/core/execution.hpp"
#include "skim/leverage/draw_by_score.hpp"
#include "skim/leverage/leverage_options.hpp"

namespace skim {

/// The leverage of each cell in the log-normalised, uncentred expression of its variable genes, as in Seurat.
///
/// The exact scores lie from 0 to 1 and sum to the rank. They stream, and mean the same at every number of cells.
/// @param groups A label for each cell, as in `GroupOptions`, to score each group on its own; or empty.
/// @param seed Matters only to the estimate.
/// @throws std::invalid_argument if the matrix is empty, a count is negative or an option is out of range.
[[nodiscard]] SKIM_API std::vector<double> leverage(const Counts& counts, const LeverageOptions& options = {},
                                                    const Execution& execution = {},
                                                    std::span<const std::int32_t> groups = {}, std::uint64_t seed = 0);

/// The leverage of each cell in the columns of an embedding, as they are given: in any units, and not centred.
/// @throws std::invalid_argument if the matrix is empty or not finite, or an option is out of range.
[[nodiscard]] SKIM_API std::vector<double> leverage(const Cells& cells, const LeverageOptions& options = {},
                                                    const Execution& execution = {}, std::uint64_t seed = 0);

}  // namespace skim

#if !defined(SKIM_COMPILED)
#include "skim/leverage/leverage.ipp"
#endif
