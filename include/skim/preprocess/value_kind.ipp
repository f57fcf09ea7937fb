#include "skim/preprocess/value_kind.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <numbers>
#include <vector>

#include "skim/preprocess/moments.hpp"

namespace skim::detail {

/// A cell's values that are not 0, of which there are some.
struct SampledCell {
    Index row;
    std::vector<float> values;
};

/// Takes more cells while they hold few values.
[[nodiscard]] inline std::vector<SampledCell> sampled_cells(const Counts& counts) {
    constexpr Index stretches = 16;
    constexpr Index enough = 8000;
    std::vector<SampledCell> cells;
    SparseBuffer buffer;
    const Index gap = (counts.rows() + stretches - 1) / stretches;
    for (Index done = 0, seen = 0; done < gap && seen < enough; done = 2 * done + 8) {
        for (Index start = 0; start + done < counts.rows(); start += gap) {
            Index row = start + done;
            const Index count = std::min({done + 8, gap - done, counts.rows() - row});
            each_cell(counts, row, count, buffer, [&](auto /*genes*/, auto values) {
                SampledCell cell{row++, {values.begin(), values.end()}};
                std::erase(cell.values, 0.0F);
                seen += std::ssize(cell.values);
                if (!cell.values.empty()) {
                    cells.push_back(std::move(cell));
                }
            });
        }
    }
    return cells;
}

/// Whether cells with fractions hold logarithms.
[[nodiscard]] inline bool are_logs(std::span<const SampledCell> cells) {
    std::vector<double> genes;  // All four as logarithms.
    std::vector<double> sums;
    std::vector<double> means;
    std::vector<double> implied;  // The total that the cell would have had, were these logarithms.
    double log_steps = 0;
    double linear_steps = 0;
    for (const SampledCell& cell : cells) {
        const double least = std::ranges::min(cell.values);
        double next = std::numeric_limits<double>::max();
        double sum = 0;
        double total = 0;
        for (const double value : cell.values) {
            if (value > largest_log) {
                return false;
            }
            next = value > least ? std::min(next, value) : next;
            sum += value;
            total += std::expm1(value);
        }
        // A cell's two least values are mostly what became of counts of 1 and 2.
        const auto two = [&](double scale) { return std::log1p(2 * std::expm1(least * scale)) / scale; };
        const auto is_next = [&](double value) { return std::abs(next - value) < 0.03 * (2 * least - two(1)); };
        const bool in_base_e = least != 1 && is_next(two(1));  // 1 and 1.5 would pass, as shared reads leave them.
        log_steps += in_base_e || is_next(two(std::numbers::ln2)) || is_next(two(std::numbers::ln10)) ? 1 : 0;
        linear_steps += is_next(2 * least) ? 1 : 0;
        genes.push_back(std::log(static_cast<double>(cell.values.size())));
        sums.push_back(std::log(sum));
        means.push_back(sums.back() - genes.back());
        implied.push_back(std::log(total));
    }
    const auto size = static_cast<double>(cells.size());
    if (2 * spread_of(implied) < spread_of(sums) || 3 * log_steps > 2 * size) {
        return true;
    }
    // Counts rise with the number of genes that a cell has, here by two standard errors, and normalised values fall.
    const bool rise = covariance_of(genes, means) * std::sqrt(size) > 2 * spread_of(genes) * spread_of(means) + 1e-9;
    constexpr double widest = 2;  // Totals that typically differ sevenfold from the usual are no real cells'.
    return 4 * linear_steps < size && !rise && spread_of(implied) < widest;
}

/// Whether a cell is counts, with so many above its least that it is no chance among logarithms, as of base 2.
[[nodiscard]] inline bool shows_counts(std::span<const float> values, Index enough = 16) {
    if (!are_counts(values.first(std::min<std::size_t>(values.size(), 8))) || !are_counts(values)) {
        return false;
    }
    float least = largest_log;
    for (const float value : values) {
        least = value > 0 ? std::min(least, value) : least;
    }
    return std::ranges::count_if(values, [&](float value) { return value > least; }) >= enough;
}

struct Judgement {
    ValueKind kind = ValueKind::counts;
    Index counts_row = 0;  ///< A row of each kind, if there is one.
    Index logs_row = 0;
};

[[nodiscard]] inline Judgement judgement_of(const Counts& counts) {
    std::vector<SampledCell> cells = sampled_cells(counts);
    const auto whole = std::stable_partition(cells.begin(), cells.end(),
                                             [](const SampledCell& cell) { return !are_counts(cell.values); });
    if (whole == cells.begin()) {
        return {ValueKind::counts, cells.empty() ? 0 : cells[0].row};
    }
    const auto least = [](const SampledCell& cell) { return std::ranges::min(cell.values); };
    if (std::any_of(cells.begin(), whole, [&](const SampledCell& cell) { return least(cell) < 0; })) {
        return {ValueKind::negative};
    }
    if (!are_logs({cells.begin(), whole})) {
        return {ValueKind::linear};
    }
    const bool base_2 = std::any_of(cells.begin(), whole, [&](const SampledCell& cell) { return least(cell) == 1; });
    const auto other = std::find_if(whole, cells.end(), [&](const SampledCell& cell) {
        return base_2 ? shows_counts(cell.values) : shows_counts(cell.values, 1);
    });
    return other == cells.end() ? Judgement{ValueKind::logs, 0, cells[0].row}
                                : Judgement{ValueKind::mixed, other->row, cells[0].row};
}

[[nodiscard]] inline bool are_within(std::span<const float> values, float most) {
    std::int32_t all = -1;
    for (const float value : values) {
        all &= (value >= 0 ? -1 : 0) & (value <= most ? -1 : 0);
    }
    return all != 0;
}

inline constexpr const char* say_which = "; or say what all hold with `normalised=true` or `normalised=false`";

[[noreturn]] inline void refuse_mixture(Index counts_row, Index logs_row) {
    throw Refusal("row ", counts_row, " holds counts, but row ", logs_row, " logarithms (counted from 0); ",
                  "merge the studies from values of one kind", say_which);
}

/// Throws unless every cell of a block, which starts at row `first`, is of the kind that was found.
inline void hold_to(const Judgement& found, const SparseBlock& block, Index first) {
    const bool logs = found.kind == ValueKind::logs;
    const auto fit = [&](std::span<const float> values) {
        return found.kind == ValueKind::counts
                   ? are_counts(values)
                   : are_within(values, logs ? largest_log : std::numeric_limits<float>::max());
    };
    for (Index row = 0; logs && row < block.rows(); ++row) {
        if (shows_counts(block.values.subspan(block.offsets[row], block.offsets[row + 1] - block.offsets[row]))) {
            refuse_mixture(first + row, found.logs_row);
        }
    }
    if (fit(block.values)) {
        return;
    }
    Index at = 0;
    while (fit(block.values.subspan(at, 1))) {
        ++at;
    }
    const Index row = first + (std::ranges::upper_bound(block.offsets, at) - block.offsets.begin() - 1);
    throw Refusal("row ", row, ", column ", block.genes[at], " (counted from 0) holds ", block.values[at],
                  block.values[at] < 0
                      ? ", which is neither a count nor its logarithm"
                      : message(", another kind of value than the ", logs ? "logarithms" : "counts", " of row ",
                                logs ? found.logs_row : found.counts_row, "; mend it", say_which));
}

SKIM_API ValueKind kind_of(const Counts& counts) {
    return judgement_of(counts).kind;
}

SKIM_API Counts settle_values(const Counts& counts, std::optional<bool>& normalised) {
    Judgement found = judgement_of(counts);
    if (found.kind == ValueKind::negative) {
        throw Refusal("the matrix has negative values, so it is scaled or an embedding; give counts or their ",
                      "logarithms, or use it as it is with `embedding=X`");
    }
    if (normalised) {
        found.kind = ValueKind::linear;
    } else if (found.kind == ValueKind::linear) {
        throw Refusal(
            "the matrix has large fractions, or others that are no logarithms of counts; give ",
            "`normalised=false` to normalise it and take logarithms, or `normalised=true` to use it as it is");
    } else if (found.kind == ValueKind::mixed) {
        refuse_mixture(found.counts_row, found.logs_row);
    } else {
        normalised = found.kind == ValueKind::logs;
    }
    return {counts.rows(), counts.cols(), [counts, found](Index first, Index count, SparseBuffer& buffer) {
                const SparseBlock block = counts.read(first, count, buffer);
                hold_to(found, block, first);
                return block;
            }};
}

}  // namespace skim::detail
