#pragma once

// The few operations that differ between instruction sets. They pass vectors by reference, because functions
// compiled for different targets disagree on how to pass one by value.

#include <cmath>
#include <cstring>
#include <type_traits>

#if defined(__aarch64__)
#include <arm_neon.h>
#endif

// On Windows, GCC does not align the stack for AVX (its bug 54412).
#if defined(__x86_64__) && (defined(__clang__) || !defined(_WIN32))
#include <immintrin.h>
#define SKIM_HAS_AVX
#define SKIM_AVX2 __attribute__((target("avx2,fma")))
#define SKIM_AVX512 __attribute__((target("avx512f,avx2,fma")))
#endif

/// Marks a function or lambda as kernel source: it is compiled into its caller, for the caller's target.
#define SKIM_KERNEL __attribute__((always_inline))

namespace skim::simd {

/// 128-bit vectors in whatever the compiler targets: NEON on ARM, SSE2 on x86-64.
struct Portable {
    using Floats = float __attribute__((vector_size(16)));
    using Doubles = double __attribute__((vector_size(16)));
#if defined(__aarch64__)
    static constexpr int registers = 32;
#else
    static constexpr int registers = 16;
#endif

    static void fill(Floats& out, float value) {
        out = value - Floats{};
    }
    static void fill(Doubles& out, double value) {
        out = value - Doubles{};
    }
    static void widen(Doubles& out, const float* from) {
        out = Doubles{from[0], from[1]};
    }
    static void narrow(float* to, const Doubles& v) {
        to[0] = static_cast<float>(v[0]);
        to[1] = static_cast<float>(v[1]);
    }
#if defined(__aarch64__)
    static void add_product(Floats& sum, const Floats& a, const Floats& b) {
        sum = vfmaq_f32(sum, a, b);
    }
    static void add_product(Doubles& sum, const Doubles& a, const Doubles& b) {
        sum = vfmaq_f64(sum, a, b);
    }
    static void sqrt(Floats& v) {
        v = vsqrtq_f32(v);
    }
#else
    template <typename Vector>
    static void add_product(Vector& sum, const Vector& a, const Vector& b) {
        sum += a * b;
    }
    static void sqrt(Floats& v) {
        v = Floats{std::sqrt(v[0]), std::sqrt(v[1]), std::sqrt(v[2]), std::sqrt(v[3])};
    }
#endif
    static void replace_if_less(Floats& out, const Floats& a, const Floats& b, const Floats& with) {
        out = a < b ? with : out;
    }
    template <typename Vector>
    static void keep_min(Vector& out, const Vector& other) {
        out = other < out ? other : out;
    }
    template <typename Vector>
    static void keep_max(Vector& out, const Vector& other) {
        out = other > out ? other : out;
    }
    static unsigned less(const Floats& a, const Floats& b) {
        const auto is_less = a < b;
        return static_cast<unsigned>((is_less[0] & 1) | (is_less[1] & 2) | (is_less[2] & 4) | (is_less[3] & 8));
    }
    static void load_first(Floats& out, const float* from, int count) {
        out = Floats{from[0], count > 1 ? from[1] : 0, count > 2 ? from[2] : 0, count > 3 ? from[3] : 0};
    }
    static void store_first(float* to, const Floats& v, int count) {
        for (int lane = 0; lane < count; ++lane) {
            to[lane] = v[lane];
        }
    }
    static void zip(Floats& low, Floats& high, const Floats& a, const Floats& b) {
        low = Floats{a[0], b[0], a[1], b[1]};
        high = Floats{a[2], b[2], a[3], b[3]};
    }
};

#if defined(SKIM_HAS_AVX)

struct Avx2 {
    using Floats = float __attribute__((vector_size(32)));
    using Doubles = double __attribute__((vector_size(32)));
    static constexpr int registers = 16;

    SKIM_AVX2 static void fill(Floats& out, float value) { out = _mm256_set1_ps(value); }
    SKIM_AVX2 static void fill(Doubles& out, double value) { out = _mm256_set1_pd(value); }
    SKIM_AVX2 static void widen(Doubles& out, const float* from) { out = _mm256_cvtps_pd(_mm_loadu_ps(from)); }
    SKIM_AVX2 static void narrow(float* to, const Doubles& v) { _mm_storeu_ps(to, _mm256_cvtpd_ps(v)); }
    SKIM_AVX2 static void add_product(Floats& sum, const Floats& a, const Floats& b) {
        sum = _mm256_fmadd_ps(a, b, sum);
    }
    SKIM_AVX2 static void add_product(Doubles& sum, const Doubles& a, const Doubles& b) {
        sum = _mm256_fmadd_pd(a, b, sum);
    }
    SKIM_AVX2 static void sqrt(Floats& v) { v = _mm256_sqrt_ps(v); }
    SKIM_AVX2 static void replace_if_less(Floats& out, const Floats& a, const Floats& b, const Floats& with) {
        out = _mm256_blendv_ps(out, with, _mm256_cmp_ps(a, b, _CMP_LT_OQ));
    }
    SKIM_AVX2 static void keep_min(Floats& out, const Floats& other) { out = other < out ? other : out; }
    SKIM_AVX2 static void keep_max(Floats& out, const Floats& other) { out = other > out ? other : out; }
    SKIM_AVX2 static void keep_min(Doubles& out, const Doubles& other) { out = other < out ? other : out; }
    SKIM_AVX2 static void keep_max(Doubles& out, const Doubles& other) { out = other > out ? other : out; }
    SKIM_AVX2 static unsigned less(const Floats& a, const Floats& b) {
        return static_cast<unsigned>(_mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_LT_OQ)));
    }
    SKIM_AVX2 static void load_first(Floats& out, const float* from, int count) {
        out = _mm256_maskload_ps(from, first_lanes(count));
    }
    SKIM_AVX2 static void store_first(float* to, const Floats& v, int count) {
        _mm256_maskstore_ps(to, first_lanes(count), v);
    }
    SKIM_AVX2 static void zip(Floats& low, Floats& high, const Floats& a, const Floats& b) {
        const __m256 even = _mm256_unpacklo_ps(a, b);
        const __m256 odd = _mm256_unpackhi_ps(a, b);
        low = _mm256_permute2f128_ps(even, odd, 0x20);
        high = _mm256_permute2f128_ps(even, odd, 0x31);
    }

private:
    SKIM_AVX2 static __m256i first_lanes(int count) {
        return _mm256_cmpgt_epi32(_mm256_set1_epi32(count), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
    }
};

/// Some operations are written with a full mask, because the plain forms make g++ 12 warn about its own header.
struct Avx512 {
    using Floats = float __attribute__((vector_size(64)));
    using Doubles = double __attribute__((vector_size(64)));
    static constexpr int registers = 32;

    SKIM_AVX512 static void fill(Floats& out, float value) { out = _mm512_set1_ps(value); }
    SKIM_AVX512 static void fill(Doubles& out, double value) { out = _mm512_set1_pd(value); }
    SKIM_AVX512 static void widen(Doubles& out, const float* from) {
        out = _mm512_maskz_cvtps_pd(0xFF, _mm256_loadu_ps(from));
    }
    SKIM_AVX512 static void narrow(float* to, const Doubles& v) {
        _mm256_storeu_ps(to, _mm512_maskz_cvtpd_ps(0xFF, v));
    }
    SKIM_AVX512 static void add_product(Floats& sum, const Floats& a, const Floats& b) {
        sum = _mm512_fmadd_ps(a, b, sum);
    }
    SKIM_AVX512 static void add_product(Doubles& sum, const Doubles& a, const Doubles& b) {
        sum = _mm512_fmadd_pd(a, b, sum);
    }
    SKIM_AVX512 static void sqrt(Floats& v) { v = _mm512_maskz_sqrt_ps(first_lanes(16), v); }
    SKIM_AVX512 static void replace_if_less(Floats& out, const Floats& a, const Floats& b, const Floats& with) {
        out = _mm512_mask_mov_ps(out, _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ), with);
    }
    SKIM_AVX512 static void keep_min(Floats& out, const Floats& other) {
        out = _mm512_maskz_min_ps(first_lanes(16), other, out);
    }
    SKIM_AVX512 static void keep_max(Floats& out, const Floats& other) {
        out = _mm512_maskz_max_ps(first_lanes(16), other, out);
    }
    SKIM_AVX512 static void keep_min(Doubles& out, const Doubles& other) {
        out = _mm512_maskz_min_pd(0xFF, other, out);
    }
    SKIM_AVX512 static void keep_max(Doubles& out, const Doubles& other) {
        out = _mm512_maskz_max_pd(0xFF, other, out);
    }
    SKIM_AVX512 static unsigned less(const Floats& a, const Floats& b) { return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ); }
    SKIM_AVX512 static void load_first(Floats& out, const float* from, int count) {
        out = _mm512_maskz_loadu_ps(first_lanes(count), from);
    }
    SKIM_AVX512 static void store_first(float* to, const Floats& v, int count) {
        _mm512_mask_storeu_ps(to, first_lanes(count), v);
    }
    SKIM_AVX512 static void zip(Floats& low, Floats& high, const Floats& a, const Floats& b) {
        low = _mm512_permutex2var_ps(a, _mm512_set_epi32(23, 7, 22, 6, 21, 5, 20, 4, 19, 3, 18, 2, 17, 1, 16, 0), b);
        high = _mm512_permutex2var_ps(a, _mm512_set_epi32(31, 15, 30, 14, 29, 13, 28, 12, 27, 11, 26, 10, 25, 9, 24, 8),
                                      b);
    }

private:
    static __mmask16 first_lanes(int count) { return static_cast<__mmask16>((1U << count) - 1); }
};

#endif

}  // namespace skim::simd
