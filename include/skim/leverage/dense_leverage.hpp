#pragma once

// Leverage of a dense matrix, whose units are unknown.

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "skim/leverage/exact_leverage.hpp"
#include "skim/scaling/standardise.hpp"
#include "skim/simd/columns.hpp"

namespace skim::detail {

/// Multiplies each column by a power of two, so that no square overflows or vanishes.
/// @param each_column Gives each column its own scale. That leaves full-rank scores as they are, and no others.
[[nodiscard]] inline Scaling leverage_scaling(const Moments& ranges, bool each_column) {
    std::vector<double> scales(ranges.low.size());
    for (std::size_t col = 0; col < scales.size(); ++col) {
        scales[col] = std::max(std::abs(ranges.low[col]), std::abs(ranges.high[col]));
    }
    const double largest = std::ranges::max(scales);
    for (double& scale : scales) {
        scale = std::ldexp(1.0, -std::clamp(std::ilogb(each_column ? scale : largest), -1020, 1020));
    }
    return {scales, std::vector<double>(scales.size())};
}

/// Reads cells that have a `leverage_scaling()`, in double precision.
class DenseRows {
public:
    explicit DenseRows(const ScaledCells& cells) : cells_(cells.cells), scales_(cells.scaling.scale) {}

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
    std::vector<double> scales_;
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

/// AᵀA as terms that are added strictly in order, which makes the sum the same however the rows are cut into blocks.
struct GramTerms {
    std::vector<RowMatrix<double>> terms;  ///< With padded rows. Only the lower triangle counts.

    void merge(const GramTerms& later) {
        for (const RowMatrix<double>& term : later.terms) {
            terms.front() += term;
        }
    }
};

/// A term for each tile; the first block adds its own.
[[nodiscard]] inline GramTerms leverage_gram_pass(const Part& part) {
    const DenseRows source(part.cells);
    const RowMatrix<double> none = RowMatrix<double>::Zero(source.cols(), simd::padded<double>(source.cols()));
    const auto tile_gram = [&](const Chunk& tile) {
        RowMatrix<double> sums = none;
        each_step(source, tile, [&](Index /*first*/, Index count, const simd::Matrix<double>& values) {
            add_lower_gram(values, count, source.cols(), rows_of(sums));
        });
        return sums;
    };
    if (part.first_row == 0) {
        return {{sum_tiles(source.rows(), none, part.execution, "correlating the columns", tile_gram)}};
    }
    GramTerms result{std::vector<RowMatrix<double>>(ceil_div(source.rows(), sum_cells))};
    parallel_for(source.rows(), sum_cells, part.execution, "correlating the columns",
                 [&](const Chunk& tile) { result.terms[tile.first / sum_cells] = tile_gram(tile); });
    return result;
}

/// The squared length of each row of A · `whitening`.
[[nodiscard]] inline std::vector<double> leverage_scores_pass(const Part& part, const RowMatrix<double>& whitening) {
    const DenseRows source(part.cells);
    const Execution& execution = part.execution;
    const Index kept = whitening.cols();
    const simd::Matrix<double> right = padded_copy(whitening);
    std::vector<double> scores(source.rows());
    PerThread<simd::Matrix<double>> products(execution);
    parallel_for(source.rows(), sum_cells, execution, "scoring the cells", [&](const Chunk& tile) {
        simd::Matrix<double>& product = products.of(tile, step_rows, kept);
        each_step(source, tile, [&](Index first, Index count, const simd::Matrix<double>& values) {
            simd::multiply<double>({count, kept, source.cols(), values, right, product});
            for (Index row = 0; row < count; ++row) {
                scores[first + row] = dot(product[row], product[row], kept);
            }
        });
    });
    return scores;
}

/// What takes a row of A to its entries in the leading `rank` left singular vectors, given the lower triangle of AᵀA.
[[nodiscard]] inline RowMatrix<double> whitening_of_gram(RowMatrix<double> gram, Index rank) {
    const Index size = gram.rows();
    mirror_lower(rows_of(gram), size, {.threads = 1});
    const auto apply = [&](const VectorBlock& block) {
        VectorBlock product(size, lanczos_block);
        simd::multiply<double>({size, lanczos_block, size, rows_of(gram), rows_of(block), rows_of(product)});
        return product;
    };
    return whitening(leading_eigenpairs(apply, size, rank, {.threads = 1}));
}

/// Exact scores for the columns of an embedding, with dense products.
[[nodiscard]] inline std::vector<double> dense_leverage(const ScaledCells& cells, Index rank,
                                                        const Execution& execution) {
    RowMatrix<double> gram = std::move(run_pass(leverage_gram_pass, {cells, execution}).terms.front());
    return run_pass(leverage_scores_pass, {cells, execution}, whitening_of_gram(std::move(gram), rank));
}

}  // namespace skim::detail
