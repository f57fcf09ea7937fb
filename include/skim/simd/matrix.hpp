#pragma once

#include <cstddef>
#include <new>
#include <vector>

#include "skim/core/huge_pages.hpp"
#include "skim/core/types.hpp"

namespace skim::simd {

/// The bytes in a cache line, and in the widest vector.
inline constexpr Index line_bytes = 64;

/// Kernels with one cell in each lane work on panels of this many cells: a `Matrix` of columns by cells.
inline constexpr Index panel_cells = 64;

/// Rounds a number of values up to whole vectors of every target.
template <typename Scalar = float>
[[nodiscard]] constexpr Index padded(Index count) {
    constexpr Index lanes = line_bytes / Index{sizeof(Scalar)};
    return (count + lanes - 1) / lanes * lanes;
}

/// Rows that lie `stride` values apart in someone else's memory.
template <typename Scalar>
struct Rows {
    Scalar* data = nullptr;
    Index stride = 0;

    [[nodiscard]] Scalar* operator[](Index row) const { return data + row * stride; }
    [[nodiscard]] Rows from(Index row, Index col = 0) const { return {data + row * stride + col, stride}; }
    operator Rows<const Scalar>() const { return {data, stride}; }
};

template <typename Value>
struct LineAllocator {
    using value_type = Value;

    [[nodiscard]] Value* allocate(std::size_t count) {
        void* const values = ::operator new (count * sizeof(Value), std::align_val_t{line_bytes});
        detail::prefer_huge_pages(values, count * sizeof(Value));
        return static_cast<Value*>(values);
    }
    void deallocate(Value* values, std::size_t /*count*/) { ::operator delete (values, std::align_val_t{line_bytes}); }
    bool operator==(const LineAllocator&) const = default;
};

/// A kernel's working matrix: zeros at first, with every row aligned and padded to whole vectors.
template <typename Scalar = float>
class Matrix {
public:
    Matrix() = default;
    Matrix(Index rows, Index cols) : stride_(padded<Scalar>(cols)), values_(static_cast<std::size_t>(rows * stride_)) {}

    [[nodiscard]] Index stride() const { return stride_; }
    /// The number of values, padding included.
    [[nodiscard]] Index size() const { return static_cast<Index>(values_.size()); }
    [[nodiscard]] Scalar* operator[](Index row) { return values_.data() + row * stride_; }
    [[nodiscard]] const Scalar* operator[](Index row) const { return values_.data() + row * stride_; }
    [[nodiscard]] Rows<Scalar> from(Index row, Index col = 0) { return {(*this)[row] + col, stride_}; }
    [[nodiscard]] Rows<const Scalar> from(Index row, Index col = 0) const { return {(*this)[row] + col, stride_}; }
    operator Rows<Scalar>() { return from(0); }
    operator Rows<const Scalar>() const { return from(0); }

private:
    Index stride_ = 0;
    std::vector<Scalar, LineAllocator<Scalar>> values_;
};

}  // namespace skim::simd
