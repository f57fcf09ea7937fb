#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "skim/core/types.hpp"

namespace skim::detail {

/// Random numbers as a hash of a seed, a purpose and a position (SplitMix64).
/// There is no state, so a draw is the same on any thread, machine or standard library.
class Random {
public:
    constexpr Random(std::uint64_t seed, std::string_view purpose) : key_(mix(seed)) {
        for (const char letter : purpose) {
            key_ = bits(letter);
        }
    }

    [[nodiscard]] constexpr std::uint64_t bits(Index position) const {
        return mix(key_ + static_cast<std::uint64_t>(position) * golden);
    }

    /// Uniform in [0, 1).
    [[nodiscard]] constexpr double uniform(Index position) const {
        return static_cast<double>(static_cast<Index>(bits(position) >> 11)) * 0x1p-53;
    }

    /// Uniform from 0 to `count - 1`.
    [[nodiscard]] constexpr Index below(Index position, Index count) const {
        return static_cast<Index>(uniform(position) * static_cast<double>(count));
    }

    /// An independent family of draws, such as one for each epoch.
    [[nodiscard]] constexpr Random fork(Index position) const { return {bits(position), ""}; }

    template <typename Value>
    void shuffle(std::span<Value> values) const {
        for (Index last = std::ssize(values) - 1; last > 0; --last) {
            std::swap(values[last], values[below(last, last + 1)]);
        }
    }

    /// Cuts 0 to `total` into `count` nearly equal runs and draws one from each, so the draws ascend.
    [[nodiscard]] std::vector<Index> spread(Index count, Index total) const {
        std::vector<Index> drawn(count);
        for (Index run = 0, start = 0, carried = 0; run < count; ++run) {
            carried += total % count;
            const Index length = total / count + (carried >= count ? 1 : 0);
            carried -= carried >= count ? count : 0;
            drawn[run] = start + below(run, length);
            start += length;
        }
        return drawn;
    }

private:
    static constexpr std::uint64_t golden = 0x9E3779B97F4A7C15;

    static constexpr std::uint64_t mix(std::uint64_t value) {
        value += golden;
        value = (value ^ (value >> 30)) * 0xBF58476D1CE4E5B9;
        value = (value ^ (value >> 27)) * 0x94D049BB133111EB;
        return value ^ (value >> 31);
    }

    std::uint64_t key_;
};

}  // namespace skim::detail
