#pragma once

#include <algorithm>
#include <vector>

#include "skim/core/cells.hpp"

namespace skim {

/// Passes read and sum their input in tiles of this many rows, counted from row 0. A block of rows that is given to a
/// pass on its own must start on a tile.
inline constexpr Index tile_rows = 2048;

/// The map from a value x in column j to `(x * scale[j] - shift[j]) * gain`. The default leaves values as they are.
///
/// In this form no finite input overflows: `scale` is one power of two, or 0 for a constant column.
struct Scaling {
    std::vector<double> scale;
    std::vector<double> shift;
    double gain = 1;
    /// Whether each standardised cell is then moved along its direction, halfway to the usual length on a scale of
    /// logarithms. A cell that shows its type faintly then lies nearer to those that show it strongly.
    bool evens_lengths = false;

    /// Converts a distance between scaled cells to the units of the input.
    [[nodiscard]] double input_distance(double distance) const {
        const double power = scale.empty() ? 1 : *std::ranges::max_element(scale);
        return power > 0 ? distance / gain / power : 0;
    }
};

/// Cells as the kernels see them: scaled, and narrowed to float, a few rows at a time.
struct ScaledCells {
    Cells cells;
    Scaling scaling;

    [[nodiscard]] Index rows() const { return cells.rows(); }
    [[nodiscard]] Index cols() const { return cells.cols(); }
};

}  // namespace skim
