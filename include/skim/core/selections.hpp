#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "skim/core/parallel.hpp"
#include "skim/core/smallest.hpp"
#include "skim/core/types.hpp"

namespace skim::detail {

/// The entries of `rows` at the given positions.
template <typename Positions>
[[nodiscard]] std::vector<Index> rows_at(std::span<const Index> rows, const Positions& positions) {
    std::vector<Index> result(positions.size());
    std::ranges::transform(positions, result.begin(), [&](Index at) { return rows[at]; });
    return result;
}

/// Sorts `rows` into one list for each label from 0 to `count - 1`, keeping their order.
[[nodiscard]] inline std::vector<std::vector<Index>> rows_by_label(std::span<const Index> rows,
                                                                   std::span<const std::int32_t> labels, Index count) {
    std::vector<Index> sizes(count);
    std::ranges::for_each(labels, [&](std::int32_t label) { ++sizes[label]; });
    std::vector<std::vector<Index>> lists(count);
    for (Index label = 0; label < count; ++label) {
        lists[label].reserve(sizes[label]);
    }
    for (std::size_t at = 0; at < rows.size(); ++at) {
        lists[labels[at]].push_back(rows[at]);
    }
    return lists;
}

/// Sets `all[rows[i]]` to `values[i]`.
inline void scatter(std::span<const std::int32_t> values, std::span<const Index> rows, std::span<std::int32_t> all,
                    const Execution& execution) {
    parallel_for(std::ssize(rows), scan_rows, execution.silent(), "", [&](const Chunk& chunk) {
        for (Index at = chunk.first; at < chunk.first + chunk.count; ++at) {
            all[rows[at]] = values[at];
        }
    });
}

/// Scales the weights of a selection so that they sum to `cells`.
inline void rescale_weights(Selection& selection, Index cells) {
    const double sum = std::accumulate(selection.weights.begin(), selection.weights.end(), 0.0);
    for (double& weight : selection.weights) {
        weight *= static_cast<double>(cells) / sum;
    }
}

/// Joins selections of different rows, which need not be sorted, into one that is.
[[nodiscard]] inline Selection merge_selections(std::span<const Selection> parts) {
    Selection joined;
    for (const Selection& part : parts) {
        for (std::size_t at = 0; at < part.indices.size(); ++at) {
            joined.indices.push_back(part.indices[at]);
            joined.weights.push_back(part.weights[at]);
        }
    }
    Selection merged;
    for (const Index at :
         ascending_order(std::ssize(joined.indices), [&](Index pick) { return joined.indices[pick]; })) {
        merged.indices.push_back(joined.indices[at]);
        merged.weights.push_back(joined.weights[at]);
    }
    return merged;
}

}  // namespace skim::detail
