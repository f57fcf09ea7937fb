#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

#include "skim/core/checks.hpp"
#include "skim/core/types.hpp"

namespace skim {

/// Consecutive cells of a sparse matrix, compressed by row, in someone else's memory.
///
/// Cell i holds the entries from `offsets[i]` to `offsets[i + 1]`. Its genes are distinct and in range, but need not
/// ascend; its values are finite, and may include zeros.
struct SparseBlock {
    std::span<const Index> offsets;  ///< One more than there are cells, starting at 0.
    std::span<const std::int32_t> genes;
    std::span<const float> values;

    [[nodiscard]] Index rows() const { return std::ssize(offsets) - 1; }
};

/// Memory that a reader may fill. Each thread has its own, and reuses it from block to block.
struct SparseBuffer {
    std::vector<Index> offsets;
    std::vector<std::int32_t> genes;
    std::vector<float> values;

    [[nodiscard]] SparseBlock block() const { return {offsets, genes, values}; }
};

/// A sparse matrix of cells by genes, in memory or streamed: what `Cells` is for an embedding.
class Counts {
public:
    /// Returns the `count` cells from cell `first`, in `buffer` or in memory that outlives the `Counts`. Several
    /// threads call it at once, for any cells and in any order. It throws rather than break a promise of `SparseBlock`.
    using Reader = std::function<SparseBlock(Index first, Index count, SparseBuffer& buffer)>;

    Counts(Index rows, Index cols, Reader reader) : rows_(rows), cols_(cols), reader_(std::move(reader)) {}

    [[nodiscard]] Index rows() const { return rows_; }
    [[nodiscard]] Index cols() const { return cols_; }

    /// The `count` cells from cell `first`, valid until `buffer` is used again.
    [[nodiscard]] SparseBlock read(Index first, Index count, SparseBuffer& buffer) const {
        return reader_(first, count, buffer);
    }

private:
    Index rows_;
    Index cols_;
    Reader reader_;
};

namespace detail {

/// Counts are read this many cells at a time, which fit a core's cache.
inline constexpr Index read_cells = 64;

inline void check_shape(const Counts& counts) {
    if (counts.rows() < 1 || counts.cols() < 1) {
        throw std::invalid_argument(message("the matrix is empty: it has ", counts.rows(), " cells and ", counts.cols(),
                                            " genes, and needs at least one of each"));
    }
}

/// Calls `visit(genes, values)` on each of `count` cells in turn.
template <typename Visit>
void each_cell(const Counts& counts, Index first, Index count, SparseBuffer& buffer, const Visit& visit) {
    for (Index start = first; start < first + count; start += read_cells) {
        const SparseBlock block = counts.read(start, std::min(read_cells, first + count - start), buffer);
        for (Index cell = 0; cell < block.rows(); ++cell) {
            const Index begin = block.offsets[cell];
            const Index size = block.offsets[cell + 1] - begin;
            visit(block.genes.subspan(begin, size), block.values.subspan(begin, size));
        }
    }
}

}  // namespace detail
}  // namespace skim
