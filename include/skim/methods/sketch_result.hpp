#pragma once

#include <cstdint>
#include <vector>

#include "skim/core/types.hpp"
#include "skim/preprocess/pca_model.hpp"

namespace skim {

/// What a method found out about every input cell. What it does not compute is empty.
struct SketchDetails {
    std::vector<std::uint8_t> filtered;  ///< 1 if the filter left the cell out.
    std::vector<std::int32_t> cluster;   ///< The cell's cluster within its group, or -1 if it was not clustered.
    std::vector<float> decrement;        ///< The cell's first loss minus its last.
    RowMatrix<float> feedback;           ///< The cell's losses, if `keep_feedback` was set.
    std::vector<double> leverage;        ///< The cell's leverage score.
    /// The cell's pick, as a position in `indices`, or -1 if it was dropped.
    /// `refined` always finds them; see `SketchOptions::find_members`.
    std::vector<std::int32_t> members;
};

/// The picks and their weights, and the method's details.
struct SketchResult : Selection, SketchDetails {
    PcaResult pca;  ///< For counts, the principal components, if any were needed.
};

}  // namespace skim
