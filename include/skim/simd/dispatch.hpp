#pragma once

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <string_view>

#include "skim/simd/targets.hpp"

namespace skim::simd {

/// The instruction sets that each kernel is compiled for, slowest first.
enum class Level { portable, avx2, avx512 };

/// The best level that this CPU runs.
[[nodiscard]] inline Level supported_level() {
#if defined(SKIM_HAS_AVX)
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        return __builtin_cpu_supports("avx512f") ? Level::avx512 : Level::avx2;
    }
#endif
    return Level::portable;
}

/// The level in use: the best supported, unless SKIM_SIMD is `portable` or `avx2`. Tests lower it to reach the others.
[[nodiscard]] inline std::atomic<Level>& active_level() {
    static std::atomic<Level> level = [] {
        const char* setting = std::getenv("SKIM_SIMD");
        const std::string_view name = setting != nullptr ? setting : "";
        const Level limit = name == "portable" ? Level::portable : name == "avx2" ? Level::avx2 : Level::avx512;
        return std::min(limit, supported_level());
    }();
    return level;
}

template <typename Kernel>
__attribute__((flatten, noinline)) auto run_portable(const Kernel& kernel) {
    return kernel(Portable{});
}

#if defined(SKIM_HAS_AVX)
template <typename Kernel>
SKIM_AVX2 __attribute__((flatten, noinline)) auto run_avx2(const Kernel& kernel) {
    return kernel(Avx2{});
}

template <typename Kernel>
SKIM_AVX512 __attribute__((flatten, noinline)) auto run_avx512(const Kernel& kernel) {
    return kernel(Avx512{});
}
#endif

/// Compiles `kernel`, a `[&]<typename Target>(Target) SKIM_KERNEL {...}`, for every level and runs the active one.
///
/// All that a kernel calls is inlined into it, so keep allocation, Eigen and OpenMP regions outside. AVX2, AVX-512 and
/// NEON give the same bits as long as no sum crosses lanes and every `a * b + c` is written with `add_product`.
template <typename Kernel>
auto dispatch(const Kernel& kernel) {
#if defined(SKIM_HAS_AVX)
    const Level level = active_level().load(std::memory_order_relaxed);
    if (level == Level::avx512) {
        return run_avx512(kernel);
    }
    if (level == Level::avx2) {
        return run_avx2(kernel);
    }
#endif
    return run_portable(kernel);
}

}  // namespace skim::simd
