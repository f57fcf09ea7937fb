#pragma once

// Whether a sketch is large enough, judged without labels.

#include <algorithm>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "skim/core/types.hpp"

namespace skim {

/// Similar cells, none of them picked, that the sketch does not stand for.
/// Its lengths are root mean squares, in the input's units.
struct MissedGroup {
    std::vector<Index> rows;  ///< Ascending. Their number estimates the size of what was missed.
    Index typical = 0;        ///< The row at the centre of its largest part.
    double distance = 0;      ///< From its cells to their nearest picks.
    double spread = 0;        ///< From its cells to the others of their part.
    std::int32_t label = -1;  ///< Its commonest of `EvaluateOptions::labels`, or -1 if it has none.
};

/// A sketch is enough if it misses no group. A type that lies within another one is no group, and can go unnoticed.
struct Verdict {
    static constexpr Index most_listed = 10;

    bool enough = true;
    std::vector<MissedGroup> poorly_covered;  ///< Up to `most_listed`, the worst first.
    Index missed_groups = 0;                  ///< Listed or not.
    Index missed_cells = 0;                   ///< In all those groups.
    Index suggested_size = 0;                 ///< A size to try with `refined`, or the sketch's own if that is enough.
};

/// The label that most of the `rows` have, the lowest of equals, or -1 if all of theirs are missing.
[[nodiscard]] inline std::int32_t commonest_label(std::span<const Index> rows, std::span<const std::int32_t> labels) {
    std::map<std::int32_t, Index> counts{{-1, 0}};
    for (const Index row : rows) {
        if (labels[row] >= 0) {
            ++counts[labels[row]];
        }
    }
    return std::ranges::max_element(counts, {}, [](const auto& count) { return count.second; })->first;
}

}  // namespace skim
