#pragma once

// The cost of optimal transport between two clouds of points, without their matrix of distances.
//
// An optimal plan uses about one route a point. So solve on a few routes, search all pairs for those that the
// solution's potentials show to be cheaper, and repeat. Each search also proves a lower bound, which says when to stop.

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <string_view>
#include <utility>
#include <vector>

#include "skim/evaluate/potentials.hpp"
#include "skim/evaluate/routes.hpp"
#include "skim/linalg/vectors.hpp"

namespace skim::detail {

/// The routes and potentials found so far. The clouds must outlive it.
class Transport {
public:
    Transport(const Cloud& sources, const Cloud& sinks, const Random& random)
        : sources_(sources),
          sinks_(sinks),
          random_plan_(random_plan(sources, sinks, random)),
          source_potentials_(Eigen::VectorXd::Zero(sources.size())),
          sink_potentials_(Eigen::VectorXd::Zero(sinks.size())) {}

    /// About what it costs to move the mass at random.
    [[nodiscard]] double random_cost() const {
        double sum = 0;
        for (const Route& route : random_plan_) {
            sum += route.length;
        }
        return sum / static_cast<double>(random_plan_.size());
    }

    /// Adds each sink's cheapest routes. Without this, a sink that has only poor routes keeps so high a potential that
    /// it looks the cheapest to every source.
    void search_from_sinks(const Execution& execution) {
        const Index before = std::ssize(routes_);
        const Index count = std::clamp<Index>(2 * sources_.size() / sinks_.size(), 4, 256);
        sink_potentials_ = cheapest_routes(sinks_, sources_, source_potentials_, count, execution, routes_);
        for (Route& route : std::span(routes_).subspan(before)) {
            std::swap(route.source, route.sink);
        }
    }

    /// Adds each source's cheapest routes, and returns a lower bound on the cost.
    [[nodiscard]] double search_from_sources(const Execution& execution) {
        source_potentials_ = cheapest_routes(sources_, sinks_, sink_potentials_, 8, execution, routes_);
        return dual();
    }

    /// Solves on the routes found so far while cooling, keeps those that are in use, and returns the cost.
    [[nodiscard]] double solve(double hottest, double coldest, const Execution& execution) {
        routes_.insert(routes_.end(), random_plan_.begin(), random_plan_.end());
        const Network network(sources_.size(), sinks_.size(), routes_);
        const SoftFlows flows(network, sources_.mass);
        for (double temperature = hottest; temperature > 1.5 * coldest; temperature /= 4) {
            SoftDual(flows, sinks_, temperature, execution).maximise(sink_potentials_);
        }
        SoftDual(flows, sinks_, coldest, execution).maximise(sink_potentials_);
        routes_.clear();
        for (Index source = 0; source < sources_.size(); ++source) {
            source_potentials_[source] = least_price(network.from(source), sink_potentials_);
            const double limit = source_potentials_[source] + SoftFlows::reach * coldest;
            std::ranges::copy_if(network.from(source), std::back_inserter(routes_), [&](const Route& route) {
                return route.length - sink_potentials_[route.sink] <= limit;
            });
        }
        return dual();
    }

private:
    [[nodiscard]] double dual() const {
        return dot(sources_.mass, source_potentials_) + dot(sinks_.mass, sink_potentials_);
    }

    const Cloud& sources_;
    const Cloud& sinks_;
    std::vector<Route> random_plan_;
    std::vector<Route> routes_;
    Eigen::VectorXd source_potentials_;
    Eigen::VectorXd sink_potentials_;
};

/// The least mean distance over which the sources' mass can be moved onto the sinks.
/// The masses of each cloud must sum to 1, and there should be no more sinks than sources.
[[nodiscard]] inline double transport_cost(const Cloud& sources, const Cloud& sinks, std::uint64_t seed,
                                           const Execution& execution, std::string_view stage) {
    constexpr int max_rounds = 16;
    constexpr double close_enough = 0.01;  // The bound lags: at this gap, one more solution is ten times closer.
    constexpr double final_temperature = 0.001;

    int round = 0;
    const Execution watched{execution.threads, [&](const Progress& /*inner*/) {
                                execution.report(stage, round, round + 2);  // The number of rounds is not known.
                                return true;
                            }};
    Transport transport(sources, sinks, {seed, "transport"});
    double cost = transport.random_cost();
    const double negligible = 1e-7 * cost;
    double bound = 0;
    for (bool last = false; !last && round < max_rounds && cost > negligible; ++round) {
        if (round > 0) {
            transport.search_from_sinks(watched);
        }
        bound = std::max(bound, transport.search_from_sources(watched));
        const double gap = std::max(cost - bound, 0.0);
        last = round > 0 && gap < close_enough * cost;
        const double coldest = std::clamp(0.05 * gap, final_temperature * cost, 10 * final_temperature * cost);
        cost = std::max(bound, transport.solve(0.3 * gap, coldest, watched));
    }
    execution.report(stage, 1, 1);
    return cost;
}

}  // namespace skim::detail
