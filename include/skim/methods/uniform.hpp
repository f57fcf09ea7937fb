#pragma once

#include <cstdint>
#include <vector>

#include "skim/core/task.hpp"
#include "skim/methods/skim/sampler.hpp"

namespace skim {

/// A uniform draw, with equal weights: the control that every other method should beat.
[[nodiscard]] inline Selection uniform(const Task& task) {
    return sample_by_size(task.rows, std::vector<std::int32_t>(task.rows.size()), task.budget, task.seed,
                          task.execution);
}

}  // namespace skim
