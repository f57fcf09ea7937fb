#pragma once

// Seurat's SketchData: a draw in proportion to leverage.

#include <cstdint>
#include <span>
#include <vector>

#include "skim/core/task.hpp"
#include "skim/leverage.hpp"

namespace skim::detail {

/// Draws in proportion to `scores`, which must outlive the picker.
[[nodiscard]] inline Picker score_picker(const std::vector<double>& scores) {
    return [&scores](const Task& task) { return sample_by_score(scores, task); };
}

/// Fills `scores` from an embedding (unscaled, and all groups together), and returns what draws by them.
[[nodiscard]] inline Picker leverage_picker(const Cells& cells, const LeverageOptions& options, std::uint64_t seed,
                                            const Execution& execution, std::vector<double>& scores) {
    scores = leverage(cells, options, execution, seed);
    return score_picker(scores);
}

/// Fills `scores` from counts, each of the `groups` on its own as Seurat's layers are, and returns what draws by them.
[[nodiscard]] inline Picker leverage_picker(const Counts& counts, const LeverageOptions& options,
                                            std::span<const std::int32_t> groups, std::uint64_t seed,
                                            const Execution& execution, std::vector<double>& scores) {
    scores = leverage(counts, options, execution, groups, seed);
    return score_picker(scores);
}

}  // namespace skim::detail
