#include "skim/methods/skim/sampler.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "skim/core/checks.hpp"
#include "skim/core/quota_draw.hpp"
#include "skim/core/selections.hpp"
#include "skim/core/smallest.hpp"
#include "skim/core/types.hpp"

namespace skim {

SKIM_API std::vector<Index> size_aware_quotas(std::span<const Index> sizes, Index budget) {
    detail::check_range("the budget", budget, 0, std::accumulate(sizes.begin(), sizes.end(), Index{0}));
    std::vector<Index> quotas(sizes.size());
    Index clusters_left = std::ssize(sizes);
    for (const Index cluster : detail::ascending_order(std::ssize(sizes), [&](Index at) { return sizes[at]; })) {
        quotas[cluster] = std::min(sizes[cluster], budget / clusters_left--);
        budget -= quotas[cluster];
    }
    return quotas;
}

SKIM_API Selection sample_by_size(std::span<const Index> rows, std::span<const std::int32_t> clusters, Index budget,
                                  std::uint64_t seed, const Execution& execution) {
    constexpr std::int32_t max_cluster = 1 << 24;
    detail::check_range("the budget", budget, 1, std::ssize(rows));
    detail::check_range("the number of cluster labels", clusters.size(), rows.size(), rows.size());
    detail::check_rows(rows, std::max<Index>(rows.back(), 0) + 1);
    std::int32_t lowest = 0;
    std::int32_t highest = 0;
    for (const std::int32_t cluster : clusters) {
        lowest = std::min(lowest, cluster);
        highest = std::max(highest, cluster);
    }
    detail::check_range("a cluster label", lowest < 0 ? lowest : highest, 0, max_cluster);

    const detail::QuotaDraw lottery(clusters, highest + 1, execution);
    Selection selection = lottery.draw(rows, size_aware_quotas(lottery.sizes(), budget), {seed, "draw"});
    detail::rescale_weights(selection, std::ssize(rows));
    return selection;
}

}  // namespace skim
