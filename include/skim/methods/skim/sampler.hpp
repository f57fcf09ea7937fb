#pragma once

// Stage 4 of SKIM: share the budget among the clusters, and draw.

#include <cstdint>
#include <span>
#include <vector>

#include "skim/core/api.hpp"
#include "skim/core/execution.hpp"

namespace skim {

/// Shares `budget` picks among clusters as evenly as their sizes allow. From the smallest up, each gets an equal share
/// of what is left, so small clusters stay whole and the quotas sum to the budget.
[[nodiscard]] SKIM_API std::vector<Index> size_aware_quotas(std::span<const Index> sizes, Index budget);

/// Draws exactly `budget` of `rows`, uniformly within each cluster, by `size_aware_quotas()`.
/// A pick's weight is its cluster's size over its quota, so weighted counts estimate the true composition.
///
/// @param rows Ascending and distinct.
/// @param clusters The cluster of each of `rows`, from 0.
/// @throws std::invalid_argument if an argument is out of range.
[[nodiscard]] SKIM_API Selection sample_by_size(std::span<const Index> rows, std::span<const std::int32_t> clusters,
                                                Index budget, std::uint64_t seed = 0, const Execution& execution = {});

}  // namespace skim

#if !defined(SKIM_COMPILED)
#include "skim/methods/skim/sampler.ipp"
#endif
