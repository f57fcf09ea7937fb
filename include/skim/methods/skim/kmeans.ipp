#include "skim/methods/skim/kmeans.hpp"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <span>
#include <vector>

#include "skim/core/checks.hpp"
#include "skim/core/random.hpp"
#include "skim/core/selections.hpp"
#include "skim/core/smallest.hpp"
#include "skim/linalg/vectors.hpp"
#include "skim/neighbours/faiss_kmeans.hpp"
#include "skim/neighbours/nearest.hpp"
#include "skim/neighbours/radial_search.hpp"

namespace skim {

SKIM_API std::vector<Index> kmeans_sample(std::span<const float> norms, Index clusters, const KmeansOptions& options,
                                          std::uint64_t seed, const Execution& execution) {
    const Index cells = std::ssize(norms);
    const std::vector<Index> drawn =
        detail::Random(seed, "k-means sample").spread(std::min(cells, clusters * options.sample_per_cluster), cells);
    const std::vector<Index> extreme = detail::smallest(
        cells, clusters, [&](Index at) { return -norms[at]; }, execution);
    std::vector<Index> sample;
    std::ranges::set_union(drawn, extreme, std::back_inserter(sample));
    return sample;
}

SKIM_API RowMatrix<float> fit_centres(const RowMatrix<float>& sample, Index clusters, const KmeansOptions& options,
                                      std::uint64_t seed, const Execution& execution) {
    options.check();
    detail::check_range("the number of clusters", clusters, 1, sample.rows());
    const std::vector<float> norms = squared_norms({sample, {}}, all_rows(sample.rows()), execution.silent());
    const std::vector<std::int32_t> order = detail::order_by_norm(norms);
    RowMatrix<float> sorted(sample.rows(), sample.cols());
    detail::parallel_for(sorted.rows(), tile_rows, execution.silent(), "", [&](const detail::Chunk& chunk) {
        for (Index at = chunk.first; at < chunk.first + chunk.count; ++at) {
            std::copy_n(&sample(order[at], 0), sample.cols(), &sorted(at, 0));
        }
    });

    const std::vector<Index> starts = detail::Random(seed, "k-means start").spread(clusters, sample.rows());
    RowMatrix<float> centres = detail::listed_rows(sorted, starts);
    std::copy_n(&sample(std::ranges::max_element(norms) - norms.begin(), 0), sample.cols(), &centres(clusters - 1, 0));
    detail::faiss_kmeans(sorted, centres, options.rounds, execution);
    return centres;
}

namespace detail {

SKIM_API std::vector<std::int32_t> clusters_pass(const Part& part, const RowMatrix<float>& centres) {
    const Index cols = centres.cols();
    const RadialIndex index(centres);
    std::vector<std::int32_t> clusters(part.rows.value().size());
    PerThread<RadialSearch> searches(part.execution);
    each_gathered(part.cells, *part.rows, tile_rows, part.execution, "assigning cells",
                  [&](const Chunk& chunk, const float* cells) {
                      float norms[tile_rows];  // They only order the cells, so their rounding changes no result.
                      for (Index at = 0; at < chunk.count; ++at) {
                          norms[at] = dot(cells + at * cols, cells + at * cols, cols);
                      }
                      const std::vector<std::int32_t> order = order_by_norm(std::span(norms).first(chunk.count));
                      RadialSearch& search = searches.of(chunk, index);
                      for (Index first = 0; first < chunk.count; first += Search::batch) {
                          const Index count = std::min(Search::batch, chunk.count - first);
                          search.find<simd::ListedRows>({{cells, cols}, &order[first]}, count);
                          for (Index at = 0; at < count; ++at) {
                              clusters[chunk.first + order[first + at]] = search.neighbour(at).point;
                          }
                      }
                  });
    return clusters;
}

}  // namespace detail

SKIM_API std::vector<std::int32_t> kmeans(const ScaledCells& points, std::span<const Index> rows, Index budget,
                                          const KmeansOptions& options, std::uint64_t seed,
                                          const Execution& execution) {
    options.check();
    detail::check_rows(rows, points.rows());
    detail::check_range("the budget", budget, 1, std::ssize(rows));
    const Index clusters = options.clusters_for(std::ssize(rows), budget);
    const std::vector<float> norms = squared_norms(points, rows, execution);
    const std::vector<Index> sample = detail::rows_at(rows, kmeans_sample(norms, clusters, options, seed, execution));
    const RowMatrix<float> centres =
        fit_centres(gather_rows(points, sample, execution), clusters, options, seed, execution);
    return detail::run_pass(detail::clusters_pass, {points, execution, rows}, centres);
}

SKIM_API std::vector<std::int32_t> kmeans(const Cells& points, std::span<const Index> rows, Index budget,
                                          const KmeansOptions& options, std::uint64_t seed,
                                          const Execution& execution) {
    return kmeans(standardise(points, execution), rows, budget, options, seed, execution);
}

}  // namespace skim
