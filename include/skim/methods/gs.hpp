#pragma once

// GeoSketch with the settings of its authors' `gs` function, which a `Selection` cannot express: rows may repeat.

#include <cstdint>
#include <vector>

#include "skim/core/api.hpp"
#include "skim/core/task.hpp"
#include "skim/scaling/standardise.hpp"

namespace skim {

/// Options for `gs()`. The defaults give the cells of `Method::geosketch`.
struct GsOptions {
    /// How many boxes cover the cells, or 0 for one a pick; with `replace`, for the square root of the cells.
    Index boxes = 0;
    /// The share by which the number of boxes may miss that.
    double tolerance = 0.1;
    /// Whether a cell can be drawn again.
    bool replace = false;
    std::uint64_t seed = 0;
};

/// Draws `size` rows evenly from equal boxes that cover the cells, and returns them in ascending order.
/// @throws std::invalid_argument if the matrix is empty or not finite, or `size` or an option is out of range.
[[nodiscard]] SKIM_API std::vector<Index> gs(const Cells& cells, Index size, const GsOptions& options = {},
                                             const Execution& execution = {});

}  // namespace skim

#if !defined(SKIM_COMPILED)
#include "skim/methods/gs.ipp"
#endif
