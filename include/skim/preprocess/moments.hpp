#pragma once

#include <cmath>
#include <cstddef>
#include <numeric>
#include <span>

namespace skim::detail {

[[nodiscard]] inline double mean_over(std::span<const double> numbers) {
    return std::accumulate(numbers.begin(), numbers.end(), 0.0) / static_cast<double>(numbers.size());
}

[[nodiscard]] inline double covariance_of(std::span<const double> some, std::span<const double> others) {
    const double mean = mean_over(some);
    const double other_mean = mean_over(others);
    double sum = 0;
    for (std::size_t at = 0; at < some.size(); ++at) {
        sum += (some[at] - mean) * (others[at] - other_mean);
    }
    return sum / static_cast<double>(some.size());
}

[[nodiscard]] inline double spread_of(std::span<const double> numbers) {
    return std::sqrt(covariance_of(numbers, numbers));
}

}  // namespace skim::detail
