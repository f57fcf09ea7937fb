#pragma once

// What skim puts in an AnnData, and under which names. The h5ad writer and the bindings only store these *slots*.

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "skim/core/api.hpp"
#include "skim/core/given_options.hpp"
#include "skim/methods/sketch_result.hpp"
#include "skim/summary/graph.hpp"
#include "skim/summary/pooling.hpp"

namespace skim {

using Slot = std::variant<bool, Index, double, std::string, std::vector<std::int32_t>, std::vector<Index>,
                          std::vector<double>, std::vector<std::string>, Labels, RowMatrix<float>, RowMatrix<double>,
                          SparseMatrix<float>, SparseMatrix<double>>;

/// Elements by their paths, such as "obsp/distances" or "uns/sketch/method". All after "obs/" is a column's name.
using Slots = std::map<std::string, Slot>;

/// The matrix that a sketch was drawn in.
struct Space {
    std::string use_rep = {};  ///< An entry of `obsm`, or "X". It is empty for counts, and for a file of one matrix.
    std::string layer = {};    ///< For counts: a layer, "raw", or empty for `X`.
    Index n_pcs = 0;           ///< How many of its first columns were used, or 0 for all.
};

/// How a sketch was drawn.
struct Provenance {
    std::string key = "sketch";  ///< What its slots are called.
    std::vector<std::string> inputs = {};
    Space space = {};
    std::string method = {};
    std::uint64_t seed = 0;
    GivenOptions options = {};
    std::vector<std::string> gene_names = {};  ///< For counts, those of all columns.
};

/// The number that `uns/sketch/format` holds. Release 0.1.0 wrote none, which stands for 1.
inline constexpr Index sketch_format = 2;

/// The record under `uns`: the provenance, the picked rows and, for counts, the PCA.
[[nodiscard]] SKIM_API Slots record_slots(const SketchResult& sketch, Index cells, const Provenance& provenance);

/// The graphs of a sketch, made again in another embedding, and the picks' coordinates in it.
/// @param rows The picks, in the order of the AnnData.
/// @param members Positions in `rows`. If there are none, each cell joins its nearest pick.
[[nodiscard]] SKIM_API Slots neighbour_slots(const Cells& cells, std::span<const Index> rows,
                                             std::span<const std::int32_t> members, const Provenance& provenance,
                                             const Execution& execution = {});

/// What makes the picked cells ready to analyse: the record with the members, the weights, the graphs and any new PCs.
/// @param cells The embedding that was sketched.
/// @param has_pcs Whether the user has `obsm/X_pca`, which then stays.
[[nodiscard]] SKIM_API Slots subset_slots(const SketchResult& sketch, const Cells& cells, const Provenance& provenance,
                                          bool has_pcs, const Execution& execution = {});

/// What is pooled for a group.
struct PoolSources {
    Counts counts;
    Normalisation normalisation = {};
    std::span<const Labels> labels = {};
    std::map<std::string, Cells> embeddings = {};  ///< By their keys in `obsm`.
};

/// `X`, `layers/mean_log`, `obs/size`, each column's commonest label and its purity, and the mean embeddings.
/// Logarithms cannot be summed, so they give no `X`.
[[nodiscard]] SKIM_API Slots pooled_slots(const PoolSources& sources, std::span<const std::int32_t> groups, Index count,
                                          const Execution& execution = {});

/// `subset_slots()`, with each pick's members pooled in its place. `cells` is added to the embeddings.
[[nodiscard]] SKIM_API Slots metacell_slots(const SketchResult& sketch, const Cells& cells,
                                            const Provenance& provenance, PoolSources sources,
                                            const Execution& execution = {});

}  // namespace skim

#if !defined(SKIM_COMPILED)
#include "skim/summary/slots.ipp"
#endif
