#pragma once

#include <cmath>

#include "skim/methods/skim/linear_model.hpp"
#include "skim/simd/matrix.hpp"
#include "skim/simd/vector.hpp"

namespace skim::detail {

/// The Adam optimiser (Kingma and Ba, 2015), as PyTorch has it.
class Adam {
public:
    Adam(Index size, const AutoencoderOptions& options) : options_(options), mean_(1, size), square_(1, size) {}

    void step(simd::Matrix<>& weights, const simd::Matrix<>& gradient) {
        beta1_power_ *= options_.beta1;
        beta2_power_ *= options_.beta2;
        // Both bias corrections are folded into the rate and epsilon, which saves a division for each weight.
        const double root = std::sqrt(1 - beta2_power_);
        const auto rate = static_cast<float>(options_.learning_rate * root / (1 - beta1_power_));
        const auto epsilon = static_cast<float>(options_.epsilon * root);
        const auto fresh1 = static_cast<float>(1 - options_.beta1);
        const auto fresh2 = static_cast<float>(1 - options_.beta2);
        const auto beta2 = static_cast<float>(options_.beta2);

        simd::dispatch([=, size = weights.size(), values = weights[0], slopes = gradient[0], means = mean_[0],
                        squares = square_[0]]<typename Target>(Target) SKIM_KERNEL {
            using V = simd::Vector<Target>;
            for (Index at = 0; at < size; at += V::lanes) {
                const V slope = V::load(slopes + at);
                V mean = V::load(means + at);
                mean.add_product(slope - mean, V::all(fresh1));
                V square = V::load(squares + at) * V::all(beta2);
                square.add_product(slope * slope, V::all(fresh2));
                V value = V::load(values + at);
                value.add_product(mean / (square.sqrt() + V::all(epsilon)), V::all(-rate));
                mean.store(means + at);
                square.store(squares + at);
                value.store(values + at);
            }
        });
    }

private:
    AutoencoderOptions options_;
    double beta1_power_ = 1;
    double beta2_power_ = 1;
    simd::Matrix<> mean_;
    simd::Matrix<> square_;
};

}  // namespace skim::detail
