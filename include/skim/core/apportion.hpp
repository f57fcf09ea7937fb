#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "skim/core/smallest.hpp"
#include "skim/core/types.hpp"

namespace skim::detail {

/// One party's claim on a total that is being shared out.
struct Claim {
    double weight = 1;  ///< Positive.
    Index least = 0;
    Index most = 0;
};

/// Shares `total` in proportion to the weights, within each claim's bounds, by largest remainders (ties: the earlier).
/// `total` must lie between the sums of the bounds.
[[nodiscard]] inline std::vector<Index> apportion(std::span<const Claim> claims, Index total) {
    const auto share = [](const Claim& claim, double rate) {
        return std::clamp(claim.weight * rate, static_cast<double>(claim.least), static_cast<double>(claim.most));
    };
    double low = 0;
    double high = 0;
    for (const Claim& claim : claims) {
        high = std::max(high, static_cast<double>(claim.most + 1) / claim.weight);
    }
    for (int round = 0; round < 100; ++round) {
        const double rate = (low + high) / 2;
        double sum = 0;
        for (const Claim& claim : claims) {
            sum += share(claim, rate);
        }
        (sum <= static_cast<double>(total) ? low : high) = rate;
    }

    std::vector<Index> quotas(claims.size());
    std::vector<double> remainders(claims.size());
    for (std::size_t at = 0; at < claims.size(); ++at) {
        const double exact = share(claims[at], low);
        quotas[at] = static_cast<Index>(exact);
        remainders[at] = exact - std::floor(exact);
        total -= quotas[at];
    }
    for (const Index at : ascending_order(std::ssize(claims), [&](Index claim) { return -remainders[claim]; })) {
        if (total > 0 && quotas[at] < claims[at].most) {
            ++quotas[at];
            --total;
        }
    }
    return quotas;
}

}  // namespace skim::detail
