#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <stdexcept>
#include <unordered_map>
#include <vector>

#include "skim/core/apportion.hpp"
#include "skim/core/checks.hpp"
#include "skim/core/types.hpp"

namespace skim {

/// How a sketch is shared among groups. Either way, what a small group cannot use goes to the others.
enum class Shares { proportional, equal };

/// Budgets for groups of cells, such as samples or cell types, and cells that must or must not be picked.
struct GroupOptions {
    /// A number for each cell's group, or empty for one group. All negative numbers mean "missing", which is one group.
    std::vector<std::int32_t> labels = {};
    Shares shares = Shares::proportional;
    /// The most picks from one group, or 0 for no cap.
    Index cap = 0;
    /// The fewest picks from a group that has so many cells. Every group gets at least one.
    Index minimum = 1;
    /// Rows that are always picked. They count towards the size, and each stands for itself alone.
    std::vector<Index> include = {};
    /// Rows that are never picked.
    std::vector<Index> exclude = {};

    /// The cap as a bound that holds even where there is none.
    [[nodiscard]] Index most() const { return cap > 0 ? cap : std::numeric_limits<Index>::max(); }

    void check() const {
        detail::check_range("the cap for each group (0 is none)", cap, 0, most());
        detail::check_range("the minimum for each group", minimum, 0, most());
    }
};

/// One group of cells, and its part of a sketch.
struct Group {
    Index size = 0;                 ///< All of its cells, the excluded ones too.
    std::vector<Index> candidates;  ///< Its rows that are neither included nor excluded, ascending.
    std::vector<Index> included;    ///< Ascending.
    Index quota = 0;                ///< Its picks, the included ones too.

    [[nodiscard]] Index available() const { return std::ssize(candidates) + std::ssize(included); }
};

/// Splits the cells into groups, in the order of their first cells, with no quotas yet.
/// @throws std::invalid_argument if an option does not fit the cells.
[[nodiscard]] inline std::vector<Group> split_groups(Index cells, const GroupOptions& options) {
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
        if (rules[row] != Rule::excluded) {
            (rules[row] == Rule::included ? group.included : group.candidates).push_back(row);
        }
    }
    return groups;
}

/// The largest sketch that the options allow: with a cap, that in which every group reaches it or is whole.
[[nodiscard]] inline Index largest_size(Index cells, const GroupOptions& options) {
    Index size = 0;
    for (const Group& group : split_groups(cells, options)) {
        size += std::min(options.most(), group.available());
    }
    return size;
}

/// Splits the cells into groups and shares `size` picks among them.
/// @throws std::invalid_argument if the options cannot be met at this size, with both numbers.
[[nodiscard]] inline std::vector<Group> plan_groups(Index cells, Index size, const GroupOptions& options) {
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
        claims.push_back({std::max(weight, 1.0),
                          std::min(std::max({options.minimum, Index{1}, included}), group.available()),
                          std::min(cap, group.available())});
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
