#pragma once

// Tells counts from values that were normalised or scaled, so that none is normalised twice.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <iterator>
#include <limits>
#include <span>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "skim/core/counts.hpp"
#include "skim/preprocess/pca_options.hpp"

namespace skim::detail {

enum class ValueKind {
    counts,    ///< Whole numbers from 0.
    logs,      ///< Small fractions from 0.
    linear,    ///< Fractions too large for logarithms: estimated counts, or counts per million.
    negative,  ///< Scaled, or an embedding.
};

/// No logarithm of a count is larger, not even log2 of counts per million.
inline constexpr float largest_log = 30;

/// Whether all `values` are what `kind` says. It has no early exit, so that it uses vectors.
[[nodiscard]] inline bool are_all(std::span<const float> values, ValueKind kind) {
    constexpr float whole_from = 8388608;  // Adding 2^23 rounds a smaller float to a whole number.
    std::int32_t all = -1;
    if (kind == ValueKind::counts) {
        for (const float value : values) {
            all &= (value >= 0 ? -1 : 0) &
                   ((value + whole_from - whole_from == value ? -1 : 0) | (value >= whole_from ? -1 : 0));
        }
    } else if (kind != ValueKind::negative) {
        const float most = kind == ValueKind::logs ? largest_log : std::numeric_limits<float>::max();
        for (const float value : values) {
            all &= (value >= 0 ? -1 : 0) & (value <= most ? -1 : 0);
        }
    }
    return all != 0;
}

/// Judges by stretches of cells spread evenly through the matrix, and by more of them while those are empty.
[[nodiscard]] inline ValueKind kind_of(const Counts& counts) {
    constexpr Index stretches = 16;
    constexpr Index enough = 2000;
    std::vector<float> sample;
    SparseBuffer buffer;
    const Index gap = (counts.rows() + stretches - 1) / stretches;
    for (Index done = 0; done < gap && (done < 8 || std::ssize(sample) < enough); done = 2 * done + 8) {
        for (Index start = 0; start + done < counts.rows(); start += gap) {
            const Index count = std::min({done + 8, gap - done, counts.rows() - start - done});
            const SparseBlock block = counts.read(start + done, count, buffer);
            std::copy_if(block.values.begin(), block.values.end(), std::back_inserter(sample),
                         [](float value) { return value != 0; });
        }
    }
    for (const ValueKind kind : {ValueKind::counts, ValueKind::logs, ValueKind::linear}) {
        if (are_all(sample, kind)) {
            return kind;
        }
    }
    return ValueKind::negative;
}

/// Throws an error about the value in a row and column of a matrix.
using ValueFault = std::function<void(Index row, Index col, float value)>;

/// `counts`, which calls `fault` on reading a value of another kind, as a careless merge of studies leaves.
[[nodiscard]] inline Counts held_to(const Counts& counts, ValueKind kind, const ValueFault& fault) {
    return {counts.rows(), counts.cols(), [=](Index first, Index count, SparseBuffer& buffer) {
                const SparseBlock block = counts.read(first, count, buffer);
                if (!are_all(block.values, kind)) {
                    Index at = 0;
                    while (are_all(block.values.subspan(at, 1), kind)) {
                        ++at;
                    }
                    const Index row = std::ranges::upper_bound(block.offsets, at) - block.offsets.begin() - 1;
                    fault(first + row, block.genes[at], block.values[at]);
                }
                return block;
            }};
}

/// Sets `normalisation.done` from the values, unless the caller did, and then holds the counts to it.
/// @throws std::invalid_argument if they are neither counts nor logarithms.
[[nodiscard]] inline Counts judge_values(const Counts& counts, Normalisation& normalisation) {
    if (normalisation.done) {
        return counts;
    }
    constexpr std::string_view advice = "; say whether to normalise them with Normalisation::done";
    const ValueKind kind = kind_of(counts);
    if (kind != ValueKind::counts && kind != ValueKind::logs) {
        throw std::invalid_argument(message("the matrix has ",
                                            kind == ValueKind::linear ? "large fractions" : "negative values",
                                            ", so it holds neither counts nor their logarithms", advice));
    }
    normalisation.done = kind == ValueKind::logs;
    return held_to(counts, kind, [=](Index row, Index col, float value) {
        throw std::invalid_argument(message("cell ", row, ", gene ", col, " (counted from 0) holds ", value,
                                            ", unlike the ", kind == ValueKind::logs ? "logarithms" : "counts",
                                            " in other cells", advice));
    });
}

}  // namespace skim::detail
