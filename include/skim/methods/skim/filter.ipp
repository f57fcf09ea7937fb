#include "skim/methods/skim/filter.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <limits>
#include <span>
#include <stdexcept>
#include <vector>

#include "skim/core/cells.hpp"
#include "skim/core/checks.hpp"
#include "skim/core/parallel.hpp"
#include "skim/core/smallest.hpp"

namespace skim {

namespace detail {

SKIM_API std::vector<float> decrements_pass(const Part& part) {
    const Cells& feedback = part.cells.cells;
    const Execution& execution = part.execution;
    std::vector<float> result(feedback.rows());
    PerThread<BlockBuffer> buffers(execution);
    parallel_for(feedback.rows(), tile_rows, execution, "filtering", [&](const Chunk& tile) {
        const Block losses = feedback.read(tile.first, tile.count, buffers.of(tile));
        const Index last = (losses.cols - 1) * losses.col_stride;
        const auto subtract = [&](const auto* values) {
            for (Index row = 0; row < tile.count; ++row, values += losses.row_stride) {
                result[tile.first + row] = static_cast<float>(static_cast<double>(values[0]) - values[last]);
            }
        };
        std::visit(subtract, losses.data);
    });
    return result;
}

}  // namespace detail

SKIM_API std::vector<float> decrements(const Cells& feedback, const Execution& execution) {
    detail::check_range("the number of losses for each cell", feedback.cols(), 1, Index{10'000});
    return detail::run_pass(detail::decrements_pass, {{feedback, {}}, execution});
}

SKIM_API std::vector<std::uint8_t> quantile_filter(std::span<const float> decrement, const FilterOptions& options,
                                                   const Execution& execution) {
    options.check();
    const Index cells = std::ssize(decrement);
    const auto is_bad = [](float value) { return !(std::abs(value) <= std::numeric_limits<float>::max()); };
    if (std::ranges::count_if(decrement, is_bad) > 0) {  // Unlike a search, a count vectorises.
        const auto bad = std::ranges::find_if(decrement, is_bad);
        throw std::invalid_argument(detail::message("the decrement of row ", bad - decrement.begin(),
                                                    " is not finite; if training diverged, lower the learning rate"));
    }

    // To be below an interpolated quantile is to be below the next value up.
    const auto rank = static_cast<Index>(std::ceil(options.ratio * static_cast<double>(cells - 1)));
    const auto key = [&](Index row) { return decrement[row]; };
    const std::vector<Index> lowest = detail::smallest(cells, rank + 1, key, execution);
    std::vector<std::uint8_t> filtered(cells);
    const auto next_up = std::ranges::max_element(lowest, {}, key);
    for (const Index row : lowest) {
        filtered[row] = decrement[row] < decrement[*next_up] ? 1 : 0;
    }
    return filtered;
}

SKIM_API std::vector<Index> kept_rows(std::span<const std::uint8_t> filtered, std::span<const Index> rows) {
    detail::check_rows(rows, std::ssize(filtered));
    std::vector<Index> kept(rows.size());
    kept.erase(std::ranges::copy_if(rows, kept.begin(), [&](Index row) { return filtered[row] == 0; }).out, kept.end());
    return kept;
}

SKIM_API void restore_filtered(std::span<std::uint8_t> filtered, std::span<const float> decrement,
                               std::span<const Index> rows, Index budget) {
    detail::check_rows(rows, std::min(std::ssize(filtered), std::ssize(decrement)));
    detail::check_range("the budget", budget, 0, std::ssize(rows));
    std::vector<Index> out;
    std::ranges::copy_if(rows, std::back_inserter(out), [&](Index row) { return filtered[row] != 0; });
    const Index missing = budget - (std::ssize(rows) - std::ssize(out));
    for (const Index back : detail::smallest(std::ssize(out), missing, [&](Index at) { return -decrement[out[at]]; })) {
        filtered[out[back]] = 0;
    }
}

SKIM_API std::vector<Index> enough_kept_rows(std::span<std::uint8_t> filtered, std::span<const float> decrement,
                                             const Task& task) {
    std::vector<Index> kept = kept_rows(filtered, task.rows);
    if (std::ssize(kept) < task.budget) {
        restore_filtered(filtered, decrement, task.rows, task.budget);
        kept = kept_rows(filtered, task.rows);
    }
    return kept;
}

}  // namespace skim
