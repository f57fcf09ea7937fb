#pragma once

// The matrices that PCA and leverage decompose: sparse, in double precision, and read a block at a time.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <string_view>
#include <vector>

#include "skim/core/counts.hpp"
#include "skim/core/sum_tiles.hpp"
#include "skim/linalg/vectors.hpp"
#include "skim/simd/multiply_sparse.hpp"

namespace skim::detail {

/// A matrix compressed by row. To save zeroing, `columns` and `values` may be longer than `size()`.
struct SparseRows {
    std::vector<Index> offsets = {0};
    std::vector<std::int32_t> columns = {};
    std::vector<double> values = {};

    [[nodiscard]] Index rows() const { return std::ssize(offsets) - 1; }
    [[nodiscard]] Index size() const { return offsets.back(); }

    void make_room(Index entries) {
        if (entries > std::ssize(columns)) {
            columns.resize(entries);
            values.resize(entries);
        }
    }

    void append(const SparseRows& block) {
        const Index begin = size();
        make_room(begin + block.size());
        std::copy_n(block.columns.begin(), block.size(), columns.begin() + begin);
        std::copy_n(block.values.begin(), block.size(), values.begin() + begin);
        for (Index row = 1; row <= block.rows(); ++row) {
            offsets.push_back(begin + block.offsets[row]);
        }
    }

    /// Becomes the transpose of `other`, which has `cols` columns.
    void transpose(const SparseRows& other, Index cols) {
        offsets.assign(cols + 1, 0);
        for (const std::int32_t col : std::span(other.columns).first(other.size())) {
            ++offsets[col + 1];
        }
        std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
        make_room(size());
        std::vector<Index> next = offsets;
        for (Index row = 0; row < other.rows(); ++row) {
            for (Index at = other.offsets[row]; at < other.offsets[row + 1]; ++at) {
                const Index to = next[other.columns[at]]++;
                columns[to] = static_cast<std::int32_t>(row);
                values[to] = other.values[at];
            }
        }
    }

    /// Adds the product of some rows with `cols` columns of `right` to `out`.
    void multiply(const Chunk& part, simd::Rows<const double> right, Index cols, simd::Rows<double> out) const {
        simd::multiply_sparse({part.count, cols, &offsets[part.first], columns.data(), values.data(), right, out});
    }
};

/// The working memory of one thread that reads a `RowSource`.
struct RowBuffer {
    SparseBuffer counts;
    SparseRows rows;
};

/// A matrix that is read in blocks of `read_cells` rows, by several threads at once.
struct RowSource {
    Index rows = 0;
    Index cols = 0;
    /// Puts the block that starts at row `first`, a multiple of `read_cells`, in `buffer.rows`.
    std::function<void(Index first, RowBuffer& buffer)> read;

    /// Calls `visit(first row, block)` on the blocks of a chunk, in order.
    template <typename Visit>
    void each_block(const Chunk& chunk, RowBuffer& buffer, const Visit& visit) const {
        for (Index first = chunk.first; first < chunk.first + chunk.count; first += read_cells) {
            read(first, buffer);
            visit(first, buffer.rows);
        }
    }
};

/// One row for each column of a matrix: its number of entries, their sum and the sum of their squares.
using ColumnSums = Eigen::Array<double, Eigen::Dynamic, 3, Eigen::RowMajor>;

[[nodiscard]] inline ColumnSums sum_columns(const RowSource& source, const Execution& execution) {
    const ColumnSums none = ColumnSums::Zero(source.cols, 3);
    PerThread<RowBuffer> buffers(execution);
    return sum_tiles(source.rows, none, execution, "normalising", [&](const Chunk& tile) {
        ColumnSums sums = none;
        source.each_block(tile, buffers.of(tile), [&](Index /*first*/, const SparseRows& block) {
            for (Index at = 0; at < block.size(); ++at) {
                const double value = block.values[at];
                double* const column = &sums(block.columns[at], 0);
                column[0] += 1;
                column[1] += value;
                column[2] += value * value;
            }
        });
        return sums;
    });
}

/// The number of entries in each column.
[[nodiscard]] inline Eigen::ArrayXd entries_of(const ColumnSums& sums) {
    Eigen::ArrayXd entries(sums.rows());
    copy_block(sums.data(), sums.cols(), sums.rows(), 1, entries.data(), 1);
    return entries;
}

[[nodiscard]] inline simd::Matrix<double> padded_copy(const RowMatrix<double>& matrix) {
    simd::Matrix<double> tile(matrix.rows(), matrix.cols());
    for (Index row = 0; row < matrix.rows(); ++row) {
        std::copy_n(matrix.data() + row * matrix.cols(), matrix.cols(), tile[row]);
    }
    return tile;
}

/// Calls `visit(row, its product with right)` on every row, from several threads.
inline void each_product(const RowSource& source, const simd::Matrix<double>& right, Index cols,
                         const Execution& execution, std::string_view stage,
                         FunctionRef<void(Index row, const double* product)> visit) {
    PerThread<RowBuffer> buffers(execution);
    PerThread<simd::Matrix<double>> products(execution);
    parallel_for(source.rows, 4 * read_cells, execution, stage, [&](const Chunk& chunk) {
        simd::Matrix<double>& product = products.of(chunk, read_cells, cols);
        source.each_block(chunk, buffers.of(chunk), [&](Index first, const SparseRows& block) {
            std::fill_n(product[0], product.size(), 0.0);
            block.multiply({0, block.rows()}, right, cols, product);
            for (Index row = 0; row < block.rows(); ++row) {
                visit(first + row, product[row]);
            }
        });
    });
}

}  // namespace skim::detail
