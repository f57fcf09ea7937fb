#pragma once

// Stage 3 of SKIM: cluster the feedback with FAISS's k-means.

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "skim/core/api.hpp"
#include "skim/core/option_table.hpp"
#include "skim/scaling/standardise.hpp"

namespace skim {

/// Options for `kmeans()`.
struct KmeansOptions {
    /// The number of clusters, or 0 for 100 up to 250,000 cells, rising evenly to 400 at 400,000.
    /// It shrinks to the budget, so that every cluster can have a pick.
    int clusters = 0;
    /// Rounds of assigning and averaging.
    int rounds = 25;
    /// The centres are fitted on this many random cells for each cluster, and on the most extreme cells.
    int sample_per_cluster = 256;

    [[nodiscard]] OptionTable table() {
        return {{"clusters", &clusters, {0, 1'000'000}, "k-means clusters; 0 is 100 to 400, by cell count"},
                {"kmeans_rounds", &rounds, {1, 10'000}, "Rounds of k-means"},
                {"kmeans_sample", &sample_per_cluster, {1, 1'000'000}, "Cells a cluster that k-means fits on"}};
    }

    void check() const { check_ranges(*this); }

    /// The number of clusters used for so many cells and picks.
    [[nodiscard]] Index clusters_for(Index cells, Index budget) const {
        const Index wanted = clusters > 0 ? clusters : 100 + std::clamp<Index>(cells - 250'000, 0, 150'000) / 500;
        return std::min({wanted, budget, cells});
    }
};

/// The positions, ascending, of the cells that `clusters` centres are fitted on: a random sample, and the `clusters`
/// cells with the largest norms, because chance alone would miss a small, distant group.
[[nodiscard]] SKIM_API std::vector<Index> kmeans_sample(std::span<const float> norms, Index clusters,
                                                        const KmeansOptions& options, std::uint64_t seed,
                                                        const Execution& execution = {});

/// Fits centres to all of `sample`. They start on the most extreme cell, and on random cells of every size of norm.
[[nodiscard]] SKIM_API RowMatrix<float> fit_centres(const RowMatrix<float>& sample, Index clusters,
                                                    const KmeansOptions& options, std::uint64_t seed,
                                                    const Execution& execution = {});

namespace detail {
/// The nearest of `centres` to each row.
[[nodiscard]] SKIM_API std::vector<std::int32_t> clusters_pass(const Part& part, const RowMatrix<float>& centres);
}  // namespace detail

/// As below, for points that are already scaled or, like feedback, need no scaling.
[[nodiscard]] SKIM_API std::vector<std::int32_t> kmeans(const ScaledCells& points, std::span<const Index> rows,
                                                        Index budget, const KmeansOptions& options = {},
                                                        std::uint64_t seed = 0, const Execution& execution = {});

/// Clusters some rows of a matrix, and returns each one's cluster, numbered from 0. A cluster can be empty.
///
/// @param rows Ascending and distinct.
/// @param budget The number of cells that will be picked from these rows; there are never more clusters.
/// @throws std::invalid_argument if the matrix is empty or not finite, or an argument is out of range.
[[nodiscard]] SKIM_API std::vector<std::int32_t> kmeans(const Cells& points, std::span<const Index> rows, Index budget,
                                                        const KmeansOptions& options = {}, std::uint64_t seed = 0,
                                                        const Execution& execution = {});

}  // namespace skim

#if !defined(SKIM_COMPILED)
#include "skim/methods/skim/kmeans.ipp"
#endif
