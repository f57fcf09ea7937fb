#pragma once

// Holds a file's matrix to the kind of values that it seems to have, so that none is normalised twice.

#include <optional>
#include <string>

#include "skim/io/array/orientation.hpp"
#include "skim/io/dataset/dataset.hpp"
#include "skim/preprocess/value_kind.hpp"

namespace skim::io::detail {

using skim::detail::are_counts;

/// Makes `counts` the matrix of `dataset`, or refuses it with the option to use.
inline void set_counts(Dataset& dataset, const Counts& counts, std::optional<bool> normalised) {
    const std::string source = dataset.source();
    const bool stated = normalised.has_value();
    const Counts held = naming_file(source, [&] { return skim::detail::settle_values(counts, normalised); });
    dataset.normalised = normalised == true;
    dataset.counts = Counts(held.rows(), held.cols(), [=](Index first, Index count, SparseBuffer& buffer) {
        return naming_file(source, [&] { return held.read(first, count, buffer); });
    });
    if (dataset.normalised && !stated) {
        dataset.notes.emplace_back(
            "the values are not counts but look log-normalised, so they are not normalised again");
    }
}

}  // namespace skim::io::detail
