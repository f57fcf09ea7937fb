#pragma once

// Tells counts from values that were normalised or scaled, so that none is normalised twice.

#include <cstdint>
#include <optional>
#include <span>

#include "skim/core/api.hpp"
#include "skim/core/counts.hpp"
#include "skim/preprocess/pca_options.hpp"
#include "skim/preprocess/refusal.hpp"

namespace skim::detail {

/// From the most useful to the least.
enum class ValueKind {
    counts,    ///< Whole numbers from 0.
    logs,      ///< Logarithms of counts, normalised or not.
    linear,    ///< Other fractions from 0: estimated counts, or counts per million.
    mixed,     ///< Counts in some cells and logarithms in others, as a careless merge of studies leaves.
    negative,  ///< Scaled, or an embedding.
};

/// No logarithm of a count is larger, not even log2 of counts per million.
inline constexpr float largest_log = 30;

/// Whether all `values` are whole numbers from 0. It has no early exit, so that it uses vectors.
[[nodiscard]] inline bool are_counts(std::span<const float> values) {
    constexpr float whole_from = 8388608;  // Adding 2^23 rounds a smaller float to a whole number.
    std::int32_t all = -1;
    for (const float value : values) {
        all &= (value >= 0 ? -1 : 0) &
               ((value + whole_from - whole_from == value ? -1 : 0) | (value >= whole_from ? -1 : 0));
    }
    return all != 0;
}

/// Judges by stretches of cells spread evenly through the matrix.
[[nodiscard]] SKIM_API ValueKind kind_of(const Counts& counts);

/// Sets `normalised` from the values unless the user did, and returns the counts held to it: reading a negative value,
/// or a cell of another kind than was found, throws a `Refusal`.
/// @throws Refusal if they are negative, or unless `normalised` is set, neither counts nor logarithms.
[[nodiscard]] SKIM_API Counts settle_values(const Counts& counts, std::optional<bool>& normalised);

/// `settle_values()`, unless the caller has done that or says what they are.
[[nodiscard]] inline Counts judge_values(const Counts& counts, Normalisation& normalisation) {
    return normalisation.done ? counts : settle_values(counts, normalisation.done);
}

}  // namespace skim::detail

#if !defined(SKIM_COMPILED)
#include "skim/preprocess/value_kind.ipp"
#endif
