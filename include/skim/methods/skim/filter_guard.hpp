#pragma once

// The quantile filter takes the most central cells, and so can take most of a rare type that lies near the centre.
// Such a type shows as filtered cells whose nearest neighbours are close by and filtered too.

#include <cstdint>
#include <span>

#include "skim/core/api.hpp"
#include "skim/core/execution.hpp"
#include "skim/scaling/scaled_cells.hpp"

namespace skim {

/// Takes back the flag of each filtered cell whose nearest neighbour is close by and was filtered too.
/// A cell then stays out only if a look-alike stays in, or if it has none, as with a doublet of two distant types.
SKIM_API void spare_rare_types(std::span<std::uint8_t> filtered, const ScaledCells& cells,
                               std::span<const float> decrement, std::uint64_t seed = 0,
                               const Execution& execution = {});

}  // namespace skim

#if !defined(SKIM_COMPILED)
#include "skim/methods/skim/filter_guard.ipp"
#endif
