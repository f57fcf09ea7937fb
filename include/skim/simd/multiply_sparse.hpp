#pragma once

#include <algorithm>
#include <cstdint>

#include "skim/simd/matrix.hpp"
#include "skim/simd/vector.hpp"

namespace skim::simd {

/// The product `out += left * right` of a matrix compressed by row and a dense one.
///
/// `right` and `out` are read and written in whole vectors, so their rows must be padded as a `Matrix`'s are.
struct SparseProduct {
    Index rows = 0;
    Index cols = 0;
    const Index* offsets = nullptr;  ///< Row r of `left` has the entries from `offsets[r]` to `offsets[r + 1]`.
    const std::int32_t* columns = nullptr;
    const double* values = nullptr;
    Rows<const double> right;
    Rows<double> out;
};

/// Computes `Across` vectors of every row from column `col`, or fewer if the product has fewer.
template <typename V, int Across>
SKIM_KERNEL inline void multiply_sparse_strip(const SparseProduct& product, Index col) {
    if constexpr (Across > 1) {
        if (product.cols - col <= Index{Across - 1} * V::lanes) {
            return multiply_sparse_strip<V, Across - 1>(product, col);
        }
    }
    const Rows<const double> right = product.right.from(0, col);
    for (Index row = 0; row < product.rows; ++row) {
        double* const out = product.out[row] + col;
        V sums[Across] = {};
        SKIM_UNROLL
        for (Index v = 0; v < Across; ++v) {
            __builtin_prefetch(product.out[std::min(row + 2, product.rows - 1)] + col + v * V::lanes);
        }
        for (Index at = product.offsets[row]; at < product.offsets[row + 1]; ++at) {
            const V factor = V::all(product.values[at]);
            const double* from = right[product.columns[at]];
            SKIM_UNROLL
            for (Index v = 0; v < Across; ++v) {
                sums[v].add_product(factor, V::load(from + v * V::lanes));
            }
        }
        SKIM_UNROLL
        for (Index v = 0; v < Across; ++v) {
            (V::load(out + v * V::lanes) + sums[v]).store(out + v * V::lanes);
        }
    }
}

/// Computes a product on one thread, each entry summed in the order of its row's entries.
inline void multiply_sparse(const SparseProduct& product) {
    dispatch([&]<typename Target>(Target) SKIM_KERNEL {
        using V = Vector<Target, double>;
        constexpr int across = 8;
        for (Index col = 0; col < product.cols; col += Index{across} * V::lanes) {
            multiply_sparse_strip<V, across>(product, col);
        }
    });
}

}  // namespace skim::simd
