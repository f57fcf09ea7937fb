#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "skim/core/parallel.hpp"

namespace skim::detail {

/// One cell's entry for one gene.
struct CellEntry {
    std::int32_t gene;
    float count;
    float log;
};

/// Sums for every gene, all zero between uses.
struct DenseSums {
    std::vector<std::array<double, 2>> sums;
    std::vector<std::uint64_t> used;  ///< A bit a gene.

    explicit DenseSums(Index genes) : sums(genes), used(ceil_div(genes, 64)) {}

    void add(std::int32_t gene, double count, double log) {
        sums[gene][0] += count;
        sums[gene][1] += log;
        used[gene / 64] |= std::uint64_t{1} << gene % 64;
    }
};

/// The sparse sums of one group. Cells wait until they are enough to pay for merging them in.
class GenePool {
public:
    struct Entry {
        double count;
        float log;
        std::int32_t gene;
    };

    /// Complete once the last cells are added. The genes ascend.
    [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

    /// Adds some cells, each given by its entries.
    void add(std::span<const std::span<const CellEntry>> cells, bool are_last, DenseSums& dense) {
        std::size_t size = waiting_.size();
        for (const std::span<const CellEntry> cell : cells) {
            size += cell.size();
        }
        if (!are_last && size < entries_.size() + dense.used.size()) {
            for (const std::span<const CellEntry> cell : cells) {
                waiting_.insert(waiting_.end(), cell.begin(), cell.end());
            }
            return;
        }
        for (const Entry& entry : entries_) {
            dense.add(entry.gene, entry.count, entry.log);
        }
        scatter(std::exchange(waiting_, {}), dense);
        for (const std::span<const CellEntry> cell : cells) {
            scatter(cell, dense);
        }
        collect(dense);
    }

private:
    static void scatter(std::span<const CellEntry> entries, DenseSums& dense) {
        for (const CellEntry& entry : entries) {
            dense.add(entry.gene, entry.count, entry.log);
        }
    }

    void collect(DenseSums& dense) {
        std::size_t size = 0;
        for (const std::uint64_t word : dense.used) {
            size += std::popcount(word);
        }
        entries_.clear();
        entries_.reserve(size);
        for (std::size_t word = 0; word < dense.used.size(); ++word) {
            for (std::uint64_t bits = std::exchange(dense.used[word], 0); bits != 0; bits &= bits - 1) {
                const auto gene = static_cast<std::int32_t>(64 * word + std::countr_zero(bits));
                const auto [count, log] = std::exchange(dense.sums[gene], {});
                entries_.push_back({count, static_cast<float>(log), gene});
            }
        }
    }

    std::vector<Entry> entries_;
    std::vector<CellEntry> waiting_;
};

}  // namespace skim::detail
