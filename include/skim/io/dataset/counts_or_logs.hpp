#pragma once

// Holds a file's matrix to the kind of values that it seems to have, so that none is normalised twice.

#include <algorithm>
#include <cmath>
#include <string>

#include "skim/io/array/sparse_views.hpp"
#include "skim/io/dataset/dataset.hpp"
#include "skim/preprocess/value_kind.hpp"

namespace skim::io::detail {

using skim::detail::are_all;
using skim::detail::kind_of;
using skim::detail::largest_log;
using skim::detail::ValueKind;

/// `counts`, which throws on reading a cell whose values are of another kind, as a careless merge of studies leaves.
[[nodiscard]] inline Counts checked_as(const Counts& counts, ValueKind kind, const std::string& source) {
    return skim::detail::held_to(counts, kind, [=](Index row, Index col, float value) {
        throw FileError(
            source, "row ", row, ", column ", col, " (counting from 0) holds ", value, ", which is not a ",
            kind == ValueKind::logs ? "logarithm of a count" : "count",
            value < 0 ? ""
                      : " as in other cells; say what the matrix holds with `normalised=true` or `normalised=false`");
    });
}

/// Makes `counts`, whose values are of this `kind`, the matrix of `dataset`, or refuses it with the option to use.
inline void set_counts(Dataset& dataset, const Counts& counts, ValueKind kind, std::optional<bool> normalised) {
    const std::string source = dataset.source();
    if (kind == ValueKind::negative) {
        throw FileError(source, "the matrix has negative values, so it is scaled or an embedding, and not counts; ",
                        "use it as it is with `embedding=", dataset.part.empty() ? "X" : dataset.part, "`",
                        dataset.h5ad ? ", or name the counts with `layer`" : "");
    }
    if (kind == ValueKind::linear && !normalised) {
        throw FileError(source, "the matrix has fractions and values above ", largest_log,
                        ", so it is neither counts nor their logarithms; give `normalised=false` to normalise it and ",
                        "take logarithms, or `normalised=true` to use it as it is");
    }
    dataset.normalised = normalised.value_or(kind == ValueKind::logs);
    dataset.counts = checked_as(counts, normalised ? ValueKind::linear : kind, source);
    if (dataset.normalised && !normalised) {
        dataset.notes.emplace_back(
            "the values are not counts but look log-normalised, so they are not normalised again");
    }
}

}  // namespace skim::io::detail
