#include "skim/core/groups.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <vector>

#include "skim/core/apportion.hpp"
#include "skim/core/types.hpp"

namespace skim {

SKIM_API std::vector<Group> split_groups(Index cells, const GroupOptions& options) {
    if (options.labels.empty() && options.include.empty() && options.exclude.empty()) {
        std::vector<Group> whole(1);
        whole[0].size = cells;
        whole[0].candidates = all_rows(cells);
        return whole;
    }
    if (!options.labels.empty() && std::ssize(options.labels) != cells) {
        throw std::invalid_argument(
            detail::message("there are ", options.labels.size(), " group labels for ", cells, " cells"));
    }
    enum class Rule : std::uint8_t { free, included, excluded };
    std::vector<Rule> rules(cells, Rule::free);
    for (const Index row : options.include) {
        detail::check_range("a row to include", row, 0, cells - 1);
        rules[row] = Rule::included;
    }
    for (const Index row : options.exclude) {
        detail::check_range("a row to exclude", row, 0, cells - 1);
        if (rules[row] == Rule::included) {
            throw std::invalid_argument(
                detail::message("row ", row, " (counted from 0) is both included and excluded"));
        }
        rules[row] = Rule::excluded;
    }

    std::vector<Group> groups;
    std::unordered_map<std::int32_t, std::size_t> places;
    for (Index row = 0; row < cells; ++row) {
        const std::int32_t label = options.labels.empty() ? 0 : std::max(options.labels[row], -1);
        const auto [place, is_new] = places.try_emplace(label, groups.size());
        Group& group = is_new ? groups.emplace_back() : groups[place->second];
        ++group.size;
        const Rule rule = rules[row];
        (rule == Rule::free       ? group.candidates
         : rule == Rule::included ? group.included
                                  : group.excluded)
            .push_back(row);
    }
    return groups;
}

SKIM_API Index largest_size(Index cells, const GroupOptions& options) {
    Index size = 0;
    for (const Group& group : split_groups(cells, options)) {
        size += std::min(options.most(), group.available());
    }
    return size;
}

SKIM_API GroupOptions among_kept(const GroupOptions& options, const KeptRows& kept) {
    return {kept.of(std::span(options.labels)),
            options.shares,
            options.cap,
            options.minimum,
            kept.places(options.include, "included"),
            kept.places(options.exclude, "")};
}

SKIM_API Index default_size(Index cells, const GroupOptions& options) {
    if (!options.dropped.empty()) {
        return default_size(cells - std::ssize(options.dropped), among_kept(options, {cells, options.dropped}));
    }
    Index least = 0;
    Index most = 0;
    for (const Group& group : split_groups(cells, options)) {
        least += group.least(options.minimum);
        most += std::min(options.most(), group.available());
    }
    return options.cap > 0 ? most : std::min(most, std::max(least, std::clamp<Index>(cells / 10, 500, 5000)));
}

SKIM_API std::vector<Group> plan_groups(Index cells, Index size, const GroupOptions& options) {
    options.check();
    detail::check_range("the sketch size", size, 1, cells);
    const Index cap = options.most();

    std::vector<Group> groups = split_groups(cells, options);
    std::vector<detail::Claim> claims;
    Index least = 0;
    Index most = 0;
    for (const Group& group : groups) {
        const Index included = std::ssize(group.included);
        if (included > cap) {
            throw std::invalid_argument(
                detail::message(included, " cells of one group are included, but the cap is ", cap));
        }
        const double weight = options.shares == Shares::equal ? 1 : static_cast<double>(group.available());
        claims.push_back({std::max(weight, 1.0), group.least(options.minimum), std::min(cap, group.available())});
        least += claims.back().least;
        most += claims.back().most;
    }
    if (least > size) {
        const std::string minimums = detail::message("the minimums of the ", groups.size(), " groups");
        const std::string cause = options.include.empty() ? minimums
                                  : groups.size() == 1    ? "the included cells"
                                                          : minimums + " and the included cells";
        throw std::invalid_argument(detail::message(cause, " come to ", least, ", but the sketch size is only ", size));
    }
    if (most < size) {
        throw std::invalid_argument(
            detail::message(options.cap > 0 ? "the caps allow only " : "the exclusions leave only ", most,
                            " cells, but the sketch size is ", size));
    }
    const std::vector<Index> quotas = detail::apportion(claims, size);
    for (std::size_t at = 0; at < groups.size(); ++at) {
        groups[at].quota = quotas[at];
    }
    return groups;
}

}  // namespace skim
