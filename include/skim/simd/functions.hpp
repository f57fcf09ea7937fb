#pragma once

// Quick exponentials and logarithms, made of operations that round alike on every target.

#include "skim/simd/vector.hpp"

namespace skim::simd {

/// exp(-x) for x >= 0, to about four digits.
template <typename V>
SKIM_KERNEL inline V decay(const V& x) {
    V series = V::all(1.0F / 64);
    series.add_product(x, V::all(0.5F / 64 / 64));
    V grown = V::all(1);
    grown.add_product(x, series);
    grown.keep_min(V::all(2));  // Beyond this the result would be a subnormal number, which is slow.
    SKIM_UNROLL
    for (int squaring = 0; squaring < 6; ++squaring) {
        grown = grown * grown;
    }
    return V::all(1) / grown;
}

/// ln(x) for x from 1 to some thousands, to about four digits.
template <typename V>
SKIM_KERNEL inline V logarithm(const V& x) {
    const V root = x.sqrt().sqrt().sqrt();
    const V ratio = (root - V::all(1)) / (root + V::all(1));
    const V square = ratio * ratio;
    V tail = V::all(16.0F / 3);
    tail.add_product(square, V::all(16.0F / 5));
    V series = V::all(16);
    series.add_product(square, tail);
    return ratio * series;
}

}  // namespace skim::simd
