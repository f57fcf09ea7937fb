#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "skim/io/array/names.hpp"
#include "skim/io/system/file_error.hpp"

namespace skim::io::detail {

/// Finds names in a list, at 6 bytes a name. The list must outlive it, and have fewer than 2^31 names.
class NameIndex {
public:
    explicit NameIndex(const Names& names)
        : names_(&names),
          slots_(static_cast<std::size_t>(names.size() + names.size() / 2 + 1)),
          row_mask_(std::bit_ceil(static_cast<std::uint32_t>(names.size()) + 1) - 1) {
        each_hashed(names, [&](Index row, std::uint64_t hash) {
            std::uint32_t& slot = slots_[probe(names[row], hash)];
            if (slot == 0) {
                slot = tag(hash) | static_cast<std::uint32_t>(row + 1);
            } else if (repeat_ < 0) {
                repeat_ = row;
            }
        });
    }

    /// The first row that has `name`, or -1.
    [[nodiscard]] Index find(std::string_view name) const { return row_in(slots_[probe(name, hash_of(name))]); }

    /// The same for many names, and faster.
    [[nodiscard]] std::vector<Index> find_all(const Names& wanted) const {
        std::vector<Index> rows(static_cast<std::size_t>(wanted.size()));
        each_hashed(wanted, [&](Index at, std::uint64_t hash) { rows[at] = row_in(slots_[probe(wanted[at], hash)]); });
        return rows;
    }

    [[nodiscard]] bool is_distinct() const { return repeat_ < 0; }

    /// Throws if a name occurs twice.
    void require_distinct(std::string_view file) const {
        if (repeat_ >= 0) {
            const std::string_view name = (*names_)[repeat_];
            throw FileError(file, "the name ", excerpt(name), " is repeated (entries ", find(name) + 1, " and ",
                            repeat_ + 1, "), so cells cannot be matched by name");
        }
    }

private:
    [[nodiscard]] static std::uint64_t hash_of(std::string_view name) { return std::hash<std::string_view>()(name); }

    [[nodiscard]] std::size_t home(std::uint64_t hash) const { return (hash >> 32U) * slots_.size() >> 32U; }
    /// The bits of a slot that its row leaves free hold part of the hash, which spares most comparisons of text.
    [[nodiscard]] std::uint32_t tag(std::uint64_t hash) const { return static_cast<std::uint32_t>(hash) & ~row_mask_; }
    [[nodiscard]] Index row_in(std::uint32_t slot) const { return Index{slot & row_mask_} - 1; }

    /// The slot that holds `name`, or else the empty one where it belongs.
    [[nodiscard]] std::size_t probe(std::string_view name, std::uint64_t hash) const {
        std::size_t at = home(hash);
        while (slots_[at] != 0 && ((slots_[at] & ~row_mask_) != tag(hash) || (*names_)[row_in(slots_[at])] != name)) {
            at = at + 1 == slots_.size() ? 0 : at + 1;
        }
        return at;
    }

    /// Hashes a batch ahead of its visits, so that the cache misses overlap.
    template <typename Visit>
    void each_hashed(const Names& names, const Visit& visit) const {
        std::array<std::uint64_t, 32> hashes{};
        for (Index first = 0; first < names.size(); first += std::ssize(hashes)) {
            const Index count = std::min<Index>(std::ssize(hashes), names.size() - first);
            for (Index at = 0; at < count; ++at) {
                hashes[at] = hash_of(names[first + at]);
                __builtin_prefetch(&slots_[home(hashes[at])]);
            }
            for (Index at = 0; at < count; ++at) {
                visit(first + at, hashes[at]);
            }
        }
    }

    const Names* names_;
    std::vector<std::uint32_t> slots_;
    std::uint32_t row_mask_;
    Index repeat_ = -1;
};

}  // namespace skim::io::detail
