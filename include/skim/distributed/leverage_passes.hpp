#pragma once

// What exact leverage on an embedding needs to run on one block of rows.

#include <vector>

#include "skim/leverage/dense_leverage.hpp"

namespace skim {

/// What all blocks must share to scale their columns alike.
struct ColumnScales {
    std::vector<double> low;
    std::vector<double> high;
    bool each_column = false;

    [[nodiscard]] detail::DenseRows apply(const Cells& block) const { return {block, {low, high, {}}, each_column}; }
};

namespace detail {

/// `tile_gram()` of each tile of `sum_cells` rows, one below another.
[[nodiscard]] inline RowMatrix<double> tile_grams(const DenseRows& source) {
    const Index cols = source.cols();
    RowMatrix<double> grams(ceil_div(source.rows(), sum_cells) * cols, cols);
    parallel_for(source.rows(), sum_cells, {.threads = 1}, "", [&](const Chunk& tile) {
        grams.middleRows(tile.first / sum_cells * cols, cols) = tile_gram(source, tile).leftCols(cols);
    });
    return grams;
}

}  // namespace detail
}  // namespace skim
