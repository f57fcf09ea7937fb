#pragma once

#include <algorithm>
#include <cmath>
#include <mutex>
#include <utility>
#include <vector>

#include "skim/core/parallel.hpp"
#include "skim/methods/skim/linear_model.hpp"
#include "skim/scaling/scaled_reader.hpp"
#include "skim/scaling/standardise.hpp"
#include "skim/simd/multiply.hpp"

namespace skim {

/// For each mini-batch, the sum of z z' over its cells z = (x, 1): all that training needs to know of them.
///
/// Each tile's share is rounded to a grid on which addition is exact, so blocks merge in any order to the same bits.
struct BatchGrams {
    RowMatrix<double> sums;  ///< One row a batch: the lower triangle, row after row.

    void merge(const BatchGrams& other) {
        if (sums.size() == 0) {
            sums = other.sums;
        } else if (other.sums.size() > 0) {
            sums += other.sums;
        }
    }
};

namespace detail {

/// Sums that several threads may add to, with a lock for each batch.
struct SharedGrams {
    BatchGrams grams;
    std::vector<std::mutex> locks;
};

/// One thread's part of `batch_grams_pass()`.
class GramAccumulator {
public:
    GramAccumulator(const ScaledCells& block, const BatchPlan& plan)
        : reader_(block),
          plan_(plan),
          width_(block.cols() + 1),
          // An odd number, so that the batches do not compete for the same cache sets.
          capacity_((ceil_div(std::min(tile_rows, block.rows()), plan.batches()) + 1) | 1),
          // Standardised cells have a mean square of 4, so no sum reaches this.
          grid_(std::ldexp(3.0, std::ilogb(8.0 * static_cast<double>(plan.cells() * width_)))),
          rows_(simd::panel_cells, width_),
          sorted_(plan.batches() * capacity_, width_),
          gram_(width_, width_) {
        for (Index row = 0; row < simd::panel_cells; ++row) {
            rows_[row][width_ - 1] = 1;
        }
    }

    void add_tile(const Chunk& tile, Index first_row, SharedGrams& shared) {
        const std::vector<Index> sizes = sort_by_batch(reader_.read(tile.first, tile.count), first_row + tile.first);
        for (Index turn = 0; turn < plan_.batches(); ++turn) {
            const Index batch = (turn + tile.thread) % plan_.batches();  // So that threads seldom wait for one lock.
            const simd::Rows<const float> cells = sorted_.from(batch * capacity_);
            simd::multiply<float>({.rows = width_,
                                   .cols = width_,
                                   .depth = sizes[batch],
                                   .left = cells,
                                   .right = cells,
                                   .out = gram_,
                                   .left_transposed = true,
                                   .lower_only = true});
            const std::scoped_lock lock(shared.locks[batch]);
            add_on_grid(gram_, width_, grid_, &shared.grams.sums(batch, 0));
        }
    }

private:
    /// Scales a tile into `sorted_`, and returns the size of each batch there.
    std::vector<Index> sort_by_batch(const Block& tile, Index first_row) {
        const Index batches = plan_.batches();
        std::vector<Index> sizes(batches);
        Index batch = 0;
        Index left_in_run = 0;
        for (Index first = 0; first < tile.rows; first += simd::panel_cells) {
            const Index count = std::min(simd::panel_cells, tile.rows - first);
            reader_.scale(tile.slice(first, count), rows_);
            simd::prefetch(tile.slice(first + count, std::min(count, tile.rows - first - count)));
            for (Index row = 0; row < count; ++row, --left_in_run) {
                if (left_in_run == 0) {
                    batch = plan_.batch_of(first_row + first + row);
                    left_in_run = batches - (first_row + first + row) % batches;
                }
                std::copy_n(rows_[row], rows_.stride(), sorted_[batch * capacity_ + sizes[batch]++]);
                batch = batch + 1 < batches ? batch + 1 : 0;
            }
        }
        return sizes;
    }

    static void add_on_grid(simd::Rows<const float> gram, Index width, double grid, double* sums) {
        simd::dispatch([=](auto /*target*/) SKIM_KERNEL {
            for (Index row = 0; row < width; ++row) {
                const float* from = gram[row];
                double* to = sums + row * (row + 1) / 2;
#pragma omp simd
                for (Index col = 0; col <= row; ++col) {
                    to[col] += (from[col] + grid) - grid;
                }
            }
        });
    }

    ScaledReader reader_;
    BatchPlan plan_;
    Index width_;
    Index capacity_;
    double grid_;
    simd::Matrix<> rows_;
    simd::Matrix<> sorted_;
    simd::Matrix<> gram_;
};

}  // namespace detail

/// Sums standardised cells.
[[nodiscard]] inline BatchGrams batch_grams_pass(const detail::Part& part, const BatchPlan& plan) {
    const ScaledCells& block = part.cells;
    const Execution& execution = part.execution;
    // Each thread has its own sums while they are small, and shares them once they would fill the caches.
    constexpr Index most_values = Index{2} << 20;
    const Index entries = (block.cols() + 1) * (block.cols() + 2) / 2;
    const Index threads = std::min<Index>(detail::thread_count(execution), detail::ceil_div(block.rows(), tile_rows));
    std::vector<detail::SharedGrams> copies(
        std::max<Index>(1, std::min(threads, most_values / (plan.batches() * entries))));
    for (detail::SharedGrams& copy : copies) {
        copy = {{RowMatrix<double>::Zero(plan.batches(), entries)}, std::vector<std::mutex>(plan.batches())};
    }
    detail::PerThread<detail::GramAccumulator> accumulators(execution);
    detail::parallel_for(block.rows(), tile_rows, execution, "summing the batches", [&](const detail::Chunk& tile) {
        accumulators.of(tile, block, plan).add_tile(tile, part.first_row, copies[tile.thread % copies.size()]);
    });
    for (const detail::SharedGrams& copy : std::span(copies).subspan(1)) {
        copies.front().grams.merge(copy.grams);
    }
    return std::move(copies.front().grams);
}

}  // namespace skim
