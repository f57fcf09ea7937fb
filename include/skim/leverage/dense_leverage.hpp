#pragma once

// Leverage of a dense matrix, whose units are unknown.

#include <algorithm>
#include <cmath>
#include <vector>

#include "skim/leverage/exact_leverage.hpp"
#include "skim/scaling/standardise.hpp"

namespace skim::detail {

/// The rows of a dense matrix, each column multiplied by a power of two so that no square overflows or vanishes.
class DenseRows {
public:
    /// @param each_column Gives each column its own scale. That leaves full-rank scores as they are, and no others.
    DenseRows(const Cells& cells, const Moments& ranges, bool each_column) : cells_(cells), scales_(cells.cols()) {
        for (Index col = 0; col < cols(); ++col) {
            scales_[col] = std::max(std::abs(ranges.low[col]), std::abs(ranges.high[col]));
        }
        const double largest = scales_.maxCoeff();
        for (double& scale : scales_) {
            scale = std::ldexp(1.0, -std::clamp(std::ilogb(each_column ? scale : largest), -1020, 1020));
        }
    }

    [[nodiscard]] Index rows() const { return cells_.rows(); }
    [[nodiscard]] Index cols() const { return cells_.cols(); }

    void read(Index first, Index count, BlockBuffer& buffer, simd::Rows<double> out) const {
        const Block block = cells_.read(first, count, buffer);
        simd::dispatch_on(block, [=, scales = scales_.data()](auto /*target*/, const auto* values) SKIM_KERNEL {
            for (Index row = 0; row < count; ++row) {
                for (Index col = 0; col < block.cols; ++col) {
                    out[row][col] = values[row * block.row_stride + col * block.col_stride] * scales[col];
                }
            }
        });
    }

    /// The same rows without their zeros. It refers to this object.
    [[nodiscard]] RowSource compressed() const {
        return {rows(), cols(), [this](Index first, RowBuffer& buffer) {
                    const Index count = std::min(read_cells, rows() - first);
                    SparseRows& out = buffer.rows;
                    out.make_room(count * cols());
                    BlockBuffer dense;
                    read(first, count, dense, {out.values.data(), cols()});
                    out.offsets.assign(1, 0);
                    for (Index row = 0, size = 0; row < count; ++row) {
                        for (Index col = 0; col < cols(); ++col) {
                            out.columns[size] = static_cast<std::int32_t>(col);
                            out.values[size] = out.values[row * cols() + col];
                            size += static_cast<Index>(out.values[size] != 0);
                        }
                        out.offsets.push_back(size);
                    }
                }};
    }

private:
    Cells cells_;
    Eigen::ArrayXd scales_;
};

/// Wider matrices are taken for genes, and so for mostly zeros.
inline constexpr Index max_dense_columns = 1024;

inline constexpr Index step_rows = 128;

/// Calls `visit(first row, rows, values)` on each few rows of a tile.
template <typename Visit>
void each_step(const DenseRows& source, const Chunk& tile, const Visit& visit) {
    BlockBuffer buffer;
    // The odd stride keeps a column of a matrix whose width is a power of two from filling one set of the cache.
    simd::Matrix<double> values(step_rows, (simd::padded<double>(source.cols()) / 8 | 1) * 8);
    for (Index first = tile.first; first < tile.first + tile.count; first += step_rows) {
        const Index count = std::min(step_rows, tile.first + tile.count - first);
        source.read(first, count, buffer, values);
        visit(first, count, values);
    }
}

/// AᵀA of one tile, with its rows padded. Only the lower triangle counts.
[[nodiscard]] inline RowMatrix<double> tile_gram(const DenseRows& source, const Chunk& tile) {
    const Index cols = source.cols();
    RowMatrix<double> sums = RowMatrix<double>::Zero(cols, simd::padded<double>(cols));
    each_step(source, tile, [&](Index /*first*/, Index count, const simd::Matrix<double>& values) {
        simd::multiply<double>({cols, cols, count, values, values, rows_of(sums), /*left_transposed=*/true,
                                /*accumulate=*/true, /*lower_only=*/true});
    });
    return sums;
}

/// The squared length of each row of A · `whitening`.
[[nodiscard]] inline std::vector<double> whitened_squares(const DenseRows& source, const RowMatrix<double>& whitening,
                                                          const Execution& execution) {
    const Index kept = whitening.cols();
    const simd::Matrix<double> right = padded_copy(whitening);
    std::vector<double> scores(source.rows());
    PerThread<simd::Matrix<double>> products(execution);
    parallel_for(source.rows(), sum_cells, execution, "scoring the cells", [&](const Chunk& tile) {
        simd::Matrix<double>& product = products.of(tile, step_rows, kept);
        each_step(source, tile, [&](Index first, Index count, const simd::Matrix<double>& values) {
            simd::multiply<double>({count, kept, source.cols(), values, right, product});
            for (Index row = 0; row < count; ++row) {
                scores[first + row] = Eigen::Map<const Eigen::VectorXd>(product[row], kept).squaredNorm();
            }
        });
    });
    return scores;
}

/// What takes a row of A to its entries in the leading `rank` left singular vectors, given AᵀA.
[[nodiscard]] inline RowMatrix<double> whitening_of_gram(const Eigen::MatrixXd& gram, Index rank) {
    const RowMatrix<double> full = gram.selfadjointView<Eigen::Lower>();
    const auto apply = [&](const VectorBlock& block) {
        VectorBlock product(full.rows(), lanczos_block);
        simd::multiply<double>(
            {full.rows(), lanczos_block, full.rows(), rows_of(full), rows_of(block), rows_of(product)});
        return product;
    };
    return whitening(leading_eigenpairs(apply, full.rows(), rank, {.threads = 1}));
}

/// Exact scores for the columns of an embedding, with dense products.
[[nodiscard]] inline std::vector<double> dense_leverage(const DenseRows& source, Index rank,
                                                        const Execution& execution) {
    const Index cols = source.cols();
    const RowMatrix<double> none = RowMatrix<double>::Zero(cols, simd::padded<double>(cols));
    const RowMatrix<double> gram = sum_tiles(source.rows(), none, execution, "correlating the columns",
                                             [&](const Chunk& tile) { return tile_gram(source, tile); });
    return whitened_squares(source, whitening_of_gram(gram.leftCols(cols), rank), execution);
}

}  // namespace skim::detail
