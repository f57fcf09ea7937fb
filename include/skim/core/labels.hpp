#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace skim {

/// A label for every cell, such as its sample or its type.
struct Labels {
    std::string name = {};                 ///< The column's heading.
    std::vector<std::int32_t> codes = {};  ///< For each cell, its place in `levels`, or -1 if it has no label.
    std::vector<std::string> levels = {};
};

}  // namespace skim
