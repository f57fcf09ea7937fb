#pragma once

#include "skim/core/api.hpp"
#include "skim/core/task.hpp"
#include "skim/scaling/standardise.hpp"

namespace skim {

/// Sphetcher (Do et al., 2020): the centres of equal balls, as small as can be found, that cover the cells. Distance
/// is 1 - cosine about the input's origin, and a pick's weight is the number of cells that are nearest to it so.
[[nodiscard]] SKIM_API Selection sphetcher(const ScaledCells& cells, const Task& task);

}  // namespace skim

#if !defined(SKIM_COMPILED)
#include "skim/methods/sphetcher.ipp"
#endif
