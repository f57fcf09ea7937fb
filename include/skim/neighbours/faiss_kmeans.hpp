#pragma once

#include <faiss/Clustering.h>
#include <faiss/Index.h>
#include <omp.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <set>
#include <stdexcept>
#include <utility>

#include "skim/core/parallel.hpp"
#include "skim/neighbours/radial_search.hpp"
#include "skim/simd/transpose.hpp"

namespace skim::detail {

/// Assigns points for FAISS's k-means. It is several times faster than the flat index and, using no BLAS, gives the
/// same answer with any number of threads.
class CentreIndex final : public faiss::Index {
public:
    /// @param points All that will be searched for. Searches are fastest if they are in order of norm.
    /// @param rounds FAISS's number of rounds, which is cut short once no point changes its centre.
    CentreIndex(const RowMatrix<float>& points, int& rounds, Execution execution)
        : faiss::Index(points.cols()),
          points_(points.data()),
          panels_(ceil_div(points.rows(), simd::panel_cells) * d, simd::panel_cells),
          rounds_(&rounds),
          execution_(std::move(execution)) {
        each_panel(points.rows(), [&](std::int64_t first, std::int64_t count) {
            simd::transpose({&points(first, 0), d}, count, d, panels_.from(first / simd::panel_cells * d));
        });
    }

    void add(std::int64_t count, const float* centres) override {
        centres_ =
            RadialIndex(Eigen::Map<const RowMatrix<float>>(centres, count, d));  // k-means resets before it adds.
        ntotal = count;
    }

    void reset() override { ntotal = 0; }

    void search(std::int64_t count, const float* points, std::int64_t /*neighbours*/, float* distances,
                std::int64_t* labels, const faiss::SearchParameters* /*parameters*/) const override {
        if (points != points_) {
            throw std::logic_error("FAISS searched for other points than it was given");
        }
        execution_.report("clustering", round_, *rounds_);
        if (round_++ == 0) {
            std::fill_n(labels, count, -1);
        }
        std::atomic<bool> moved = false;
        each_panel(count, [&](std::int64_t first, std::int64_t cells) {
            std::int64_t changes = 0;
            centres_.search(panels_[first / simd::panel_cells * d], cells,
                            [&](std::int64_t cell, std::int32_t centre, float distance) {
                                changes |= std::exchange(labels[first + cell], centre) ^ centre;
                                distances[first + cell] = distance;
                            });
            if (!moved && changes != 0) {
                moved = true;
            }
        });
        // An empty cluster is about to be moved, so the next round may still differ.
        if (!moved && std::ssize(std::set(labels, labels + count)) == ntotal) {
            *rounds_ = round_;
        }
    }

private:
    template <typename Visit>
    void each_panel(std::int64_t count, const Visit& visit) const {
        parallel_for(count, 16 * simd::panel_cells, execution_.silent(), "", [&](const Chunk& chunk) {
            const std::int64_t end = chunk.first + chunk.count;
            for (std::int64_t first = chunk.first; first < end; first += simd::panel_cells) {
                visit(first, std::min(simd::panel_cells, end - first));
            }
        });
    }

    const float* points_;
    simd::Matrix<> panels_;
    RadialIndex centres_;
    int* rounds_;
    Execution execution_;
    mutable int round_ = 0;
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

    CentreIndex index(points, clustering.niter, {thread_count(execution), execution.progress});
    // Each of FAISS's threads walks through all the points, so only a few of them pay.
    constexpr std::int64_t points_a_thread = 8192;
    const ScopedThreads threads(
        static_cast<int>(std::min<std::int64_t>(thread_count(execution), ceil_div(points.rows(), points_a_thread))));
    clustering.train(points.rows(), points.data(), index);
    std::ranges::copy(clustering.centroids, centres.data());
    execution.report("clustering", rounds, rounds);
}

}  // namespace skim::detail
