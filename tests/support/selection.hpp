#pragma once

#include <algorithm>
#include <functional>
#include <numeric>
#include <skim/core/types.hpp>

#include "support/catch.hpp"

namespace skim::test {

/// Checks what every method promises: `size` distinct rows, ascending, with positive weights that sum to `cells`.
inline void check_selection(const Selection& selection, Index size, Index cells) {
    REQUIRE(std::ssize(selection.indices) == size);
    REQUIRE(std::ssize(selection.weights) == size);
    CHECK(std::ranges::adjacent_find(selection.indices, std::greater_equal<>()) == selection.indices.end());
    CHECK(selection.indices.front() >= 0);
    CHECK(selection.indices.back() < cells);
    CHECK(std::ranges::all_of(selection.weights, [](double weight) { return weight > 0; }));
    CHECK_THAT(std::accumulate(selection.weights.begin(), selection.weights.end(), 0.0),
               WithinRel(static_cast<double>(cells), 1e-9));
}

}  // namespace skim::test
