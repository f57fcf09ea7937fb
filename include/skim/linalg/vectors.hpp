#pragma once

// Arithmetic on runs of values. Each distinct expression of Eigen's adds to the compile time of every program that
// includes skim, and its sums follow the CPU. These have one order everywhere.

#include <algorithm>
#include <cmath>

#include "skim/core/types.hpp"
#include "skim/simd/vector.hpp"

namespace skim::detail {

template <typename Scalar>
[[nodiscard]] Scalar dot(const Scalar* a, const Scalar* b, Index count) {
    using V = simd::Vector<simd::Portable, Scalar>;
    V even{};
    V odd{};
    Index at = 0;
    for (; at + Index{2} * V::lanes <= count; at += Index{2} * V::lanes) {
        even = even + V::load(a + at) * V::load(b + at);
        odd = odd + V::load(a + at + V::lanes) * V::load(b + at + V::lanes);
    }
    even = even + odd;
    if (at + V::lanes <= count) {
        even = even + V::load(a + at) * V::load(b + at);
        at += V::lanes;
    }
    Scalar sum = even.native[0] + even.native[V::lanes / 2];
    if constexpr (V::lanes == 4) {
        sum += even.native[1] + even.native[3];
    }
    for (; at < count; ++at) {
        sum += a[at] * b[at];
    }
    return sum;
}

/// For two whole vectors.
template <typename Vector>
[[nodiscard]] auto dot(const Vector& a, const Vector& b) {
    return dot(a.data(), b.data(), static_cast<Index>(a.size()));
}

/// Adds `factor` times `from` to `to`.
template <typename Scalar>
void add_scaled(Scalar* to, Scalar factor, const Scalar* from, Index count) {
#pragma omp simd
    for (Index at = 0; at < count; ++at) {
        to[at] += factor * from[at];
    }
}

template <typename Scalar>
void scale_by(Scalar* values, Scalar factor, Index count) {
#pragma omp simd
    for (Index at = 0; at < count; ++at) {
        values[at] *= factor;
    }
}

template <typename Scalar>
void divide_by(Scalar* values, Scalar divisor, Index count) {
#pragma omp simd
    for (Index at = 0; at < count; ++at) {
        values[at] /= divisor;
    }
}

template <typename Scalar>
[[nodiscard]] Scalar largest_magnitude(const Scalar* values, Index count) {
    using V = simd::Vector<simd::Portable, Scalar>;
    V high{};
    V low{};
    Index at = 0;
    for (; at + V::lanes <= count; at += V::lanes) {
        high.keep_max(V::load(values + at));
        low.keep_min(V::load(values + at));
    }
    Scalar largest = 0;
    for (int lane = 0; lane < V::lanes; ++lane) {
        largest = std::max<Scalar>({largest, high.native[lane], -low.native[lane]});
    }
    for (; at < count; ++at) {
        largest = std::max(largest, std::abs(values[at]));
    }
    return largest;
}

/// Copies `cols` values from each of `rows` rows.
template <typename Scalar>
void copy_block(const Scalar* from, Index from_stride, Index rows, Index cols, Scalar* to, Index to_stride) {
    for (Index row = 0; row < rows; ++row) {
        std::copy_n(from + row * from_stride, cols, to + row * to_stride);
    }
}

/// The listed rows of a matrix, in the order of the list.
template <typename Rows>
[[nodiscard]] RowMatrix<float> listed_rows(const RowMatrix<float>& matrix, const Rows& rows) {
    RowMatrix<float> result(static_cast<Index>(rows.size()), matrix.cols());
    for (Index at = 0; at < result.rows(); ++at) {
        std::copy_n(&matrix(rows[at], 0), matrix.cols(), &result(at, 0));
    }
    return result;
}

}  // namespace skim::detail
