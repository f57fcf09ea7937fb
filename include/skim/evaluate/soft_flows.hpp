#pragma once

// How the sources of a network share their mass among their routes, at a temperature: the inner loop of transport.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "skim/evaluate/routes.hpp"
#include "skim/simd/functions.hpp"

namespace skim::detail {

/// A network in blocks of sources with about as many routes each, one source in each lane.
class SoftFlows {
public:
    /// Routes that cost this many temperatures more than their source's best carry nothing.
    static constexpr float reach = 10;

    /// The sums over some blocks, and the memory to take them.
    struct Sums {
        double value = 0;       ///< Of each source's mass times its soft minimum of length - potential.
        Eigen::Array2Xf sinks;  ///< The mass received, and its variance.
        std::vector<float> slots;
    };

    SoftFlows(const Network& network, const Eigen::VectorXd& supply)
        : supply_(ceil_div(supply.size(), width) * width), starts_(1) {
        std::vector<Index> order = all_rows(supply.size());
        std::ranges::stable_sort(order, {}, [&](Index source) { return network.from(source).size(); });
        for (Index first = 0; first < supply.size(); first += width) {
            const Index count = std::min(width, supply.size() - first);
            const Index start = starts_.back();
            starts_.push_back(start + width * std::ssize(network.from(order[first + count - 1])));
            lengths_.resize(starts_.back(), no_route);
            sinks_.resize(starts_.back());
            for (Index lane = 0; lane < count; ++lane) {
                supply_[first + lane] = supply[order[first + lane]];
                for (Index slot = start + lane; const Route& route : network.from(order[first + lane])) {
                    lengths_[slot] = route.length;
                    sinks_[std::exchange(slot, slot + width)] = route.sink;
                }
            }
        }
    }

    [[nodiscard]] Index blocks() const { return std::ssize(starts_) - 1; }

    /// Sums every `step`-th block from the block `first`, which gives each such part about the same work.
    void sum(Index first, Index step, const Eigen::VectorXf& potentials, float temperature, Sums& sums) const {
        sums.value = 0;
        sums.sinks.resize(2, potentials.size());
        std::fill_n(sums.sinks.data(), sums.sinks.size(), 0.0F);
        sums.slots.resize(starts_[blocks()] - starts_[blocks() - 1]);  // The last block is the deepest.
        simd::dispatch([&]<typename Target>(Target) SKIM_KERNEL {
            double values[width] = {};
            for (Index block = first; block < blocks(); block += step) {
                const Index start = starts_[block];
                const std::span slots(sums.slots.data(), starts_[block + 1] - start);
                const std::int32_t* const sinks = &sinks_[start];
                const float* const lengths = &lengths_[start];
                for (std::size_t row = 0; row < slots.size(); row += width) {
#pragma omp simd
                    for (std::size_t at = row; at < row + width; ++at) {
                        slots[at] = lengths[at] - potentials.data()[sinks[at]];
                    }
                }
                float minima[width];
                prices_to_shares<simd::Vector<Target>>(slots, temperature, minima);
                const double* const supply = &supply_[block * width];
                for (Index lane = 0; lane < width; lane += simd::Vector<Target, double>::lanes) {
                    auto value = simd::Vector<Target, double>::load(values + lane);
                    value.add_product(value.load(supply + lane), value.load(minima + lane));
                    value.store(values + lane);
                }
                deliver<simd::Vector<Target>>(slots, sinks, supply, sums.sinks.data());
            }
            sums.value = std::accumulate(values, values + width, 0.0);
        });
    }

private:
    static constexpr Index width = 16;
    static constexpr float no_route = 1e30F;

    /// Replaces each route's price by its share of its source's mass, and gives each source's soft minimum.
    template <typename V>
    SKIM_KERNEL static void prices_to_shares(std::span<float> slots, float temperature, float* minima) {
        const V faintest = simd::decay(V::all(reach));
        for (Index lane = 0; lane < width; lane += V::lanes) {
            V least = V::all(no_route);
            for (Index at = lane; at < std::ssize(slots); at += width) {
                least.keep_min(V::load(&slots[at]));
            }
            V total{};
            for (Index at = lane; at < std::ssize(slots); at += width) {
                V excess = (V::load(&slots[at]) - least) * V::all(1 / temperature);
                excess.keep_min(V::all(reach));
                const V odds = simd::decay(excess) - faintest;  // Falls to zero at the reach, without a jump.
                odds.store(&slots[at]);
                total = total + odds;
            }
            const V inverse = V::all(1) / total;
            for (Index at = lane; at < std::ssize(slots); at += width) {
                (V::load(&slots[at]) * inverse).store(&slots[at]);
            }
            least.add_product(V::all(-temperature), simd::logarithm(total / (V::all(1) - faintest)));
            least.store(minima + lane);
        }
    }

    /// Adds the mass and its variance to each sink, in the order of the slots. Most routes carry nothing.
    template <typename V>
    SKIM_KERNEL static void deliver(std::span<const float> shares, const std::int32_t* sinks, const double* supply,
                                    float* received) {
        for (Index first = 0; first < std::ssize(shares); first += simd::panel_cells) {
            std::uint64_t used = 0;
            for (Index at = 0; at < std::min(simd::panel_cells, std::ssize(shares) - first); at += V::lanes) {
                used |= std::uint64_t{V{}.less(V::load(&shares[first + at]))} << at;
            }
            for (; used != 0; used &= used - 1) {
                const int lane = std::countr_zero(used);
                const float share = shares[first + lane];
                const auto mass = static_cast<float>(supply[lane % width] * share);
                float* const sink = received + Index{2} * sinks[first + lane];
                sink[0] += mass;
                sink[1] += static_cast<float>(double{mass} * (1 - share));  // In double, so that no target fuses it.
            }
        }
    }

    std::vector<double> supply_;
    std::vector<Index> starts_;  ///< Of each block's slots: each source's first route, then each one's second...
    std::vector<float> lengths_;
    std::vector<std::int32_t> sinks_;
};

}  // namespace skim::detail
