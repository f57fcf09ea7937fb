#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "skim/io/system/descriptor.hpp"

namespace skim::io::detail {

/// Bytes at any offset: the first in memory, and those beyond a limit in a temporary file that never outlives the
/// program. Several threads may read and write at once, in different places.
class Scratch {
public:
    /// Reserves address space, which costs memory only once written, so the bytes never have to move as they grow.
    explicit Scratch(std::size_t memory_limit)
        : capacity_(memory_limit),
          memory_(::mmap(nullptr, capacity_ + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
        if (memory_ == MAP_FAILED) {
            throw std::bad_alloc();
        }
#ifdef MADV_HUGEPAGE
        ::madvise(memory_, capacity_, MADV_HUGEPAGE);  // Faulting small pages in takes a good share of parsing time.
#endif
    }
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch() {
        ::munmap(memory_, capacity_ + 1);
    }

    void write_at(std::size_t offset, std::span<const std::byte> bytes) {
        const std::size_t kept = in_memory(offset, bytes.size());
        std::copy_n(bytes.data(), kept, at(offset));
        if (kept < bytes.size()) {
            const std::scoped_lock lock(mutex_);  // The system would make writers of one file take turns anyway.
            if (!file_) {
                file_.emplace(scratch_file());
            }
            file_->write_at(offset + kept - capacity_, bytes.subspan(kept));
        }
    }

    /// Writes after all that was appended before, and returns where.
    std::size_t append(std::span<const std::byte> bytes) {
        const std::size_t offset = end_.fetch_add(bytes.size());
        write_at(offset, bytes);
        return offset;
    }

    /// Lets `append` start again from the beginning.
    void rewind() {
        end_ = 0;
    }

    void read_at(std::size_t offset, std::span<std::byte> bytes) const {
        const std::size_t kept = in_memory(offset, bytes.size());
        std::copy_n(at(offset), kept, bytes.data());
        if (kept < bytes.size()) {
            file_.value().read_at(offset + kept - capacity_, bytes.subspan(kept));
        }
    }

    /// The `count` values from value `first`, with no copy if they are in memory, or else in `buffer`.
    template <typename Value>
    [[nodiscard]] std::span<const Value> view(std::size_t first, std::size_t count, std::vector<Value>& buffer) const {
        if ((first + count) * sizeof(Value) <= capacity_) {
            return {static_cast<const Value*>(memory_) + first, count};
        }
        buffer.resize(count);
        read_at(first * sizeof(Value), std::as_writable_bytes(std::span(buffer)));
        return buffer;
    }

private:
    [[nodiscard]] std::byte* at(std::size_t offset) const {
        return static_cast<std::byte*>(memory_) + std::min(offset, capacity_);
    }

    [[nodiscard]] std::size_t in_memory(std::size_t offset, std::size_t count) const {
        return offset < capacity_ ? std::min(count, capacity_ - offset) : 0;
    }

    std::size_t capacity_;
    void* memory_;
    std::atomic<std::size_t> end_ = 0;
    std::mutex mutex_;
    std::optional<Descriptor> file_;
};

}  // namespace skim::io::detail
