#pragma once

// UMAP's weights and forces, with one cell in each lane.
//
// The similarity of two points at squared distance r is 1 / (1 + r^b). Seurat's maps have b = 1.11; here b is 9/8,
// which square roots reach.

#include <algorithm>
#include <cmath>

#include "skim/simd/functions.hpp"
#include "skim/simd/matrix.hpp"
#include "skim/simd/vector.hpp"

namespace skim::simd {

inline constexpr int max_map_dims = 3;

template <typename V>
SKIM_KERNEL inline V clipped(const V& unclipped, float limit) {
    V value = unclipped;
    value.keep_min(V::all(limit));
    value.replace_if_less(value, V::all(-limit), V::all(-limit));
    return value;
}

/// Turns a panel's distances to `count` neighbours, nearest first, into the weights exp(-distance / width). Each cell's
/// width is such that all weights but the first sum to log2(count).
inline void umap_weights(Rows<float> distances, Index count) {
    const auto target = static_cast<float>(std::log2(count));
    dispatch([&]<typename Target>(Target) SKIM_KERNEL {
        using V = Vector<Target>;
        for (Index cell = 0; cell < panel_cells; cell += V::lanes) {
            V farthest = V::load(distances[count - 1] + cell);
            farthest.replace_if_less(farthest, V::all(1e-20F), V::all(1));
            V low = V::all(0.01F) / farthest;  // These bracket 1 / width.
            V high = V::all(1000) / farthest;
            V rate = low;
            for (int step = 0; step < 12; ++step) {
                rate = low * (high / low).sqrt();
                V sum{};
                for (Index j = 1; j < count; ++j) {
                    sum = sum + decay(V::load(distances[j] + cell) * rate);
                }
                V next_high = rate;
                next_high.replace_if_less(V::all(target), sum, high);
                low.replace_if_less(V::all(target), sum, rate);
                high = next_high;
            }
            for (Index j = 0; j < count; ++j) {
                decay(V::load(distances[j] + cell) * rate).store(distances[j] + cell);
            }
        }
    });
}

/// What both forces need to know of two points at squared distance `squared`.
template <typename V>
struct MapSimilarity {
    V softened;  ///< The squared distance, kept from zero.
    V root;      ///< r^(b - 1).
    V inverse;   ///< 1 + r^b.

    SKIM_KERNEL explicit MapSimilarity(const V& squared)
        : softened(squared + V::all(0.001F)), root(softened.sqrt().sqrt().sqrt()), inverse(V::all(1)) {
        inverse.add_product(softened, root);
    }
};

inline constexpr float map_force = 2 * 9.0F / 8;  ///< 2b.

/// The mean push of `count` points on each of a panel's positions. `positions` and `push` have a row a dimension.
template <int Dims>
void umap_repulsion(Rows<const float> positions, Rows<const float> points, Index count, Rows<float> push) {
    dispatch([&]<typename Target>(Target) SKIM_KERNEL {
        using V = Vector<Target>;
        for (Index cell = 0; cell < panel_cells; cell += V::lanes) {
            V sums[Dims] = {};
            for (Index point = 0; point < count; ++point) {
                V offsets[Dims];
                V squared{};
                SKIM_UNROLL
                for (int dim = 0; dim < Dims; ++dim) {
                    offsets[dim] = V::load(positions[dim] + cell) - V::all(points[point][dim]);
                    squared.add_product(offsets[dim], offsets[dim]);
                }
                const MapSimilarity<V> similarity(squared);
                const V strength = V::all(map_force) / (similarity.softened * similarity.inverse);
                SKIM_UNROLL
                for (int dim = 0; dim < Dims; ++dim) {
                    sums[dim] = sums[dim] + clipped(offsets[dim] * strength, 4);
                }
            }
            SKIM_UNROLL
            for (int dim = 0; dim < Dims; ++dim) {
                (sums[dim] / V::all(static_cast<float>(count))).store(push[dim] + cell);
            }
        }
    });
}

/// A panel of cells on their way to their places.
struct MapPanel {
    Index count = 0;   ///< Neighbours of each cell.
    Matrix<> weights;  ///< A row a neighbour.
    Matrix<> anchors;  ///< The neighbours' places: a row a neighbour and dimension.
    Matrix<> positions{max_map_dims, panel_cells};
    Matrix<> push{max_map_dims, panel_cells};  ///< On each cell, for each unit of its weights.

    explicit MapPanel(Index neighbours)
        : count(neighbours), weights(neighbours, panel_cells), anchors(neighbours * max_map_dims, panel_cells) {}
};

/// Moves each cell towards where the push would balance its neighbours' pulls, were they springs as stiff as they are
/// now, by at most `reach` in each dimension.
/// @param start Goes to the weighted mean of the neighbours instead.
template <int Dims>
void umap_step(MapPanel& panel, bool start, float reach) {
    dispatch([&]<typename Target>(Target) SKIM_KERNEL {
        using V = Vector<Target>;
        for (Index cell = 0; cell < panel_cells; cell += V::lanes) {
            V sums[Dims] = {};
            V total_weight{};
            V total_stiffness{};
            for (Index j = 0; j < panel.count; ++j) {
                V anchor[Dims];
                V squared{};
                SKIM_UNROLL
                for (int dim = 0; dim < Dims; ++dim) {
                    anchor[dim] = V::load(panel.anchors[j * Dims + dim] + cell);
                    const V offset = V::load(panel.positions[dim] + cell) - anchor[dim];
                    squared.add_product(offset, offset);
                }
                const V weight = V::load(panel.weights[j] + cell);
                const MapSimilarity<V> similarity(squared);
                const V stiffness = start ? weight : V::all(map_force) * weight * similarity.root / similarity.inverse;
                total_weight = total_weight + weight;
                total_stiffness = total_stiffness + stiffness;
                SKIM_UNROLL
                for (int dim = 0; dim < Dims; ++dim) {
                    sums[dim].add_product(stiffness, anchor[dim]);
                }
            }
            SKIM_UNROLL
            for (int dim = 0; dim < Dims; ++dim) {
                sums[dim].add_product(start ? V{} : total_weight, V::load(panel.push[dim] + cell));
                const V goal = sums[dim] / total_stiffness;
                const V position = V::load(panel.positions[dim] + cell);
                (start ? goal : position + clipped(goal - position, reach)).store(panel.positions[dim] + cell);
            }
        }
    });
}

}  // namespace skim::simd
