#pragma once

// Turns entries, from memory or from a file, into rows that keep the promises of `SparseBlock`.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "skim/core/cells.hpp"
#include "skim/core/counts.hpp"

namespace skim::detail {

/// The place of the first value that is not finite, or `values.size()`.
template <typename Scalar>
[[nodiscard]] std::size_t first_not_finite(std::span<const Scalar> values) {
    // Testing the exponents as 32-bit integers, with no early exit, lets the compiler use vectors.
    using Bits = std::conditional_t<sizeof(Scalar) == 4, std::uint32_t, std::uint64_t>;
    constexpr std::uint32_t exponent = sizeof(Scalar) == 4 ? 0x7F800000U : 0x7FF00000U;
    std::uint32_t carries = 0;
    for (const Scalar value : values) {
        const auto high = static_cast<std::uint32_t>(std::bit_cast<Bits>(value) >> (8 * sizeof(Scalar) - 32));
        carries |= (high & exponent) + (0x80000000U - exponent);
    }
    if (carries < 0x80000000U) {
        return values.size();
    }
    return std::find_if(values.begin(), values.end(), [](Scalar value) { return !std::isfinite(value); }) -
           values.begin();
}

/// Whether `genes` are all from 0 to `cols - 1`. Like the next, it has no early exit, so that it uses vectors.
[[nodiscard]] inline bool in_range(std::span<const std::int32_t> genes, Index cols) {
    const auto last = static_cast<std::uint32_t>(cols - 1);
    std::uint32_t signs = 0;
    for (const std::int32_t gene : genes) {
        signs |= static_cast<std::uint32_t>(gene) | (last - static_cast<std::uint32_t>(gene));
    }
    return signs < 0x80000000U;
}

template <typename Order>
[[nodiscard]] bool is_ordered(std::span<const std::int32_t> genes, Order before) {
    std::int32_t all = -1;
    for (std::size_t at = 1; at < genes.size(); ++at) {
        all &= before(genes[at - 1], genes[at]) ? -1 : 0;
    }
    return all != 0;
}

/// Adds up the entries that a cell has for one gene, as SciPy and R do.
inline void merge_repeats(SparseBuffer& rows, Index cols) {
    thread_local std::vector<Index> places;  // Where each gene was last put. A stale one fails the test below.
    places.resize(std::max(places.size(), static_cast<std::size_t>(cols)));
    Index size = 0;
    Index at = 0;
    for (std::size_t row = 1; row < rows.offsets.size(); ++row) {
        const Index start = size;
        for (const Index end = rows.offsets[row]; at < end; ++at) {
            const std::int32_t gene = rows.genes[at];
            if (Index& place = places[gene]; place >= start && place < size && rows.genes[place] == gene) {
                rows.values[place] += rows.values[at];
            } else {
                place = size++;
                rows.genes[place] = gene;
                rows.values[place] = rows.values[at];
            }
        }
        rows.offsets[row] = size;
    }
    rows.genes.resize(size);
    rows.values.resize(size);
}

/// The row of the entry `at`.
[[nodiscard]] inline Index row_of_entry(std::span<const Index> offsets, Index at) {
    return std::upper_bound(offsets.begin(), offsets.end(), at) - offsets.begin() - 1;
}

inline void sort_genes(SparseBuffer& rows) {
    std::vector<std::pair<std::int32_t, float>> entries;
    for (std::size_t row = 1; row < rows.offsets.size(); ++row) {
        entries.clear();
        for (Index at = rows.offsets[row - 1]; at < rows.offsets[row]; ++at) {
            entries.emplace_back(rows.genes[at], rows.values[at]);
        }
        std::ranges::sort(entries);
        for (Index at = rows.offsets[row - 1]; const auto& [gene, value] : entries) {
            rows.genes[at] = gene;
            rows.values[at++] = value;
        }
    }
}

enum class GeneOrder { as_given, ascending };

/// What cannot be mended in a row: a value that is not finite, or else an index out of range.
struct SparseFault {
    Index row = 0;
    std::optional<Index> gene = {};  ///< That of the value.
    float value = 0;
};

/// Sums the repeats in `rows`, and returns their first fault, if any.
[[nodiscard]] inline std::optional<SparseFault> mend_rows(SparseBuffer& rows, Index cols, GeneOrder order) {
    bool all_ordered = true;
    for (std::size_t row = 0; row + 1 < rows.offsets.size(); ++row) {
        const auto genes = std::span(rows.genes).subspan(rows.offsets[row], rows.offsets[row + 1] - rows.offsets[row]);
        if (genes.empty()) {
            continue;
        }
        // Cell Ranger 3 lists genes backwards. Either order proves them distinct, and leaves only the ends to check.
        const bool backwards = order == GeneOrder::as_given && genes.front() > genes.back();
        const bool ordered = backwards ? is_ordered(genes, std::greater()) : is_ordered(genes, std::less());
        all_ordered = all_ordered && ordered;
        if (!(ordered ? in_range(std::array{genes.front(), genes.back()}, cols) : in_range(genes, cols))) {
            return SparseFault{static_cast<Index>(row)};
        }
    }
    if (!all_ordered) {
        merge_repeats(rows, cols);
        if (order == GeneOrder::ascending) {
            sort_genes(rows);
        }
    }
    if (const auto at = static_cast<Index>(first_not_finite<float>(rows.values)); at < std::ssize(rows.values)) {
        return SparseFault{row_of_entry(rows.offsets, at), rows.genes[at], rows.values[at]};
    }
    return std::nullopt;
}

/// Sets `offsets` to those of `count` rows from row `first`, counted from 0.
template <typename Offsets>
void slice_offsets(const Offsets& all, Index first, Index count, std::vector<Index>& offsets) {
    offsets.resize(static_cast<std::size_t>(count + 1));
    for (Index row = 0; row <= count; ++row) {
        offsets[row] = static_cast<Index>(all[first + row] - all[first]);
    }
}

/// Appends the non-zero values of dense rows to `rows`, whose offsets say how much of its other arrays is in use.
template <typename Scalar>
void append_nonzero(const Scalar* values, const Block& block, SparseBuffer& rows) {
    for (Index row = 0; row < block.rows; ++row) {
        auto size = static_cast<std::size_t>(rows.offsets.back());
        rows.genes.resize(std::max(rows.genes.size(), size + static_cast<std::size_t>(block.cols)));
        rows.values.resize(rows.genes.size());
        for (Index col = 0; col < block.cols; ++col) {
            const auto value = static_cast<float>(values[row * block.row_stride + col * block.col_stride]);
            rows.genes[size] = static_cast<std::int32_t>(col);
            rows.values[size] = value;
            size += value != 0 ? 1 : 0;
        }
        rows.offsets.push_back(static_cast<Index>(size));
    }
}

inline void append_nonzero(const Block& block, SparseBuffer& rows) {
    std::visit([&](const auto* values) { append_nonzero(values, block, rows); }, block.data);
}

/// Gives `rows` as many entries as its offsets say.
inline void fit_entries(SparseBuffer& rows) {
    rows.genes.resize(static_cast<std::size_t>(rows.offsets.back()));
    rows.values.resize(rows.genes.size());
}

}  // namespace skim::detail
