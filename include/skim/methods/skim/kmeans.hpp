#pragma once

// Stage 3 of SKIM: cluster the feedback with FAISS's k-means.

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <span>
#include <vector>

#include "skim/core/checks.hpp"
#include "skim/core/random.hpp"
#include "skim/core/selections.hpp"
#include "skim/core/smallest.hpp"
#include "skim/neighbours/faiss_kmeans.hpp"
#include "skim/neighbours/nearest.hpp"
#include "skim/neighbours/radial_search.hpp"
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

    void check() const {
        detail::check_range("the number of clusters (0 chooses it)", clusters, 0, 1'000'000);
        detail::check_range("the number of k-means rounds", rounds, 1, 10'000);
        detail::check_range("the k-means sample for each cluster", sample_per_cluster, 1, 1'000'000);
    }

    /// The number of clusters used for so many cells and picks.
    [[nodiscard]] Index clusters_for(Index cells, Index budget) const {
        const Index wanted = clusters > 0 ? clusters : 100 + std::clamp<Index>(cells - 250'000, 0, 150'000) / 500;
        return std::min({wanted, budget, cells});
    }
};

/// The positions, ascending, of the cells that `clusters` centres are fitted on: a random sample, and the `clusters`
/// cells with the largest norms, because chance alone would miss a small, distant group.
[[nodiscard]] inline std::vector<Index> kmeans_sample(std::span<const float> norms, Index clusters,
                                                      const KmeansOptions& options, std::uint64_t seed,
                                                      const Execution& execution = {}) {
    const Index cells = std::ssize(norms);
    const std::vector<Index> drawn =
        detail::Random(seed, "k-means sample").spread(std::min(cells, clusters * options.sample_per_cluster), cells);
    const std::vector<Index> extreme = detail::smallest(
        cells, clusters, [&](Index at) { return -norms[at]; }, execution);
    std::vector<Index> sample;
    std::ranges::set_union(drawn, extreme, std::back_inserter(sample));
    return sample;
}

/// Fits centres to all of `sample`. They start on the most extreme cell, and on random cells of every size of norm.
[[nodiscard]] inline RowMatrix<float> fit_centres(const RowMatrix<float>& sample, Index clusters,
                                                  const KmeansOptions& options, std::uint64_t seed,
                                                  const Execution& execution = {}) {
    options.check();
    detail::check_range("the number of clusters", clusters, 1, sample.rows());
    const std::vector<float> norms = squared_norms({sample, {}}, all_rows(sample.rows()), execution.silent());
    const std::vector<std::int32_t> order = detail::order_by_norm(norms);
    RowMatrix<float> sorted(sample.rows(), sample.cols());
    detail::parallel_for(sorted.rows(), tile_rows, execution.silent(), "", [&](const detail::Chunk& chunk) {
        for (Index at = chunk.first; at < chunk.first + chunk.count; ++at) {
            sorted.row(at) = sample.row(order[at]);
        }
    });

    const std::vector<Index> starts = detail::Random(seed, "k-means start").spread(clusters, sample.rows());
    RowMatrix<float> centres = sorted(starts, Eigen::indexing::all);
    centres.row(clusters - 1) = sample.row(std::ranges::max_element(norms) - norms.begin());
    detail::faiss_kmeans(sorted, centres, options.rounds, execution);
    return centres;
}

/// The nearest of `centres` to each of the ascending `rows`, given their `squared_norms()`. Takes one pass, and a
/// cell's answer does not depend on the other rows.
[[nodiscard]] inline std::vector<std::int32_t> assign_clusters(const ScaledCells& points, std::span<const Index> rows,
                                                               std::span<const float> norms,
                                                               const RowMatrix<float>& centres,
                                                               const Execution& execution = {}) {
    const Index cols = points.cols();
    const detail::RadialIndex index(centres);
    std::vector<std::int32_t> clusters(rows.size());
    detail::each_gathered(points, rows, tile_rows, execution, "assigning cells", [&](const auto& chunk, auto cells) {
        const std::vector<std::int32_t> order = detail::order_by_norm(norms.subspan(chunk.first, chunk.count));
        simd::Matrix<> panel(cols, simd::panel_cells);
        for (Index first = 0; first < chunk.count; first += simd::panel_cells) {
            const Index count = std::min(simd::panel_cells, chunk.count - first);
            simd::transpose<simd::ListedRows>({cells, &order[first]}, count, cols, panel);
            index.search(panel[0], count, [&](Index cell, std::int32_t centre, float /*distance*/) {
                clusters[chunk.first + order[first + cell]] = centre;
            });
        }
    });
    return clusters;
}

/// As below, for points that are already scaled or, like feedback, need no scaling.
[[nodiscard]] inline std::vector<std::int32_t> kmeans(const ScaledCells& points, std::span<const Index> rows,
                                                      Index budget, const KmeansOptions& options = {},
                                                      std::uint64_t seed = 0, const Execution& execution = {}) {
    options.check();
    detail::check_rows(rows, points.rows());
    detail::check_range("the budget", budget, 1, std::ssize(rows));
    const Index clusters = options.clusters_for(std::ssize(rows), budget);
    const std::vector<float> norms = squared_norms(points, rows, execution);
    const std::vector<Index> sample = detail::rows_at(rows, kmeans_sample(norms, clusters, options, seed, execution));
    const RowMatrix<float> centres =
        fit_centres(gather_rows(points, sample, execution), clusters, options, seed, execution);
    return assign_clusters(points, rows, norms, centres, execution);
}

/// Clusters some rows of a matrix, and returns each one's cluster, numbered from 0. A cluster can be empty.
///
/// @param rows Ascending and distinct.
/// @param budget The number of cells that will be picked from these rows; there are never more clusters.
/// @throws std::invalid_argument if the matrix is empty or not finite, or an argument is out of range.
[[nodiscard]] inline std::vector<std::int32_t> kmeans(const Cells& points, std::span<const Index> rows, Index budget,
                                                      const KmeansOptions& options = {}, std::uint64_t seed = 0,
                                                      const Execution& execution = {}) {
    return kmeans(standardise(points, execution), rows, budget, options, seed, execution);
}

}  // namespace skim
