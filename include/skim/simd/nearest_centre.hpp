#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "skim/simd/matrix.hpp"
#include "skim/simd/vector.hpp"

namespace skim::simd {

/// Centres are numbered in float lanes, which count exactly up to here.
inline constexpr Index max_centres = Index{1} << 24;

/// Squared distances from `V::across` vectors of a panel's cells to `Centres` centres.
/// They are sums of squared differences, so they stay accurate far from the origin.
template <typename V, int Centres>
SKIM_KERNEL inline void distance_block(const float* panel, Index cols, const float* const (&centres)[Centres],
                                       V (&sums)[Centres][V::across]) {
    SKIM_UNROLL
    for (Index c = 0; c < Centres; ++c) {
        SKIM_UNROLL
        for (Index v = 0; v < V::across; ++v) {
            sums[c][v] = V{};
        }
    }
    for (Index col = 0; col < cols; ++col) {
        V cells[V::across];
        SKIM_UNROLL
        for (Index v = 0; v < V::across; ++v) {
            cells[v] = V::load(panel + col * panel_cells + v * V::lanes);
        }
        SKIM_UNROLL
        for (Index c = 0; c < Centres; ++c) {
            const V centre = V::all(centres[c][col]);
            SKIM_UNROLL
            for (Index v = 0; v < V::across; ++v) {
                const V difference = cells[v] - centre;
                sums[c][v].add_product(difference, difference);
            }
        }
    }
}

/// For each cell of a panel, its nearest centre (the first, if several tie) and the squared distance to it.
struct PanelNearest {
    float centre[panel_cells];
    float distance[panel_cells];
};

/// Compares a panel of `cols` columns with `count` centres.
/// With `SkipSelf`, the panel's cells are themselves the centres from number `self` on, and do not find themselves.
template <bool SkipSelf = false>
void nearest(const float* panel, Index cols, Rows<const float> centres, Index count, PanelNearest& result,
             Index self = 0) {
    dispatch([&]<typename Target>(Target) SKIM_KERNEL {
        using V = Vector<Target>;
        constexpr int together = 4;
        constexpr float infinity = std::numeric_limits<float>::infinity();
        for (Index cell = 0; cell < panel_cells; cell += V::across * V::lanes) {
            V least[V::across];
            V winner[V::across];
            SKIM_UNROLL
            for (Index v = 0; v < V::across; ++v) {
                least[v] = V::all(infinity);
                winner[v] = V{};
            }
            for (Index first = 0; first < count; first += together) {
                const float* block[together];
                SKIM_UNROLL
                for (Index c = 0; c < together; ++c) {
                    block[c] = centres[std::min(first + c, count - 1)];  // A repeat of the last can never win.
                }
                V sums[together][V::across];
                distance_block<V>(panel + cell, cols, block, sums);
                SKIM_UNROLL
                for (Index c = 0; c < together; ++c) {
                    const V number = V::all(static_cast<float>(std::min(first + c, count - 1)));
                    SKIM_UNROLL
                    for (Index v = 0; v < V::across; ++v) {
                        if constexpr (SkipSelf) {
                            const V gap = V::counting(static_cast<float>(self + cell + v * V::lanes)) - number;
                            sums[c][v].replace_if_less(gap * gap, V::all(1), V::all(infinity));
                        }
                        winner[v].replace_if_less(sums[c][v], least[v], number);
                        least[v].keep_min(sums[c][v]);
                    }
                }
            }
            SKIM_UNROLL
            for (Index v = 0; v < V::across; ++v) {
                winner[v].store(result.centre + cell + v * V::lanes);
                least[v].store(result.distance + cell + v * V::lanes);
            }
        }
    });
}

}  // namespace skim::simd
