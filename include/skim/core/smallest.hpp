#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "skim/core/parallel.hpp"
#include "skim/core/random.hpp"

namespace skim::detail {

/// A key that, judging by a sample, a few more than `count` of the keys do not exceed. None if sampling would not pay.
template <typename Value, typename Key>
[[nodiscard]] std::optional<Value> likely_bound(Index total, Index count, const Key& key) {
    constexpr Index thinning = 128;
    const double expected = static_cast<double>(count) / thinning;
    const auto rank = static_cast<Index>(expected + 4 * std::sqrt(expected) + 4);
    if (rank >= total / thinning) {
        return {};
    }
    std::vector<Value> sample;
    for (const Index position : Random(0, "bound").spread(total / thinning, total)) {
        sample.push_back(key(position));
    }
    std::nth_element(sample.begin(), sample.begin() + rank, sample.end());
    return sample[rank];
}

/// The `count` positions from 0 to `total` with the smallest `key(position)`, ascending; of equal keys, the earlier.
/// Several threads call `key` at once.
template <typename Key>
[[nodiscard]] std::vector<Index> smallest(Index total, Index count, const Key& key,
                                          const Execution& execution = {.threads = 1}) {
    using Value = std::decay_t<decltype(key(Index{}))>;
    using Entry = std::pair<Value, Index>;
    if (count <= 0 || count >= total) {
        return all_rows(std::clamp<Index>(count, 0, total));
    }
    const auto up_to = [&](const std::optional<Value>& bound) {
        return parallel_list<Entry>(total, scan_rows, execution, [&](const Chunk& chunk, std::vector<Entry>& found) {
            for (Index position = chunk.first, end = position + chunk.count; position < end; ++position) {
                if (const Value value = key(position); !bound || !(*bound < value)) {
                    found.emplace_back(value, position);
                }
            }
        });
    };
    std::vector<Entry> entries = up_to(likely_bound<Value>(total, count, key));
    if (std::ssize(entries) < count) {
        entries = up_to({});
    }
    std::vector<Entry> ranked = entries;
    std::nth_element(ranked.begin(), ranked.begin() + (count - 1), ranked.end());
    std::vector<Index> positions;
    positions.reserve(count);
    for (const Entry& entry : entries) {
        if (!(ranked[count - 1] < entry)) {
            positions.push_back(entry.second);
        }
    }
    return positions;
}

/// The same positions, smallest key first.
template <typename Key>
[[nodiscard]] std::vector<Index> smallest_first(Index total, Index count, const Key& key) {
    std::vector<Index> positions = smallest(total, count, key);
    std::ranges::stable_sort(positions, {}, key);
    return positions;
}

}  // namespace skim::detail
