#pragma once

#include <algorithm>

#include "skim/simd/matrix.hpp"
#include "skim/simd/vector.hpp"

namespace skim::simd {

/// Multiplies each row x by the fourth root of `usual / (|x|² + softening)`.
inline void even_lengths(Rows<float> rows, Index count, Index cols, float usual, float softening) {
    dispatch([=]<typename Target>(Target) SKIM_KERNEL {
        using V = Vector<Target>;
        constexpr Index ways = 16;  // Column c goes to partial sum c % 16, on every target.
        const auto lanes_at = [=](Index col)
                                  SKIM_KERNEL { return static_cast<int>(std::min<Index>(V::lanes, cols - col)); };
        for (Index first = 0; first < count; first += ways) {
            const Index height = std::min(ways, count - first);
            float factors[ways] = {};
            for (Index row = 0; row < height; ++row) {
                float sums[ways];
                for (Index way = 0; way < ways; way += V::lanes) {
                    V sum{};
                    for (Index col = way; col < cols; col += ways) {
                        const V value = V::load_first(rows[first + row] + col, lanes_at(col));
                        sum.add_product(value, value);
                    }
                    sum.store(sums + way);
                }
                float quarters[4];
                for (Index at = 0; at < 4; ++at) {
                    quarters[at] = (sums[at] + sums[at + 8]) + (sums[at + 4] + sums[at + 12]);
                }
                factors[row] = (quarters[0] + quarters[2]) + (quarters[1] + quarters[3]);
            }
            for (Index row = 0; row < ways; row += V::lanes) {
                (V::all(usual) / (V::load(factors + row) + V::all(softening))).sqrt().sqrt().store(factors + row);
            }
            for (Index row = 0; row < height; ++row) {
                for (Index col = 0; col < cols; col += V::lanes) {
                    float* const values = rows[first + row] + col;
                    (V::load_first(values, lanes_at(col)) * V::all(factors[row])).store_first(values, lanes_at(col));
                }
            }
        }
    });
}

}  // namespace skim::simd
