#pragma once

#include <algorithm>

#include "skim/simd/matrix.hpp"
#include "skim/simd/vector.hpp"

namespace skim::simd {

/// The product `out = left * right`, or `out += left * right`.
///
/// `right` and `out` are read and written in whole vectors, so their rows must be padded as a `Matrix`'s are.
template <typename Scalar = float>
struct Product {
    Index rows = 0;
    Index cols = 0;
    Index depth = 0;
    Rows<const Scalar> left;   ///< rows x depth, or depth x rows if `left_transposed`.
    Rows<const Scalar> right;  ///< depth x cols.
    Rows<Scalar> out;          ///< rows x cols.
    bool left_transposed = false;
    bool accumulate = false;
    bool lower_only = false;  ///< For a symmetric result: only what is on or below the diagonal is sure to be written.
};

inline constexpr int product_rows = 6;

/// Computes up to `product_rows` rows of `Across` vectors, or of fewer if `cols` needs fewer.
template <typename V, int Across, typename Scalar>
SKIM_KERNEL inline void multiply_block(const Product<Scalar>& product, Index row, Index col, Index cols) {
    if constexpr (Across > 1) {
        if (cols <= Index{Across - 1} * V::lanes) {
            return multiply_block<V, Across - 1>(product, row, col, cols);
        }
    }
    const Index row_step = product.left_transposed ? 1 : product.left.stride;
    const Index depth_step = product.left_transposed ? product.left.stride : 1;
    const Index rows = std::min<Index>(product_rows, product.rows - row);
    const Rows<Scalar> out = product.out.from(row, col);

    const Scalar* left[product_rows];
    V sums[product_rows][Across];
    SKIM_UNROLL
    for (Index r = 0; r < product_rows; ++r) {
        const Index within = std::min(r, rows - 1);  // Rows past the end repeat the last, and are not stored.
        left[r] = product.left.data + (row + within) * row_step;
        SKIM_UNROLL
        for (Index v = 0; v < Across; ++v) {
            sums[r][v] = product.accumulate ? V::load(out[within] + v * V::lanes) : V{};
        }
    }
    for (Index k = 0; k < product.depth; ++k) {
        V right[Across];
        SKIM_UNROLL
        for (Index v = 0; v < Across; ++v) {
            right[v] = V::load(product.right[k] + col + v * V::lanes);
        }
        SKIM_UNROLL
        for (Index r = 0; r < product_rows; ++r) {
            const V factor = V::all(left[r][k * depth_step]);
            SKIM_UNROLL
            for (Index v = 0; v < Across; ++v) {
                sums[r][v].add_product(factor, right[v]);
            }
        }
    }
    SKIM_UNROLL
    for (Index r = 0; r < product_rows; ++r) {
        SKIM_UNROLL
        for (Index v = 0; v < Across; ++v) {
            if (r < rows) {
                sums[r][v].store(out[r] + v * V::lanes);
            }
        }
    }
}

/// Computes a product on one thread, each entry summed in order of depth. Fastest up to a depth of a few hundred.
template <typename Scalar>
void multiply(const Product<Scalar>& product) {
    dispatch([&]<typename Target>(Target) SKIM_KERNEL {
        using V = Vector<Target, Scalar>;
        for (Index col = 0; col < product.cols; col += V::across * V::lanes) {
            for (Index row = 0; row < product.rows; row += product_rows) {
                const Index end = product.lower_only ? std::min(product.cols, row + product_rows) : product.cols;
                if (col < end) {
                    multiply_block<V, V::across>(product, row, col, end - col);
                }
            }
        }
    });
}

}  // namespace skim::simd
