#pragma once

#include "skim/core/api.hpp"
#include "skim/core/task.hpp"
#include "skim/scaling/standardise.hpp"

namespace skim {

/// GeoSketch (Hie et al., 2019): covers the cells with about one equal box for each pick, and samples the boxes
/// evenly. A pick's weight is its share of its box.
[[nodiscard]] SKIM_API Selection geosketch(const ScaledCells& cells, const Task& task);

}  // namespace skim

#if !defined(SKIM_COMPILED)
#include "skim/methods/geosketch.ipp"
#endif
