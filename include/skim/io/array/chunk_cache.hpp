#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <functional>
#include <mutex>
#include <vector>

#include "skim/io/array/numbers.hpp"
#include "skim/io/system/scratch.hpp"

namespace skim::io::detail {

/// Chunks that are slow to get. The first thread that needs one gets it, and it is kept in bounded memory or a
/// temporary file for later passes. A chunk of small whole numbers, as counts and gene indices are, takes 2 bytes each.
class ChunkCache {
public:
    /// Fills `bytes`, which has the size of a chunk.
    using Fetch = std::function<void(Index chunk, std::vector<std::byte>& bytes)>;

    ChunkCache(NumberType type, Index chunks, Index chunk_values, Fetch fetch, std::size_t memory_limit)
        : type_(type),
          chunk_values_(static_cast<std::size_t>(chunk_values)),
          fetch_(std::move(fetch)),
          slots_(static_cast<std::size_t>(chunks)),
          scratch_(std::min(memory_limit, slots_.size() * chunk_values_ * type.size)) {}

    /// Fills `bytes` from value `first` of a chunk. Several threads may call it at once.
    void read(Index chunk, Index first, std::span<std::byte> bytes) {
        Slot& slot = slots_[chunk];
        if (!slot.ready.load(std::memory_order_acquire)) {
            const std::scoped_lock lock(mutexes_[chunk % mutexes_.size()]);
            if (!slot.ready) {
                fill(chunk, slot);
            }
        }
        if (!slot.narrow) {
            scratch_.read_at(slot.offset + first * type_.size, bytes);
            return;
        }
        thread_local std::vector<std::uint16_t> buffer;
        widen(scratch_.view(slot.offset / 2 + first, bytes.size() / type_.size, buffer), bytes.data());
    }

    /// Lets later chunks reuse the room of those so far. No thread may be reading.
    void forget() {
        for (Slot& slot : slots_) {
            slot.ready.store(false, std::memory_order_relaxed);
        }
        scratch_.rewind();
    }

private:
    struct Slot {
        std::atomic<bool> ready = false;
        bool narrow = false;
        std::size_t offset = 0;
    };

    void widen(std::span<const std::uint16_t> narrow, std::byte* bytes) const {
        visit_type(type_, [narrow, bytes]<typename Stored>(Stored /*example*/) {
            std::byte* const __restrict out = bytes;
            const std::span<const std::uint16_t> in = narrow;
            for (std::size_t at = 0; at < in.size(); ++at) {
                const auto value = static_cast<Stored>(in[at]);
                std::memcpy(out + at * sizeof value, &value, sizeof value);
            }
        });
    }

    /// Returns whether `narrow` now holds all that `bytes` does.
    bool try_narrow(std::span<const std::byte> bytes, std::vector<std::uint16_t>& narrow) const {
        narrow.resize(chunk_values_);
        visit_type(type_, [&]<typename Stored>(Stored /*example*/) {
            const std::span<std::uint16_t> out = narrow;
            for (std::size_t at = 0; at < out.size(); ++at) {
                Stored value;
                std::memcpy(static_cast<void*>(&value), bytes.data() + at * sizeof value, sizeof value);
                if constexpr (std::is_floating_point_v<Stored>) {
                    // Adding 2^23 leaves a small whole number in the low bits, and is defined for any other.
                    out[at] =
                        static_cast<std::uint16_t>(std::bit_cast<std::uint32_t>(static_cast<float>(value) + 0x1p23F));
                } else if constexpr (std::is_integral_v<Stored>) {
                    out[at] = static_cast<std::uint16_t>(value);
                }
            }
        });
        thread_local std::vector<std::byte> restored;
        restored.resize(bytes.size());
        widen(narrow, restored.data());
        return std::memcmp(restored.data(), bytes.data(), bytes.size()) == 0;
    }

    void fill(Index chunk, Slot& slot) {
        thread_local std::vector<std::byte> bytes;
        thread_local std::vector<std::uint16_t> narrow;
        bytes.resize(chunk_values_ * type_.size);
        fetch_(chunk, bytes);
        slot.narrow = type_.size > 2 && try_narrow(bytes, narrow);
        const std::span<const std::byte> kept = slot.narrow ? std::as_bytes(std::span(narrow)) : bytes;
        slot.offset = scratch_.append(kept);
        slot.ready.store(true, std::memory_order_release);
    }

    NumberType type_;
    std::size_t chunk_values_;
    Fetch fetch_;
    std::vector<Slot> slots_;
    std::array<std::mutex, 251> mutexes_;
    Scratch scratch_;
};

}  // namespace skim::io::detail
