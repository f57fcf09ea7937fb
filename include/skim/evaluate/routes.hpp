#pragma once

// The pairs of points between which a transport plan may move mass, and the search for better ones.

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "skim/core/parallel.hpp"
#include "skim/core/random.hpp"
#include "skim/linalg/vectors.hpp"
#include "skim/neighbours/box_search.hpp"

namespace skim::detail {

/// Points with positive masses. The two clouds of a transport problem have the same total.
struct Cloud {
    RowMatrix<float> points;
    Eigen::VectorXd mass;
    BoxIndex index;

    Cloud(RowMatrix<float> places, Eigen::VectorXd masses, const Execution& execution)
        : points(std::move(places)), mass(std::move(masses)), index(points, execution) {}

    [[nodiscard]] Index size() const { return points.rows(); }
};

struct Route {
    std::int32_t source = 0;
    std::int32_t sink = 0;
    float length = 0;
};

/// Routes by source: those of source i are at `starts[i]` up to `starts[i + 1]`.
struct Network {
    std::vector<Index> starts;
    std::vector<Route> routes;

    /// Repeats are dropped.
    Network(Index sources, Index sinks, std::span<const Route> unsorted)
        : starts(sources + 1), routes(unsorted.size()) {
        std::vector<Index> ends(sources + 1);
        for (const Route& route : unsorted) {
            ++ends[route.source + 1];
        }
        std::partial_sum(ends.begin(), ends.end(), ends.begin());
        for (const Route& route : unsorted) {
            routes[ends[route.source]++] = route;
        }
        std::vector<Index> last_source(sinks, -1);
        for (Index source = 0, at = 0; source < sources; ++source) {
            Index end = starts[source];
            for (; at < ends[source]; ++at) {
                if (std::exchange(last_source[routes[at].sink], source) != source) {
                    routes[end++] = routes[at];
                }
            }
            starts[source + 1] = end;
        }
        routes.resize(starts.back());
    }

    [[nodiscard]] std::span<const Route> from(Index source) const {
        return {routes.data() + starts[source], routes.data() + starts[source + 1]};
    }
};

/// The routes of a plan that pours the sources, in random order, into one sink after another. It is a poor plan, but
/// any network that holds its routes can move all the mass.
[[nodiscard]] inline std::vector<Route> random_plan(const Cloud& sources, const Cloud& sinks, const Random& random) {
    std::vector<Index> order = all_rows(sources.size());
    random.shuffle(std::span(order));
    std::vector<Route> routes;
    double poured = sources.mass[order[0]];
    double room = sinks.mass[0];
    std::vector<float> gap(sources.points.cols());
    for (Index at = 0, sink = 0;;) {
        std::copy_n(&sources.points(order[at], 0), gap.size(), gap.data());
        add_scaled(gap.data(), -1.0F, &sinks.points(sink, 0), std::ssize(gap));
        routes.push_back(
            {static_cast<std::int32_t>(order[at]), static_cast<std::int32_t>(sink), std::sqrt(dot(gap, gap))});
        if (at + 1 < sources.size() && (poured < room || sink + 1 == sinks.size())) {
            poured += sources.mass[order[++at]];
        } else if (sink + 1 < sinks.size()) {
            room += sinks.mass[++sink];
        } else {
            return routes;
        }
    }
}

/// Appends to `routes`, for every point of `from`, the `count` points of `to` with the least distance less potential.
/// @return The least value for each point of `from`, which is the largest potential that it can have.
[[nodiscard]] inline Eigen::VectorXd cheapest_routes(const Cloud& from, const Cloud& to,
                                                     const Eigen::VectorXd& potentials, Index count,
                                                     const Execution& execution, std::vector<Route>& routes) {
    count = std::min(count, to.size());
    const double highest = *std::max_element(potentials.data(), potentials.data() + potentials.size());
    std::vector<float> surcharges(potentials.size());
    for (Index point = 0; point < potentials.size(); ++point) {
        surcharges[point] = static_cast<float>(highest - potentials[point]);
    }

    const Index before = std::ssize(routes);
    routes.resize(before + from.size() * count);
    Eigen::VectorXd least(from.size());
    PerThread<BoxSearch> searches(execution);
    parallel_for(from.size(), Search::batch, execution, "", [&](const Chunk& chunk) {
        BoxSearch& search = searches.of(chunk, to.index, count, std::span(surcharges.data(), surcharges.size()));
        search.find({&from.points(chunk.first, 0), from.points.cols()}, chunk.count);
        for (Index at = 0, point = chunk.first; at < chunk.count; ++at, ++point) {
            least[point] = search.neighbour(at, 0).cost - highest;
            for (Index rank = 0; rank < count; ++rank) {
                const auto [cost, other] = search.neighbour(at, rank);
                routes[before + point * count + rank] = {static_cast<std::int32_t>(point), other,
                                                         cost - surcharges[other]};
            }
        }
    });
    return least;
}

}  // namespace skim::detail
