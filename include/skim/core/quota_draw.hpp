#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "skim/core/parallel.hpp"
#include "skim/core/random.hpp"

namespace skim::detail {

/// A uniform draw of so many cells from each cluster.
///
/// Taking each cell in turn with the chance wanted / unseen draws every subset of a cluster equally often. How many
/// are unseen follows from counts, so threads can rule out most cells, and only the others are decided in turn.
class QuotaDraw {
public:
    /// @param clusters Each cell's, from 0 to `count - 1`. They must outlive this.
    QuotaDraw(std::span<const std::int32_t> clusters, Index count, const Execution& execution)
        : clusters_(clusters),
          execution_(execution.silent()),
          chunk_rows_(std::max(scan_rows, 8 * count)),
          unseen_(ceil_div(std::ssize(clusters), chunk_rows_) + 1, std::vector<Index>(count)) {
        parallel_for(std::ssize(clusters), chunk_rows_, execution_, "", [&](const Chunk& chunk) {
            Index* const counts = unseen_[chunk.first / chunk_rows_].data();
            for (const std::int32_t cluster : clusters.subspan(chunk.first, chunk.count)) {
                ++counts[cluster];
            }
        });
        for (Index chunk = std::ssize(unseen_) - 2; chunk >= 0; --chunk) {
            std::ranges::transform(unseen_[chunk], unseen_[chunk + 1], unseen_[chunk].begin(), std::plus<>());
        }
    }

    [[nodiscard]] const std::vector<Index>& sizes() const { return unseen_.front(); }

    /// A pick's weight is its cluster's size over its quota.
    /// @param rows Each cell's, ascending.
    [[nodiscard]] Selection draw(std::span<const Index> rows, std::span<const Index> quotas,
                                 const Random& random) const {
        using Lot = std::pair<Index, Index>;  // A position, and its number below the unseen.
        const auto may_win = [&](const Chunk& chunk, std::vector<Lot>& lots) {
            std::vector<Index> unseen = unseen_[chunk.first / chunk_rows_];
            for (Index at = chunk.first, end = at + chunk.count; at < end; ++at) {
                const std::int32_t cluster = clusters_[at];
                if (const Index number = random.below(rows[at], unseen[cluster]--); number < quotas[cluster]) {
                    lots.emplace_back(at, number);
                }
            }
        };
        std::vector<Index> wanted(quotas.begin(), quotas.end());
        Selection picks;
        for (const auto& [at, number] : parallel_list<Lot>(std::ssize(rows), chunk_rows_, execution_, may_win)) {
            if (const std::int32_t cluster = clusters_[at]; number < wanted[cluster]) {
                --wanted[cluster];
                picks.indices.push_back(rows[at]);
                picks.weights.push_back(static_cast<double>(sizes()[cluster]) / static_cast<double>(quotas[cluster]));
            }
        }
        return picks;
    }

private:
    std::span<const std::int32_t> clusters_;
    Execution execution_;
    Index chunk_rows_;
    std::vector<std::vector<Index>> unseen_;  ///< For each chunk, each cluster's cells in it and after it.
};

}  // namespace skim::detail
