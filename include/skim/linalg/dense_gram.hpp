#pragma once

#include <algorithm>

#include "skim/core/parallel.hpp"
#include "skim/simd/multiply.hpp"

namespace skim::detail {

/// Adds AᵀA to the lower triangle of `gram`, whose rows are padded. Each entry is summed in the order of A's rows.
inline void add_lower_gram(simd::Rows<const double> matrix, Index rows, Index cols, simd::Rows<double> gram,
                           const Execution& execution = {.threads = 1}) {
    constexpr Index strip = 96;
    constexpr Index depth = 128;
    parallel_for(cols, strip, execution, "correlating the genes", [&](const Chunk& part) {
        for (Index row = 0; row < rows; row += depth) {
            simd::multiply<double>({.rows = cols - part.first,
                                    .cols = part.count,
                                    .depth = std::min(depth, rows - row),
                                    .left = matrix.from(row, part.first),
                                    .right = matrix.from(row, part.first),
                                    .out = gram.from(part.first, part.first),
                                    .left_transposed = true,
                                    .accumulate = true,
                                    .lower_only = true});
        }
    });
}

/// Copies the lower triangle of a square matrix to the upper.
inline void mirror_lower(simd::Rows<double> matrix, Index size, const Execution& execution) {
    parallel_for(size, 16, execution.silent(), "", [&](const Chunk& rows) {
        for (Index col = rows.first; col < size; ++col) {
            for (Index row = rows.first; row < std::min(col, rows.first + rows.count); ++row) {
                matrix[row][col] = matrix[col][row];
            }
        }
    });
}

}  // namespace skim::detail
