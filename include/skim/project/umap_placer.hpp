#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "skim/core/random.hpp"
#include "skim/linalg/vectors.hpp"
#include "skim/project/metric_space.hpp"
#include "skim/simd/umap_forces.hpp"

namespace skim::detail {

/// Places cells in a map of the sketch, of two or three dimensions, as UMAP's transform does.
///
/// UMAP lets each cell's neighbours pull it and randomly drawn sketch cells push it, some 5,000 times. The mean push
/// depends on the position alone, so here it is tabulated on a grid, and a few steps find where the forces balance.
/// Nothing is left to chance.
class UmapPlacer {
public:
    static constexpr Index max_neighbours = 30;

    UmapPlacer() = default;
    UmapPlacer(const RowMatrix<double>& map, Metric metric, const Execution& execution)
        : dims_(map.cols()), metric_(metric), corner_(map.data(), map.data() + dims_), map_(map.rows(), dims_) {
        // The forces suit maps of UMAP's usual size, so one in other units is scaled to that.
        double width = 0;
        for (Index dim = 0; dim < dims_; ++dim) {
            double high = corner_[dim];
            for (Index row = 0; row < map.rows(); ++row) {
                corner_[dim] = std::min(corner_[dim], map(row, dim));
                high = std::max(high, map(row, dim));
            }
            width = std::max(width, high - corner_[dim]);
        }
        const double usual_width = std::clamp(width, 10.0, 40.0);
        unit_ = width / usual_width;
        for (Index at = 0; at < map.size(); ++at) {
            map_(at) = static_cast<float>((map(at) - corner_[at % dims_]) / (width > 0 ? unit_ : 1));
        }
        side_ = dims_ == 2 ? 160 : 48;
        spacing_ = (static_cast<float>(usual_width) + 2 * margin) / static_cast<float>(side_ - 1);
        tabulate_push(execution);
    }

    /// Places up to a panel of cells, each with `panel.count` neighbours in order of distance.
    void place(simd::Rows<const Neighbour> neighbours, Index cells, simd::MapPanel& panel,
               simd::Rows<double> out) const {
        for (Index lane = 0; lane < simd::panel_cells; ++lane) {
            const Neighbour* nearest = neighbours[std::min(lane, cells - 1)];
            for (Index j = 0; j < panel.count; ++j) {
                // UMAP's cosine distance is half the squared distance between unit vectors.
                const float squared = nearest[j].cost;
                panel.weights[j][lane] = metric_ == Metric::euclidean ? std::sqrt(squared) : squared;
                for (Index dim = 0; dim < dims_; ++dim) {
                    panel.anchors[j * dims_ + dim][lane] = map_(nearest[j].point, dim);
                }
            }
        }
        simd::umap_weights(panel.weights, panel.count);
        dims_ == 2 ? settle<2>(panel) : settle<3>(panel);
        for (Index cell = 0; cell < cells; ++cell) {
            for (Index dim = 0; dim < dims_; ++dim) {
                out[cell][dim] = corner_[dim] + unit_ * panel.positions[dim][cell];
            }
        }
    }

private:
    static constexpr float margin = 3;           ///< How far the grid reaches beyond the map.
    static constexpr float pushes_per_pull = 5;  ///< UMAP's negative sample rate.

    void tabulate_push(const Execution& execution) {
        constexpr Index max_pushers = 2048;
        const std::vector<Index> drawn = Random(0, "pushers").spread(std::min(max_pushers, map_.rows()), map_.rows());
        const RowMatrix<float> pushers = listed_rows(map_, drawn);
        const Index nodes = side_ * side_ * (dims_ == 3 ? side_ : 1);
        push_.resize(nodes, dims_);
        parallel_for(nodes, simd::panel_cells, execution, "measuring the map", [&](const Chunk& chunk) {
            simd::Matrix<> positions(dims_, simd::panel_cells);
            simd::Matrix<> push(dims_, simd::panel_cells);
            for (Index at = 0; at < chunk.count; ++at) {
                for (Index dim = 0, node = chunk.first + at; dim < dims_; ++dim, node /= side_) {
                    positions[dim][at] = static_cast<float>(node % side_) * spacing_ - margin;
                }
            }
            const auto repulsion = dims_ == 2 ? simd::umap_repulsion<2> : simd::umap_repulsion<3>;
            repulsion(positions, {pushers.data(), dims_}, pushers.rows(), push);
            simd::transpose(push, dims_, chunk.count, {&push_(chunk.first, 0), dims_});
        });
    }

    template <int Dims>
    void settle(simd::MapPanel& panel) const {
        constexpr int steps = 16;
        float reach = 2;  // It shrinks, so that a cell that overshoots comes to rest.
        simd::umap_step<Dims>(panel, true, reach);
        for (int step = 0; step < steps; ++step) {
            for (Index cell = 0; cell < simd::panel_cells; ++cell) {
                look_up_push<Dims>(panel, cell);
            }
            reach *= 0.8F;
            simd::umap_step<Dims>(panel, false, reach);
        }
    }

    /// Interpolates between the nodes around a cell. Off the grid there is no push, so a cell cannot run away.
    template <int Dims>
    void look_up_push(simd::MapPanel& panel, Index cell) const {
        const auto last = static_cast<float>(side_ - 1);
        std::array<float, 1 << Dims> shares{pushes_per_pull};
        std::array<Index, 1 << Dims> nodes{};
        Index stride = 1;
        SKIM_UNROLL
        for (int dim = 0; dim < Dims; ++dim) {
            const float place = (panel.positions[dim][cell] + margin) / spacing_;
            const bool inside = place >= 0 && place < last;
            const Index below = inside ? static_cast<Index>(place) : 0;
            const float beyond = place - static_cast<float>(below);
            SKIM_UNROLL
            for (int corner = 0; corner < 1 << dim; ++corner) {
                shares[corner + (1 << dim)] = inside ? shares[corner] * beyond : 0;
                shares[corner] = inside ? shares[corner] * (1 - beyond) : 0;
                nodes[corner] += below * stride;
                nodes[corner + (1 << dim)] = nodes[corner] + stride;
            }
            stride *= side_;
        }
        SKIM_UNROLL
        for (int dim = 0; dim < Dims; ++dim) {
            float push = 0;
            SKIM_UNROLL
            for (int corner = 0; corner < 1 << Dims; ++corner) {
                push += shares[corner] * push_.data()[nodes[corner] * Dims + dim];
            }
            panel.push[dim][cell] = push;
        }
    }

    Index dims_ = 0;
    Metric metric_ = Metric::euclidean;
    std::vector<double> corner_;  ///< With `unit_`, takes `map_` back to the user's coordinates.
    double unit_ = 1;
    RowMatrix<float> map_;
    Index side_ = 0;  ///< Nodes along each side of the grid.
    float spacing_ = 1;
    RowMatrix<float> push_;  ///< A row a node.
};

}  // namespace skim::detail
