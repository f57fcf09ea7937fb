#include "skim/methods/members.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "skim/methods/geometry/near_points.hpp"
#include "skim/neighbours/nearest.hpp"

namespace skim {

namespace detail {

/// Gives each of the ascending `rows` the nearest of the ascending `hosts`.
inline void join_nearest(const ScaledCells& cells, std::span<const Index> rows, std::span<const Index> hosts,
                         std::span<std::int32_t> owners, const Execution& execution) {
    const RowMatrix<float> points = gather_rows(cells, hosts, execution.silent());
    const auto join = [&](std::span<const Index> some, const std::vector<std::int32_t>& nearest) {
        for (std::size_t at = 0; at < some.size(); ++at) {
            owners[some[at]] = static_cast<std::int32_t>(hosts[nearest[at]]);
        }
    };
    if (points.rows() <= most_searched_exactly) {
        return join(rows, nearest_centres(cells, rows, points, execution));
    }
    const NearPoints near_hosts(points, execution);
    const Index step = 8 * points.rows();
    for (Index first = 0; first < std::ssize(rows); first += step) {
        const std::span<const Index> some = rows.subspan(first, std::min(step, std::ssize(rows) - first));
        join(some, near_hosts.find(gather_rows(cells, some, execution.silent()), 1, execution));
    }
}

inline void find_owners(const ScaledCells& cells, std::span<const Index> picks, const Group& group,
                        std::span<std::int32_t> owners, const Execution& execution) {
    std::vector<Index> homeless;
    std::vector<Index> hosts;
    for (const Index row : group.candidates) {
        if (owners[row] < 0 || owners[row] == row) {
            (owners[row] < 0 ? homeless : hosts).push_back(row);
        }
    }
    const auto free = std::ssize(homeless);
    homeless.insert(homeless.end(), group.excluded.begin(), group.excluded.end());
    std::inplace_merge(homeless.begin(), homeless.begin() + free, homeless.end());
    if (!homeless.empty()) {
        join_nearest(cells, homeless,
                     !hosts.empty()            ? hosts
                     : !group.included.empty() ? group.included
                                               : picks,
                     owners, execution);
    }
}

}  // namespace detail

SKIM_API std::vector<std::int32_t> find_members(const ScaledCells& cells, std::span<const Index> picks,
                                                std::span<const Group> groups, std::vector<std::int32_t> owners,
                                                const Execution& execution) {
    detail::check_range("the number of cells", cells.rows(), 1, std::numeric_limits<std::int32_t>::max());
    detail::check_range("the sketch size", std::ssize(picks), 1, cells.rows());
    detail::check_rows(picks, cells.rows());
    owners.resize(cells.rows(), -1);
    for (const Index row : picks) {
        owners[row] = static_cast<std::int32_t>(row);
    }
    std::vector<Index> sizes(groups.size());
    std::ranges::transform(groups, sizes.begin(), &Group::size);
    detail::parallel_jobs(sizes, execution, "finding the members", [&](Index at, const Execution& inner) {
        detail::find_owners(cells, picks, groups[at], owners, inner);
    });

    // Rows become positions. A pick's own entry holds its position meanwhile, marked by its sign.
    for (std::int32_t at = 0; at < std::ssize(picks); ++at) {
        owners[picks[at]] = ~at;
    }
    detail::parallel_for(cells.rows(), detail::scan_rows, execution.silent(), "", [&](const detail::Chunk& chunk) {
        for (std::int32_t& owner : std::span(owners).subspan(chunk.first, chunk.count)) {
            if (owner >= 0) {
                owner = ~owners[owner];
            }
        }
    });
    for (const Index row : picks) {
        owners[row] = ~owners[row];
    }
    return owners;
}

SKIM_API std::vector<Index> count_members(std::span<const std::int32_t> members, Index count) {
    std::vector<Index> sizes(count);
    for (const std::int32_t pick : members) {
        if (pick >= 0) {
            detail::check_range("a cell's pick or group", Index{pick}, 0, count - 1);
            ++sizes[pick];
        }
    }
    return sizes;
}

SKIM_API std::vector<Index> dropped_rows(std::span<const std::int32_t> members) {
    std::vector<Index> rows;
    for (Index row = 0; row < std::ssize(members); ++row) {
        if (members[row] < 0) {
            rows.push_back(row);
        }
    }
    return rows;
}

SKIM_API std::vector<std::int32_t> members_among(std::span<const std::int32_t> members, std::span<const Index> rows) {
    const Index cells = std::ssize(members);
    std::vector<std::int32_t> place;
    for (std::int32_t at = 0; at < std::ssize(rows); ++at) {
        const Index pick = rows[at] >= 0 && rows[at] < cells ? members[rows[at]] : -1;
        if (pick < 0) {
            return {};
        }
        place.resize(std::max(std::ssize(place), pick + 1), -1);
        if (std::exchange(place[pick], at) >= 0) {
            return {};
        }
    }
    std::vector<std::int32_t> result(members.size());
    std::ranges::transform(members, result.begin(),
                           [&](std::int32_t pick) { return pick >= 0 && pick < std::ssize(place) ? place[pick] : -1; });
    return result;
}

}  // namespace skim
