#pragma once

// Kernels that compare a panel of cells with a list of centres. Every lane takes the centres in the order of the list.

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>

#include "skim/simd/nearest_centre.hpp"

namespace skim::simd {

/// Some rows of a matrix of `cols` columns, by number.
struct Centres {
    Rows<const float> rows;
    Index cols = 0;
    std::span<const std::int32_t> numbers;
};

/// Calls `visit(first cell, centre's number, squared distances)` for each vector of cells and `Together` centres.
template <typename V, int Together, typename Visit>
SKIM_KERNEL inline void visit_distances(const float* panel, const Centres& centres, Index first, const Visit& visit) {
    const float* block[Together];
    SKIM_UNROLL
    for (Index c = 0; c < Together; ++c) {
        block[c] = centres.rows[centres.numbers[first + c]];
    }
    for (Index cell = 0; cell < panel_cells; cell += V::across * V::lanes) {
        V sums[Together][V::across];
        distance_block<V>(panel + cell, centres.cols, block, sums);
        SKIM_UNROLL
        for (Index c = 0; c < Together; ++c) {
            const std::int32_t number = centres.numbers[first + c];
            SKIM_UNROLL
            for (Index v = 0; v < V::across; ++v) {
                visit(cell + v * V::lanes, number, sums[c][v]);
            }
        }
    }
}

/// The same for all the centres.
template <typename V, typename Visit>
SKIM_KERNEL inline void each_distance(const float* panel, const Centres& centres, const Visit& visit) {
    constexpr int together = 4;
    Index first = 0;
    for (; first + together <= std::ssize(centres.numbers); first += together) {
        visit_distances<V, together>(panel, centres, first, visit);
    }
    for (; first < std::ssize(centres.numbers); ++first) {
        visit_distances<V, 1>(panel, centres, first, visit);
    }
}

template <typename V>
SKIM_KERNEL inline void keep_if_nearer(PanelNearest& nearest, Index cell, std::int32_t number, const V& distance) {
    V least = V::load(nearest.distance + cell);
    V winner = V::load(nearest.centre + cell);
    winner.replace_if_less(distance, least, V::all(static_cast<float>(number)));
    least.keep_min(distance);
    winner.store(nearest.centre + cell);
    least.store(nearest.distance + cell);
}

/// Lets each centre replace a cell's nearest so far, if it is strictly nearer.
inline void update_nearest(const float* panel, const Centres& centres, PanelNearest& nearest) {
    dispatch([&]<typename Target>(Target) SKIM_KERNEL {
        using V = Vector<Target>;
        each_distance<V>(panel, centres, [&](Index cell, std::int32_t number, const V& distance) SKIM_KERNEL {
            keep_if_nearer(nearest, cell, number, distance);
        });
    });
}

/// The 25th power of a ratio from 1 / this to this, and a sum of millions of them, is a normal double.
inline constexpr float max_energy_ratio = 0x1p39F;

/// As `update_nearest`, and adds `(unit / squared distance)^25` to each cell's energy, capping the ratio.
inline void update_energy(const float* panel, const Centres& centres, float unit, PanelNearest& nearest,
                          double* energy) {
    dispatch([&]<typename Target>(Target) SKIM_KERNEL {
        using V = Vector<Target>;
        using Wide = Vector<Target, double>;
        each_distance<V>(panel, centres, [&](Index cell, std::int32_t number, const V& distance) SKIM_KERNEL {
            keep_if_nearer(nearest, cell, number, distance);
            V ratio = V::all(unit) / distance;
            ratio.keep_min(V::all(max_energy_ratio));
            float ratios[V::lanes];
            ratio.store(ratios);
            SKIM_UNROLL
            for (Index lane = 0; lane < V::lanes; lane += Wide::lanes) {
                const Wide first = Wide::load(ratios + lane);
                const Wide third = first * first * first;
                const Wide sixth = third * third;
                const Wide twelfth = sixth * sixth;
                Wide sum = Wide::load(energy + cell + lane);
                sum.add_product(twelfth * twelfth, first);
                sum.store(energy + cell + lane);
            }
        });
    });
}

/// Sets a bit of `masks[centre's number]` for each cell whose squared distance from it is below `limit`.
inline void mark_within(const float* panel, const Centres& centres, float limit, std::uint64_t* masks) {
    dispatch([&]<typename Target>(Target) SKIM_KERNEL {
        using V = Vector<Target>;
        const V bound = V::all(limit);
        each_distance<V>(panel, centres, [&](Index cell, std::int32_t number, const V& distance) SKIM_KERNEL {
            masks[number] |= std::uint64_t{distance.less(bound)} << cell;
        });
    });
}

/// One bit for each of a panel's values, set for the `count` least and for a few more.
template <typename V>
SKIM_KERNEL inline std::uint64_t among_least(const float* values, Index count) {
    constexpr Index groups = 16;
    if (count > groups) {
        return ~std::uint64_t{0};
    }
    // Any `count` groups each have a value as small as the largest of their minima.
    float minima[groups];
    for (Index group = 0; group < groups; group += V::lanes) {
        V least = V::load(values + group);
        for (Index at = group + groups; at < panel_cells; at += groups) {
            least.keep_min(V::load(values + at));
        }
        least.store(minima + group);
    }
    V bounds = V::all(std::numeric_limits<float>::infinity());
    for (Index group = 0; group < groups; group += V::lanes) {
        V minimum = V::load(minima + group);
        V larger{};
        SKIM_UNROLL
        for (const float other : minima) {
            larger.replace_if_less(minimum, V::all(other), larger + V::all(1));
        }
        minimum.replace_if_less(V::all(static_cast<float>(groups - count)), larger, bounds);
        bounds.keep_min(minimum);
    }
    const V bound = V::all(bounds.least());
    std::uint64_t beyond = 0;
    SKIM_UNROLL
    for (Index at = 0; at < panel_cells; at += V::lanes) {
        beyond |= std::uint64_t{bound.less(V::load(values + at))} << at;
    }
    return ~beyond;
}

/// One bit for each point of a panel whose squared distance from a box is below its limit. It is summed as distances
/// between points are, so even after rounding no point in the box is nearer.
[[nodiscard]] inline std::uint64_t near_box(const float* panel, Index cols, const float* low, const float* high,
                                            const float* limits) {
    return dispatch([&]<typename Target>(Target) SKIM_KERNEL {
        using V = Vector<Target>;
        std::uint64_t mask = 0;
        for (Index cell = 0; cell < panel_cells; cell += V::across * V::lanes) {
            V sums[V::across] = {};
            for (Index col = 0; col < cols; ++col) {
                SKIM_UNROLL
                for (Index v = 0; v < V::across; ++v) {
                    const V value = V::load(panel + col * panel_cells + cell + v * V::lanes);
                    V inside = V::all(high[col]);
                    inside.keep_min(value);
                    inside.keep_max(V::all(low[col]));
                    sums[v].add_product(value - inside, value - inside);
                }
            }
            SKIM_UNROLL
            for (Index v = 0; v < V::across; ++v) {
                mask |= std::uint64_t{sums[v].less(V::load(limits + cell + v * V::lanes))} << (cell + v * V::lanes);
            }
        }
        return mask;
    });
}

}  // namespace skim::simd
