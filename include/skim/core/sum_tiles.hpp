#pragma once

#include <map>
#include <mutex>
#include <string_view>
#include <utility>

#include "skim/core/parallel.hpp"

namespace skim::detail {

/// Sums over cells are taken in tiles of this many.
inline constexpr Index sum_cells = 1024;

/// Adds what `work` returns for each tile of `rows` to `total`, in the order of the tiles whatever the threads.
template <typename Sum>
[[nodiscard]] Sum sum_tiles(Index rows, Sum total, const Execution& execution, std::string_view stage,
                            std::type_identity_t<FunctionRef<Sum(const Chunk&)>> work) {
    std::mutex mutex;
    std::map<Index, Sum> waiting;
    Index next = 0;
    parallel_for(rows, sum_cells, execution, stage, [&](const Chunk& tile) {
        Sum part = work(tile);
        const std::scoped_lock lock(mutex);
        waiting.emplace(tile.first, std::move(part));
        for (; !waiting.empty() && waiting.begin()->first == next; next += sum_cells) {
            total += waiting.begin()->second;
            waiting.erase(waiting.begin());
        }
    });
    return total;
}

/// The variance of `count` values, from their sum and the sum of their squares. What is only rounding gives 0.
[[nodiscard]] inline double variance_of(double sum, double squares, Index count) {
    const double deviations = squares - sum * sum / static_cast<double>(count);
    return count > 1 && deviations > 1e-12 * squares ? deviations / static_cast<double>(count - 1) : 0;
}

}  // namespace skim::detail
