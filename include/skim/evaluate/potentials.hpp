#pragma once

// Optimal transport on a sparse network, through its dual.
//
// Give each sink a potential g. Each source then takes the route with the least length - g, and the sum over sources
// of mass * (that least value), plus the sum over sinks of mass * g, is at most the cost of any plan. Its maximum is
// the cost of the best one. A soft minimum makes it smooth enough for L-BFGS.

#include <algorithm>
#include <bit>
#include <cmath>
#include <deque>
#include <limits>
#include <utility>
#include <vector>

#include "skim/evaluate/soft_flows.hpp"
#include "skim/linalg/vectors.hpp"

namespace skim::detail {

/// The least length - potential among some routes.
[[nodiscard]] inline double least_price(std::span<const Route> routes, const Eigen::VectorXd& potentials) {
    double least = std::numeric_limits<double>::infinity();
    for (const Route& route : routes) {
        least = std::min(least, route.length - potentials[route.sink]);
    }
    return least;
}

/// The dual of transport on a network, with its minimum softened by a temperature.
class SoftDual {
public:
    SoftDual(const SoftFlows& flows, const Cloud& sinks, double temperature, Execution execution)
        : flows_(flows),
          demand_(sinks.mass),
          temperature_(temperature),
          execution_(std::move(execution)),
          parts_(std::min<Index>(8, std::bit_floor<std::uint64_t>(flows.blocks() / 160 + 1))) {}

    /// Raises the dual by L-BFGS, until several steps in a row gain little beside the temperature.
    void maximise(Eigen::VectorXd& potentials) {
        constexpr std::size_t memory = 8;
        constexpr int steps = 120;
        const double tolerance = 0.003 * temperature_;
        Point here = at(potentials);
        std::deque<Step> history;
        std::vector<double> values{here.value};
        while (std::ssize(values) <= steps &&
               (values.size() <= memory || here.value - values[values.size() - 1 - memory] > tolerance)) {
            Point next = search_line(here, direction(here, history));
            Step step{moved(next.potentials, -1, here.potentials), moved(here.gradient, -1, next.gradient)};
            step.curvature = dot(step.move, step.turn);
            if (!(next.value > here.value)) {
                break;
            }
            if (step.curvature > 0) {
                history.push_back(std::move(step));
            }
            if (history.size() > memory) {
                history.pop_front();
            }
            here = std::move(next);
            values.push_back(here.value);
        }
        potentials = here.potentials;
    }

private:
    struct Point {
        Eigen::VectorXd potentials;
        double value = 0;
        Eigen::VectorXd gradient;   ///< What each sink lacks.
        Eigen::VectorXd stiffness;  ///< The Hessian's diagonal, negated, and raised so that no step is wild.
    };
    struct Step {
        Eigen::VectorXd move;
        Eigen::VectorXd turn;
        double curvature = 0;
    };

    [[nodiscard]] static Eigen::VectorXd moved(Eigen::VectorXd from, double length, const Eigen::VectorXd& direction) {
        add_scaled(from.data(), length, direction.data(), from.size());
        return from;
    }

    [[nodiscard]] static Eigen::VectorXd quotients(Eigen::VectorXd values, const Eigen::VectorXd& divisors) {
        for (Index at = 0; at < values.size(); ++at) {
            values[at] /= divisors[at];
        }
        return values;
    }

    [[nodiscard]] Point at(const Eigen::VectorXd& potentials) {
        Eigen::VectorXf rounded(potentials.size());
        std::copy_n(potentials.data(), potentials.size(), rounded.data());
        parallel_for(std::ssize(parts_), 1, execution_, "", [&](const Chunk& one) {
            flows_.sum(one.first, std::ssize(parts_), rounded, static_cast<float>(temperature_), parts_[one.first]);
        });
        SoftFlows::Sums& all = parts_.front();
        for (const SoftFlows::Sums& part : std::span(parts_).subspan(1)) {
            all.value += part.value;
            add_scaled(all.sinks.data(), 1.0F, part.sinks.data(), all.sinks.size());
        }
        Point point{potentials, 0, demand_, demand_};
        for (Index sink = 0; sink < demand_.size(); ++sink) {
            point.value += demand_[sink] * rounded[sink];
            point.gradient[sink] -= all.sinks(0, sink);
            point.stiffness[sink] =
                (0.05 * demand_[sink] + all.sinks(1, sink) + 0.3 * std::abs(point.gradient[sink])) / temperature_;
        }
        point.value += all.value;
        return point;
    }

    /// The two loops of L-BFGS, starting from the Hessian's diagonal.
    [[nodiscard]] static Eigen::VectorXd direction(const Point& here, const std::deque<Step>& history) {
        Eigen::VectorXd result = here.gradient;
        std::vector<double> shares(history.size());
        for (Index at = std::ssize(history) - 1; at >= 0; --at) {
            shares[at] = dot(history[at].move, result) / history[at].curvature;
            result = moved(std::move(result), -shares[at], history[at].turn);
        }
        result = quotients(std::move(result), here.stiffness);
        if (!history.empty()) {
            const Step& last = history.back();
            scale_by(result.data(), last.curvature / dot(last.turn, quotients(last.turn, here.stiffness)),
                     result.size());
        }
        for (Index at = 0; at < std::ssize(history); ++at) {
            const double share = shares[at] - dot(history[at].turn, result) / history[at].curvature;
            result = moved(std::move(result), share, history[at].move);
        }
        return result;
    }

    /// A step that meets Wolfe's conditions. It must be able to grow: where a whole cell type lacks mass, the dual is
    /// linear until routes from the next type come within reach.
    [[nodiscard]] Point search_line(const Point& here, const Eigen::VectorXd& direction) {
        const double slope = dot(here.gradient, direction);
        Point best = here;
        double low = 0;
        double high = 0;
        double length = 1;
        for (int trial = 0; trial < 12; ++trial) {
            Point next = at(moved(here.potentials, length, direction));
            if (next.value >= here.value + 1e-4 * length * slope) {
                best = std::move(next);
                if (dot(best.gradient, direction) <= 0.9 * slope) {
                    break;
                }
                low = length;
            } else {
                high = length;
            }
            length = high > 0 ? std::lerp(low, high, 0.3) : 4 * length;
        }
        return best;
    }

    const SoftFlows& flows_;
    const Eigen::VectorXd& demand_;
    double temperature_;
    Execution execution_;
    std::vector<SoftFlows::Sums> parts_;  ///< Fixed, so that threads do not change the order of any sum.
};

}  // namespace skim::detail
