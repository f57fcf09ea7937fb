#pragma once

// AᵀA for a sparse A, in one pass. A few genes are seen in most cells and most genes in few, so columns are ranked by
// their number of entries. Products with the common columns (the head) use vector code on dense strips, and among the
// commonest of those (the core) both sides are dense. Products among the rare ones (the tail) are scattered one by one.

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "skim/core/smallest.hpp"
#include "skim/linalg/dense_gram.hpp"
#include "skim/linalg/sparse_rows.hpp"
#include "skim/simd/multiply.hpp"

namespace skim::detail {

/// Rows are added to the Gram matrix this many at a time, so that a dense strip of them stays in a core's cache.
inline constexpr Index gram_panel_rows = 512;
inline constexpr Index gram_strip = 32;

/// AᵀA, with its rows and columns in an order of its own.
struct Gram {
    std::vector<Index> order;  ///< The column of A at each place.
    simd::Matrix<double> products;
};

/// Some rows of A, laid out for `add_strip` and `add_tail`. Columns are numbered by rank.
class GramPanel {
public:
    GramPanel(Index core, Index head) : core_(core), head_(head), dense_core_(core, gram_panel_rows) {}

    void load(const RowSource& source, const Chunk& rows, std::span<const std::int32_t> rank_of) {
        by_row_.offsets.assign(1, 0);
        source.each_block(rows, buffer_, [&](Index /*first*/, const SparseRows& block) { by_row_.append(block); });
        for (std::int32_t& col : std::span(by_row_.columns).first(by_row_.size())) {
            col = rank_of[col];
        }
        by_column_.transpose(by_row_, source.cols);
        sort_tail();
        std::fill_n(dense_core_[0], dense_core_.size(), 0.0);
        each_entry(0, core_, [&](Index row, Index col, double value) { dense_core_[col][row] = value; });
    }

    /// Adds the products of the `gram_strip` columns from `first` with themselves and all later columns.
    void add_strip(Index first, simd::Matrix<double>& strip, simd::Rows<double> gram) const {
        const Index width = std::min(gram_strip, head_ - first);
        std::fill_n(strip[0], by_row_.rows() * strip.stride(), 0.0);
        each_entry(first, first + width, [&](Index row, Index col, double value) { strip[row][col - first] = value; });
        if (first < core_) {
            simd::multiply<double>({core_ - first, width, by_row_.rows(), dense_core_.from(first), strip,
                                    gram.from(first, first), /*left_transposed=*/false, /*accumulate=*/true});
        }
        const Index first_sparse = std::max(first, core_);
        by_column_.multiply({first_sparse, by_column_.rows() - first_sparse}, strip, width,
                            gram.from(first_sparse, first));
    }

    /// Adds the products of the tail's column `col` with the tail up to itself.
    void add_tail(Index col, double* __restrict sums) const {
        const std::int32_t* const columns = by_row_.columns.data();
        const double* const values = by_row_.values.data();
        const Index end = by_column_.offsets[col + 1];
        for (Index at = by_column_.offsets[col]; at < end; ++at) {
            const Index ahead = by_row_.offsets[by_column_.columns[std::min(at + 2, end - 1)]];
            __builtin_prefetch(columns + ahead);
            __builtin_prefetch(values + ahead);
            __builtin_prefetch(values + ahead + 8);
            const double factor = by_column_.values[at];
            const Index last = places_[at];
#pragma GCC unroll 4
            for (Index other = by_row_.offsets[by_column_.columns[at]]; other <= last; ++other) {
                sums[columns[other]] += factor * values[other];
            }
        }
    }

private:
    /// Calls `visit(row, col, value)` on the entries of the columns from `begin` to `end`.
    template <typename Visit>
    void each_entry(Index begin, Index end, const Visit& visit) const {
        for (Index col = begin; col < end; ++col) {
            for (Index at = by_column_.offsets[col]; at < by_column_.offsets[col + 1]; ++at) {
                visit(by_column_.columns[at], col, by_column_.values[at]);
            }
        }
    }

    /// Leaves only the tail in `by_row_`, with each row's columns ascending.
    void sort_tail() {
        std::ranges::fill(by_row_.offsets, 0);
        for (Index at = by_column_.offsets[head_]; at < by_column_.size(); ++at) {
            ++by_row_.offsets[by_column_.columns[at] + 1];
        }
        std::partial_sum(by_row_.offsets.begin(), by_row_.offsets.end(), by_row_.offsets.begin());
        places_.resize(by_column_.columns.size());
        std::vector<Index> next = by_row_.offsets;
        for (Index col = head_; col < by_column_.rows(); ++col) {
            for (Index at = by_column_.offsets[col]; at < by_column_.offsets[col + 1]; ++at) {
                const Index to = next[by_column_.columns[at]]++;
                by_row_.columns[to] = static_cast<std::int32_t>(col);
                by_row_.values[to] = by_column_.values[at];
                places_[at] = static_cast<std::int32_t>(to);
            }
        }
    }

    Index core_;
    Index head_;
    simd::Matrix<double> dense_core_;  ///< One row for each column.
    RowBuffer buffer_;
    SparseRows by_row_;
    SparseRows by_column_;
    std::vector<std::int32_t> places_;  ///< Where each of the tail's entries in `by_column_` lies in `by_row_`.
};

/// Adds panels to the lower triangle. Each job has its own part of it and takes the panels in order, so the sums do
/// not depend on the threads.
inline void add_panels(std::span<const GramPanel> panels, Index head, Gram& gram,
                       PerThread<simd::Matrix<double>>& strips, const Execution& execution) {
    const Index cols = std::ssize(gram.order);
    parallel_for(cols, gram_strip, execution.silent(), "", [&](const Chunk& job) {
        for (const GramPanel& panel : panels) {
            if (job.first < head) {
                panel.add_strip(job.first, strips.of(job, gram_panel_rows, gram_strip), gram.products);
                continue;
            }
            for (Index col = job.first; col < job.first + job.count; ++col) {
                panel.add_tail(col, gram.products[col]);
            }
        }
    });
}

/// @param entries The number of entries in each column.
[[nodiscard]] inline Gram gram_of(const RowSource& source, const Eigen::ArrayXd& entries, const Execution& execution) {
    constexpr double head_share = 0.1;   // Of the rows. Above it, vector code beats scattering.
    constexpr double core_share = 0.45;  // Above it, multiplying zeros beats skipping them.
    constexpr int max_panels = 8;
    constexpr std::string_view stage = "correlating the genes";
    Gram gram{smallest_first(source.cols, source.cols, [&](Index col) { return -entries[col]; }),
              {source.cols, source.cols}};
    std::vector<std::int32_t> rank_of(source.cols);
    for (Index rank = 0; rank < source.cols; ++rank) {
        rank_of[gram.order[rank]] = static_cast<std::int32_t>(rank);
    }
    const auto columns_above = [&](double share) -> Index {
        return std::count_if(entries.data(), entries.data() + entries.size(),
                             [&](double count) { return count >= share * static_cast<double>(source.rows); });
    };
    const Index core = columns_above(core_share);
    const Index common = columns_above(head_share);
    const Index head = std::min(source.cols, ceil_div(common, gram_strip) * gram_strip);

    std::vector<GramPanel> panels(std::min(thread_count(execution), max_panels), GramPanel(core, head));
    PerThread<simd::Matrix<double>> strips(execution);
    const Index batch = std::ssize(panels) * gram_panel_rows;
    for (Index first = 0; first < source.rows; first += batch) {
        execution.report(stage, first, source.rows);
        const Index count = std::min(batch, source.rows - first);
        parallel_for(count, gram_panel_rows, execution.silent(), stage, [&](const Chunk& rows) {
            panels[rows.first / gram_panel_rows].load(source, {first + rows.first, rows.count}, rank_of);
        });
        add_panels(std::span(panels).first(ceil_div(count, gram_panel_rows)), head, gram, strips, execution);
    }
    mirror_lower(gram.products, source.cols, execution);
    execution.report(stage, source.rows, source.rows);
    return gram;
}

}  // namespace skim::detail
