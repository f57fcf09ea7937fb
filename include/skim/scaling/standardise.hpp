#pragma once

#include <map>
#include <vector>

#include "skim/core/api.hpp"
#include "skim/scaling/pass.hpp"

namespace skim {

/// The centre and spread of some rows. Those of separate blocks merge, in any order, to the same bits.
struct Moments {
    /// Those of one tile.
    struct Tile {
        Index rows = 0;
        std::vector<double> mean;
        double power = 0;    ///< The scale at which `squares` was summed, or 0 if all rows are equal.
        double squares = 0;  ///< The sum of squared deviations from `mean`.
    };

    std::vector<double> low;
    std::vector<double> high;
    std::map<Index, Tile> tiles;  ///< By first row.

    SKIM_API void merge(Moments other);

    /// The scaling that centres each column and gives the whole matrix a root mean square of 2, as ordinary PCs have.
    [[nodiscard]] SKIM_API Scaling scaling() const;
};

namespace detail {
[[nodiscard]] SKIM_API Moments moments_pass(const Part& part);
}

/// Measures the cells, in one pass.
/// @throws std::invalid_argument if the matrix is empty or holds NaN or infinity.
[[nodiscard]] SKIM_API Moments moments(const Cells& cells, const Execution& execution = {});

/// The cells with each column centred and the whole scaled to a root mean square of 2, so that units and offsets do
/// not matter. Nothing is copied: values are scaled as they are read.
/// @throws std::invalid_argument if the matrix is empty or holds NaN or infinity.
[[nodiscard]] SKIM_API ScaledCells standardise(const Cells& cells, const Execution& execution = {});

}  // namespace skim

#if !defined(SKIM_COMPILED)
#include "skim/scaling/standardise.ipp"
#endif
