#pragma once

#include <cstdint>
#include <span>

#include "skim/core/api.hpp"
#include "skim/core/cells.hpp"
#include "skim/core/execution.hpp"
#include "skim/summary/sparse_matrix.hpp"

namespace skim {

/// Graphs among the picks of a sketch. None has a diagonal.
struct SketchGraphs {
    /// The neighbours of each cell, and the most edges that a pick chooses for the map.
    static constexpr Index neighbours = 15;

    /// For Leiden or Louvain: the shared-neighbour graph of the cells, contracted to their picks. It is symmetric.
    SparseMatrix<float> clustering;
    /// For UMAP, which would drop most of those edges as too weak: each pick's strongest, from 0 to 1. It is symmetric.
    SparseMatrix<float> connectivities;
    /// For PAGA: along the edges that each pick chose, the distance between the means of the two picks' members.
    SparseMatrix<float> distances;
};

/// Contracts the graph of all cells to `count` picks. A type with three picks cannot form a cluster among the picks'
/// own nearest neighbours, but it can here. Only a sample of each pick's members is searched.
///
/// @param cells Any embedding of the cells, which need not be the one that was sketched.
/// @param members Each cell's pick, or -1.
/// @throws std::invalid_argument if the sizes disagree, or a value is not finite.
[[nodiscard]] SKIM_API SketchGraphs sketch_graphs(const Cells& cells, std::span<const std::int32_t> members,
                                                  Index count, std::uint64_t seed = 0, const Execution& execution = {});

}  // namespace skim

#if !defined(SKIM_COMPILED)
#include "skim/summary/graph.ipp"
#endif
