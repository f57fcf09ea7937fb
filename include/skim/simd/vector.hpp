#pragma once

#include <cstring>
#include <type_traits>

#include "skim/simd/dispatch.hpp"

/// Unrolls a loop over registers, at any optimisation level.
#define SKIM_UNROLL _Pragma("GCC unroll 16")

namespace skim::simd {

/// One register of `Target`, for use inside kernels. `Vector{}` is zero. Memory need not be aligned.
template <typename Target, typename Scalar = float>
struct Vector {
    using Native = std::conditional_t<std::is_same_v<Scalar, float>, typename Target::Floats, typename Target::Doubles>;
    static constexpr int lanes = sizeof(Native) / sizeof(Scalar);
    /// How many vectors side by side leave room for five or six rows of them in the registers.
    static constexpr int across = Target::registers / 8;

    Native native;

    SKIM_KERNEL static Vector all(Scalar value) {
        Vector v;
        Target::fill(v.native, value);
        return v;
    }
    SKIM_KERNEL static Vector load(const Scalar* from) {
        Native loaded;
        std::memcpy(&loaded, from, sizeof(Native));
        return {loaded};
    }
    SKIM_KERNEL void store(Scalar* to) const {
        const Native stored = native;
        std::memcpy(to, &stored, sizeof(Native));
    }
    /// A vector of doubles also loads from floats, and stores to them.
    SKIM_KERNEL static Vector load(const std::conditional_t<std::is_same_v<Scalar, double>, float, double>* from) {
        Vector v;
        Target::widen(v.native, from);
        return v;
    }
    SKIM_KERNEL void store_narrowed(float* to) const { Target::narrow(to, native); }

    SKIM_KERNEL Vector operator+(const Vector& other) const { return {native + other.native}; }
    SKIM_KERNEL Vector operator-(const Vector& other) const { return {native - other.native}; }
    SKIM_KERNEL Vector operator*(const Vector& other) const { return {native * other.native}; }
    SKIM_KERNEL Vector operator/(const Vector& other) const { return {native / other.native}; }
    /// Adds `a * b`, rounding once where the CPU can.
    SKIM_KERNEL void add_product(const Vector& a, const Vector& b) { Target::add_product(native, a.native, b.native); }
    SKIM_KERNEL void keep_min(const Vector& other) { Target::keep_min(native, other.native); }
    SKIM_KERNEL void keep_max(const Vector& other) { Target::keep_max(native, other.native); }

    // The rest is for floats only.

    /// `first`, `first + 1` and so on.
    SKIM_KERNEL static Vector counting(float first) {
        constexpr float steps[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
        return all(first) + load(steps);
    }
    /// Loads 1 to `lanes` values, and zeros after them.
    SKIM_KERNEL static Vector load_first(const Scalar* from, int count) {
        Vector v;
        Target::load_first(v.native, from, count);
        return v;
    }
    SKIM_KERNEL void store_first(Scalar* to, int count) const { Target::store_first(to, native, count); }
    [[nodiscard]] SKIM_KERNEL Vector sqrt() const {
        Vector v = *this;
        Target::sqrt(v.native);
        return v;
    }
    [[nodiscard]] SKIM_KERNEL float least() const {
        float value = native[0];
        SKIM_UNROLL
        for (int lane = 1; lane < lanes; ++lane) {
            value = native[lane] < value ? native[lane] : value;
        }
        return value;
    }
    /// Takes `with` in the lanes where `a < b`.
    SKIM_KERNEL void replace_if_less(const Vector& a, const Vector& b, const Vector& with) {
        Target::replace_if_less(native, a.native, b.native, with.native);
    }
    /// One bit for each lane that is less than `other`'s.
    [[nodiscard]] SKIM_KERNEL unsigned less(const Vector& other) const { return Target::less(native, other.native); }
};

}  // namespace skim::simd
