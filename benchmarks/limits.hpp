#pragma once

// The most that this machine can do, on all threads and the active instruction set.

#include <algorithm>
#include <functional>
#include <skim/core/parallel.hpp>
#include <skim/simd/matrix.hpp>
#include <skim/simd/vector.hpp>

#include "stages.hpp"

namespace benchmark {

/// The best rate of a few runs of `work` on each of `parts` parts, which do `amount` together.
[[nodiscard]] inline double best_rate(double amount, skim::Index parts, const std::function<float(skim::Index)>& work) {
    std::vector<float> results(parts);
    double best = 0;
    for (int run = 0; run < 5; ++run) {
        const double start = now();
        skim::detail::parallel_for(parts, 1, {}, "", [&](const auto& one) { results[one.first] = work(one.first); });
        best = std::max(best, amount / (now() - start));
    }
    return best;
}

/// Fused multiplications and additions of floats, in registers.
[[nodiscard]] inline double products_a_second() {
    constexpr skim::Index parts = 256;
    constexpr skim::Index products = 48'000'000;
    return best_rate(parts * products, parts, [](skim::Index part) {
        return skim::simd::dispatch([=]<typename Target>(Target) SKIM_KERNEL {
            using V = skim::simd::Vector<Target>;
            constexpr skim::Index chains = 12;
            const V factor = V::all(1e-9F * static_cast<float>(part + 1));
            V sums[chains];
            for (int chain = 0; chain < chains; ++chain) {
                sums[chain] = V::counting(static_cast<float>(chain + part));
            }
            for (skim::Index done = 0; done < products; done += chains * V::lanes) {
                SKIM_UNROLL
                for (V& sum : sums) {
                    sum.add_product(sum, factor);
                }
            }
            return std::accumulate(sums, sums + chains, V{}).least();
        });
    });
}

/// Bytes read from more memory than the caches hold.
[[nodiscard]] inline double bytes_a_second() {
    constexpr skim::Index parts = 256;
    constexpr skim::Index length = 1 << 19;
    const skim::simd::Matrix<> values(parts, length);
    return best_rate(parts * length * sizeof(float), parts, [&](skim::Index part) {
        return skim::simd::dispatch([&]<typename Target>(Target) SKIM_KERNEL {
            using V = skim::simd::Vector<Target>;
            V sum{};
            for (skim::Index at = 0; at < length; at += V::lanes) {
                sum = sum + V::load(values[part] + at);
            }
            return sum.least();
        });
    });
}

}  // namespace benchmark
