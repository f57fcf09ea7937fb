#pragma once

#include <faiss/Clustering.h>
#include <faiss/Index.h>
#include <omp.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <stdexcept>
#include <utility>
#include <vector>

#include "skim/core/parallel.hpp"
#include "skim/neighbours/radial_search.hpp"
#include "skim/simd/transpose.hpp"

namespace skim::detail {

/// Ends FAISS's rounds, of which older versions run all even if no point changes its centre.
struct Converged {};

/// Assigns points for FAISS's k-means. It is several times faster than the flat index and, using no BLAS, gives the
/// same answer with any number of threads.
class CentreIndex final : public faiss::Index {
public:
    /// @param points All that will be searched for. Searches are fastest if they are in order of norm.
    CentreIndex(const RowMatrix<float>& points, int rounds, Execution execution)
        : faiss::Index(points.cols()),
          points_(points.data()),
          panels_(ceil_div(points.rows(), simd::panel_cells) * d, simd::panel_cells),
          rounds_(rounds),
          execution_(std::move(execution)) {
        parallel_for(points.rows(), chunk_rows, execution_.silent(), "", [&](const Chunk& chunk) {
            const skim::Index end = chunk.first + chunk.count;
            for (skim::Index first = chunk.first; first < end; first += simd::panel_cells) {
                simd::transpose({&points(first, 0), d}, std::min(simd::panel_cells, end - first), d,
                                panels_.from(first / simd::panel_cells * d));
            }
        });
    }

    /// k-means resets the index and adds all centres before each round.
    void add(std::int64_t count, const float* centres) override {
        RowMatrix<float> copy(count, d);
        std::copy_n(centres, copy.size(), copy.data());
        centres_ = RadialIndex(copy);
        ntotal = count;
        ++round_;
    }

    void reset() override { ntotal = 0; }

    /// @throws Converged if this round would leave the centres as they are.
    void search(std::int64_t count, const float* points, std::int64_t /*neighbours*/, float* distances,
                std::int64_t* labels, const faiss::SearchParameters* /*parameters*/) const override {
        if (points != points_) {
            throw std::logic_error("FAISS searched for other points than it was given");
        }
        execution_.report("clustering", round_, rounds_);
        if (round_ == 0) {
            std::fill_n(labels, count, -1);
        }
        std::atomic<bool> moved = false;
        parallel_for(count, chunk_rows, execution_.silent(), "", [&](const Chunk& chunk) {
            RadialSearch nearest(centres_);
            std::int64_t changes = 0;
            for (skim::Index first = chunk.first, end = first + chunk.count; first < end; first += Search::batch) {
                const skim::Index cells = std::min(Search::batch, end - first);
                nearest.find_panels(panels_[first / simd::panel_cells * d], cells);
                for (skim::Index cell = 0; cell < cells; ++cell) {
                    const auto [distance, centre] = nearest.neighbour(cell);
                    changes |= std::exchange(labels[first + cell], centre) ^ centre;
                    distances[first + cell] = distance;
                }
            }
            if (!moved && changes != 0) {
                moved = true;
            }
        });
        if (!moved && !has_empty_cluster(labels, count)) {  // FAISS would move the centre of an empty one.
            throw Converged{};
        }
    }

private:
    static constexpr skim::Index chunk_rows = 4 * Search::batch;

    [[nodiscard]] bool has_empty_cluster(const std::int64_t* labels, std::int64_t count) const {
        std::vector<std::uint8_t> used(ntotal);
        std::for_each(labels, labels + count, [&](std::int64_t label) { used[label] = 1; });
        return std::find(used.begin(), used.end(), 0) != used.end();
    }

    const float* points_;
    simd::Matrix<> panels_;
    RadialIndex centres_;
    int round_ = -1;
    int rounds_;
    Execution execution_;
};

/// Sets OpenMP's number of threads, which FAISS follows, for this thread and until the end of the scope.
class ScopedThreads {
public:
    explicit ScopedThreads(int threads) : before_(omp_get_max_threads()) { omp_set_num_threads(threads); }
    ~ScopedThreads() { omp_set_num_threads(before_); }
    ScopedThreads(const ScopedThreads&) = delete;
    ScopedThreads& operator=(const ScopedThreads&) = delete;

private:
    int before_;
};

/// Runs FAISS's k-means on all of `points`, moving `centres` from where they start.
inline void faiss_kmeans(const RowMatrix<float>& points, RowMatrix<float>& centres, int rounds,
                         const Execution& execution) {
    const auto cols = static_cast<int>(points.cols());
    faiss::Clustering clustering(cols, static_cast<int>(centres.rows()));
    clustering.niter = rounds;
    clustering.min_points_per_centroid = 1;  // Else FAISS prints a warning.
    clustering.max_points_per_centroid = static_cast<int>(ceil_div(points.rows(), centres.rows()));  // Or subsamples.
    clustering.centroids.assign(centres.data(), centres.data() + centres.size());

    CentreIndex index(points, rounds, {thread_count(execution), execution.progress});
    // Each of FAISS's threads walks through all the points, so only a few of them pay.
    constexpr std::int64_t points_a_thread = 8192;
    const ScopedThreads threads(
        static_cast<int>(std::min<std::int64_t>(thread_count(execution), ceil_div(points.rows(), points_a_thread))));
    try {
        clustering.train(points.rows(), points.data(), index);
    } catch (const Converged&) {  // The centres are final.
    }
    std::ranges::copy(clustering.centroids, centres.data());
    execution.report("clustering", rounds, rounds);
}

}  // namespace skim::detail
