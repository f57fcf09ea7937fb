#pragma once

// Stage 2 of SKIM: leave out the cells whose loss fell least.

#include <cstdint>
#include <span>
#include <vector>

#include "skim/core/api.hpp"
#include "skim/core/option_table.hpp"
#include "skim/core/task.hpp"
#include "skim/scaling/pass.hpp"

namespace skim {

/// Options for `quantile_filter()`.
struct FilterOptions {
    /// The share of cells to leave out, or 0 for none. The paper finds 0.005 and 0.01 equally good, and harm above
    /// 0.02.
    double ratio = 0.005;
    /// Whether `sketch()` then applies `spare_rare_types()`. False gives the paper's plain filter.
    bool guard = true;

    [[nodiscard]] OptionTable table() {
        return {{"filter_ratio", &ratio, {0, 1}, "Share of cells left out, those whose loss fell least"},
                {.name = "filter_guard",
                 .field = &guard,
                 .range = {},
                 .help = "Spare rare types, which the paper's filter does not",
                 .opposite = "plain_filter",
                 .opposite_help = "Filter as the paper does, without sparing rare types"}};
    }

    void check() const { check_ranges(*this); }
};

namespace detail {
[[nodiscard]] SKIM_API std::vector<float> decrements_pass(const Part& part);
}

/// Each cell's *decrement*: the first loss of its feedback minus the last.
[[nodiscard]] SKIM_API std::vector<float> decrements(const Cells& feedback, const Execution& execution = {});

/// Flags, with a 1, the cells whose decrement is below the `ratio` quantile of all decrements.
///
/// The decrement grows with the distance from the mean, so these are the most central cells, not outliers.
///
/// @throws std::invalid_argument if a decrement is not finite or an argument is out of range.
[[nodiscard]] SKIM_API std::vector<std::uint8_t> quantile_filter(std::span<const float> decrement,
                                                                 const FilterOptions& options = {},
                                                                 const Execution& execution = {});

/// Those of the ascending `rows` that a filter did not flag.
[[nodiscard]] SKIM_API std::vector<Index> kept_rows(std::span<const std::uint8_t> filtered,
                                                    std::span<const Index> rows);

/// Takes back flags, largest decrement first, until at least `budget` of the ascending `rows` are kept.
SKIM_API void restore_filtered(std::span<std::uint8_t> filtered, std::span<const float> decrement,
                               std::span<const Index> rows, Index budget);

/// The rows of a task that the filter kept. If they are fewer than its budget, `restore_filtered()` makes them enough.
[[nodiscard]] SKIM_API std::vector<Index> enough_kept_rows(std::span<std::uint8_t> filtered,
                                                           std::span<const float> decrement, const Task& task);

}  // namespace skim

#if !defined(SKIM_COMPILED)
#include "skim/methods/skim/filter.ipp"
#endif
