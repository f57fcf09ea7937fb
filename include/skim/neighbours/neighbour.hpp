#pragma once

#include <cstdint>

namespace skim::detail {

/// A point, and what it costs a query: the squared distance, unless the search says otherwise.
struct Neighbour {
    float cost;
    std::int32_t point;
};

}  // namespace skim::detail
