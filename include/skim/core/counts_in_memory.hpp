#pragma once

// Ways to make `Counts` from what is in memory.

#include <Eigen/SparseCore>
#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

#include "skim/core/cells.hpp"
#include "skim/core/checks.hpp"
#include "skim/core/counts.hpp"
#include "skim/core/parallel.hpp"
#include "skim/core/sparse_entries.hpp"

namespace skim {

namespace detail {

inline void start_cells(SparseBuffer& buffer) {
    buffer.offsets.assign(1, 0);
    buffer.genes.clear();
    buffer.values.clear();
}

inline void append_cell(const SparseBlock& block, Index cell, SparseBuffer& to) {
    const Index begin = block.offsets[cell];
    const Index end = block.offsets[cell + 1];
    to.genes.insert(to.genes.end(), block.genes.begin() + begin, block.genes.begin() + end);
    to.values.insert(to.values.end(), block.values.begin() + begin, block.values.begin() + end);
    to.offsets.push_back(std::ssize(to.genes));
}

/// The cells in `buffer`, which start at cell `first`, mended and with their genes ascending.
[[nodiscard]] inline SparseBlock valid_cells(SparseBuffer& buffer, Index first, Index cols) {
    const std::optional<SparseFault> fault = mend_rows(buffer, cols, GeneOrder::ascending);
    if (!fault) {
        return buffer.block();
    }
    const Index cell = first + fault->row;
    if (fault->gene) {
        throw std::invalid_argument(message("cell ", cell, ", gene ", *fault->gene, " (counted from 0) is ",
                                            std::isnan(fault->value) ? "NaN" : "infinite or above 3e38",
                                            ": every value must be finite"));
    }
    throw std::invalid_argument(message("cell ", cell, " (counted from 0) has a gene index outside 0 to ", cols - 1));
}

}  // namespace detail

/// Counts in the three arrays of a CSR matrix of cells by genes, with any integer and value types.
///
/// Nothing is copied, so the arrays must outlive the result. Genes may come in any order, and repeats are summed.
/// @throws std::invalid_argument if the arrays do not fit together; on reading, if an entry is out of range.
template <typename Offset, typename Gene, typename Value>
[[nodiscard]] Counts counts_from_csr(Index cols, std::span<const Offset> offsets, std::span<const Gene> genes,
                                     std::span<const Value> values) {
    detail::check_range("the number of genes", cols, 0, std::numeric_limits<std::int32_t>::max());
    if (offsets.empty() || std::cmp_less(offsets.front(), 0) || !std::ranges::is_sorted(offsets) ||
        std::cmp_greater(offsets.back(), std::min(genes.size(), values.size()))) {
        throw std::invalid_argument("the offsets of a CSR matrix must ascend, from 0 to at most its number of entries");
    }
    return {std::ssize(offsets) - 1, cols, [=](Index first, Index count, SparseBuffer& buffer) {
                detail::slice_offsets(offsets, first, count, buffer.offsets);
                detail::fit_entries(buffer);
                const std::size_t size = buffer.genes.size();
                std::ranges::transform(genes.subspan(offsets[first], size), buffer.genes.begin(), [](Gene gene) {
                    return std::in_range<std::int32_t>(gene) ? static_cast<std::int32_t>(gene) : -1;
                });
                std::ranges::transform(values.subspan(offsets[first], size), buffer.values.begin(),
                                       [](Value value) { return static_cast<float>(value); });
                return detail::valid_cells(buffer, first, cols);
            }};
}

/// Counts in an Eigen sparse matrix or expression of cells by genes. For genes by cells, pass `matrix.transpose()`.
///
/// A compressed matrix that keeps each cell's entries together is not copied, and must outlive the result.
template <typename Derived>
[[nodiscard]] Counts counts_from_sparse(const Eigen::SparseMatrixBase<Derived>& matrix) {
    using Scalar = typename Derived::Scalar;
    using Position = typename Derived::StorageIndex;
    if constexpr (Derived::IsRowMajor != 0 && (Derived::Flags & Eigen::CompressedAccessBit) != 0) {
        if (const Derived& rows = matrix.derived(); rows.isCompressed()) {
            const std::span<const Position> offsets(rows.outerIndexPtr(), rows.rows() + 1);
            return counts_from_csr(rows.cols(), offsets,
                                   std::span<const Position>(rows.innerIndexPtr(), offsets.back()),
                                   std::span<const Scalar>(rows.valuePtr(), offsets.back()));
        }
    }
    const auto copy = std::make_shared<Eigen::SparseMatrix<Scalar, Eigen::RowMajor, Position>>(matrix.derived());
    copy->makeCompressed();
    return {copy->rows(), copy->cols(),
            [copy, view = counts_from_sparse(*copy)](Index first, Index count, SparseBuffer& buffer) {
                return view.read(first, count, buffer);
            }};
}

/// Counts in a dense matrix of cells by genes, which is not copied.
/// @throws std::invalid_argument on reading, if a value is not finite.
[[nodiscard]] inline Counts counts_from_dense(const Cells& cells) {
    detail::check_range("the number of genes", cells.cols(), 0, std::numeric_limits<std::int32_t>::max());
    return {cells.rows(), cells.cols(), [cells](Index first, Index count, SparseBuffer& buffer) {
                BlockBuffer dense;
                const Block block = cells.read(first, count, dense);
                buffer.offsets.assign(1, 0);
                detail::append_nonzero(block, buffer);
                detail::fit_entries(buffer);
                return detail::valid_cells(buffer, first, cells.cols());
            }};
}

/// Some of the cells, read from `counts` on demand.
/// @throws std::invalid_argument unless `rows` are ascending and distinct rows of `counts`.
[[nodiscard]] inline Counts subset_cells(const Counts& counts, std::span<const Index> rows) {
    detail::check_rows(rows, counts.rows());
    if (std::ssize(rows) == counts.rows()) {
        return counts;
    }
    const auto kept = std::make_shared<const std::vector<Index>>(rows.begin(), rows.end());
    return {std::ssize(rows), counts.cols(), [counts, kept](Index first, Index count, SparseBuffer& buffer) {
                constexpr Index max_gap = 2;  // Cells this close are fetched by one read.
                const std::span<const Index> wanted = std::span(*kept).subspan(first, count);
                SparseBuffer window;
                detail::start_cells(buffer);
                for (Index begin = 0, end = 1; begin < count; begin = end++) {
                    while (end < count && wanted[end] - wanted[end - 1] <= max_gap) {
                        ++end;
                    }
                    const SparseBlock block = counts.read(wanted[begin], wanted[end - 1] - wanted[begin] + 1, window);
                    for (Index at = begin; at < end; ++at) {
                        detail::append_cell(block, wanted[at] - wanted[begin], buffer);
                    }
                }
                return buffer.block();
            }};
}

}  // namespace skim
