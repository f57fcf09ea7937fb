#include "skim/methods/select.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "skim/core/parallel.hpp"
#include "skim/core/random.hpp"
#include "skim/core/selections.hpp"

namespace skim {

namespace detail {

[[nodiscard]] inline Selection select_in_group(const Group& group, const Picker& pick, std::uint64_t seed,
                                               const Execution& execution, std::span<std::int32_t> owners) {
    const Index included = std::ssize(group.included);
    Selection selection{group.included, std::vector<double>(included, 1.0)};
    if (group.quota == included) {
        rescale_weights(selection, group.size);
        return selection;
    }
    Selection picked = pick({group.candidates, group.quota - included, seed, execution, owners});
    rescale_weights(picked, group.size - included);
    return included == 0 ? std::move(picked) : merge_selections(std::vector{std::move(selection), std::move(picked)});
}

}  // namespace detail

SKIM_API Selection select(std::span<const Group> groups, const Picker& pick, std::uint64_t seed,
                          const Execution& execution, std::span<std::int32_t> owners) {
    if (groups.size() == 1) {
        return detail::select_in_group(groups[0], pick, seed, execution, owners);
    }
    std::vector<Index> sizes(groups.size());
    std::ranges::transform(groups, sizes.begin(), &Group::size);
    std::vector<Selection> parts(groups.size());
    const detail::Random seeds(seed, "group");
    detail::parallel_jobs(sizes, execution, "sketching the groups", [&](Index at, const Execution& inner) {
        parts[at] = detail::select_in_group(groups[at], pick, seeds.bits(at), inner, owners);
    });
    Selection selection = detail::merge_selections(parts);
    if (std::ranges::any_of(groups, [](const Group& group) { return group.quota == 0; })) {
        // A group is wholly excluded, and the weights must still sum to all cells.
        detail::rescale_weights(selection, std::accumulate(sizes.begin(), sizes.end(), Index{0}));
    }
    return selection;
}

}  // namespace skim
