#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "skim/core/parallel.hpp"
#include "skim/core/random.hpp"

namespace skim::detail {

/// The positions of some keys, smallest key first; of equal keys, the earlier.
[[nodiscard, gnu::noinline]] inline std::vector<Index> ascending_order(Index count, FunctionRef<double(Index)> key) {
    std::vector<std::pair<double, Index>> entries(count);
    for (Index at = 0; at < count; ++at) {
        entries[at] = {key(at), at};
    }
    std::sort(entries.data(), entries.data() + count);
    std::vector<Index> order(count);
    for (Index at = 0; at < count; ++at) {
        order[at] = entries[at].second;
    }
    return order;
}

/// Writes the keys of the `count` positions from `first`.
template <typename Value>
using KeyReader = FunctionRef<void(Index first, Index count, Value* keys)>;

/// A key that, judging by a sample, a few more than `count` of the keys do not exceed. None if sampling would not pay.
template <typename Value>
[[nodiscard]] std::optional<Value> likely_bound(Index total, Index count, KeyReader<Value> read) {
    constexpr Index thinning = 128;
    const double expected = static_cast<double>(count) / thinning;
    const auto rank = static_cast<Index>(expected + 4 * std::sqrt(expected) + 4);
    if (rank >= total / thinning) {
        return {};
    }
    const std::vector<Index> positions = Random(0, "bound").spread(total / thinning, total);
    std::vector<std::pair<Value, Index>> sample(positions.size());
    for (std::size_t at = 0; at < sample.size(); ++at) {
        read(positions[at], 1, &sample[at].first);
        sample[at].second = positions[at];
    }
    std::nth_element(sample.data(), sample.data() + rank, sample.data() + sample.size());
    return sample[rank].first;
}

template <typename Value>
[[nodiscard, gnu::noinline]] std::vector<Index> smallest_keys(Index total, Index count, KeyReader<Value> read,
                                                              const Execution& execution) {
    using Entry = std::pair<Value, Index>;
    if (count <= 0 || count >= total) {
        return all_rows(std::clamp<Index>(count, 0, total));
    }
    std::optional<Value> bound = likely_bound(total, count, read);
    const auto up_to_bound = [&](const Chunk& chunk, std::vector<Entry>& found) {
        constexpr Index run = 256;
        Value keys[run];
        const std::optional<Value> limit = bound;
        for (Index first = chunk.first, end = first + chunk.count; first < end; first += run) {
            const Index length = std::min(run, end - first);
            read(first, length, keys);
            for (Index at = 0; at < length; ++at) {
                if (!limit || !(*limit < keys[at])) {
                    found.push_back({keys[at], first + at});
                }
            }
        }
    };
    std::vector<Entry> entries;
    for (; std::ssize(entries) < count; bound.reset()) {
        entries = parallel_list<Entry>(total, scan_rows, execution, up_to_bound);
    }
    std::vector<Entry> ranked = entries;
    std::nth_element(ranked.data(), ranked.data() + (count - 1), ranked.data() + ranked.size());
    std::vector<Index> positions;
    positions.reserve(count);
    for (const Entry& entry : entries) {
        if (!(ranked[count - 1] < entry)) {
            positions.push_back(entry.second);
        }
    }
    return positions;
}

/// The `count` positions from 0 to `total` with the smallest `key(position)`, ascending; of equal keys, the earlier.
/// Several threads call `key` at once.
template <typename Key>
[[nodiscard]] std::vector<Index> smallest(Index total, Index count, const Key& key,
                                          const Execution& execution = {.threads = 1}) {
    using Given = std::decay_t<decltype(key(Index{}))>;
    using Value = std::conditional_t<std::is_same_v<Given, float>, double, Given>;  // One form fewer to compile.
    const auto read = [&key](Index first, Index length, Value* keys) {
        for (Index at = 0; at < length; ++at) {
            keys[at] = key(first + at);
        }
    };
    return smallest_keys<Value>(total, count, read, execution);
}

/// The same positions, smallest key first.
[[nodiscard]] inline std::vector<Index> smallest_first(Index total, Index count, FunctionRef<double(Index)> key) {
    const std::vector<Index> positions = smallest(total, count, key);
    std::vector<Index> order = ascending_order(std::ssize(positions), [&](Index at) { return key(positions[at]); });
    for (Index& at : order) {
        at = positions[at];
    }
    return order;
}

}  // namespace skim::detail
