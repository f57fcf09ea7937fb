#pragma once

#include <span>

#include "skim/core/api.hpp"
#include "skim/core/task.hpp"

namespace skim {

/// Draws cells without replacement, each draw in proportion to the scores of those that remain. Cells that score 0
/// are drawn, uniformly, only when no others are left.
///
/// A pick's weight is in proportion to one over its chance of being picked, but at most √budget times the mean, so
/// that no lucky cell stands for most of the data. The weights sum to the number of rows.
/// @param scores One for every cell, not only for those of the task.
/// @throws std::invalid_argument if a score is negative or not finite, or the task does not fit the scores.
[[nodiscard]] SKIM_API Selection sample_by_score(std::span<const double> scores, const Task& task);

}  // namespace skim

#if !defined(SKIM_COMPILED)
#include "skim/leverage/draw_by_score.ipp"
#endif
