#pragma once

#include <cstdint>
#include <vector>

#include "skim/core/types.hpp"

namespace skim {

/// A matrix compressed by row, with each row's columns ascending.
template <typename Value>
struct SparseMatrix {
    Index cols = 0;
    std::vector<Index> offsets = {0};
    std::vector<std::int32_t> columns = {};
    std::vector<Value> values = {};

    [[nodiscard]] Index rows() const { return std::ssize(offsets) - 1; }
};

}  // namespace skim
