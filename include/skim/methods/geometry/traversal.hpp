#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "skim/core/selections.hpp"
#include "skim/neighbours/panels.hpp"

namespace skim::detail {

/// Which point a traversal takes next. Of equals, it takes the lowest row.
enum class Rule {
    farthest,     ///< The farthest from its nearest pick.
    least_energy  ///< The one with the least sum of distance^-50 over the picks.
};

/// A greedy traversal of some points, exact but lazy.
///
/// A pick can only make other points less attractive. So the panels wait in a heap by their best point when last
/// seen, and only the one on top catches up with the picks that it has missed, many at a time and in cache.
class Traversal {
public:
    /// Picks `first`, which is one of the `members`. The points are copied.
    /// @param budget The most picks that are expected, which decides whether sorting the points pays.
    Traversal(const RowMatrix<float>& points, Members members, std::int32_t first, Rule rule, Index budget,
              const Execution& execution)
        : rule_(rule),
          pruned_(budget >= least_pruned_budget),
          panels_(points, pruned_ ? in_spatial_order(points, std::move(members), execution) : std::move(members),
                  execution),
          states_(panels_.count()),
          energies_(rule == Rule::least_energy ? panels_.count() * width : 0),
          energy_unit_(std::max(static_cast<float>(panels_.squared_diameter() / simd::max_energy_ratio),
                                std::numeric_limits<float>::min())) {
        for (Index panel = 0; panel < panels_.count(); ++panel) {
            std::ranges::fill(states_[panel].nearest.distance, std::numeric_limits<float>::infinity());
            heap_.push_back({.panel = static_cast<std::int32_t>(panel)});
        }
        for (Index slot = std::ssize(panels_.members()); slot < panels_.count() * width; ++slot) {
            retire(slot);
        }
        take(std::ranges::find(panels_.members(), first) - panels_.members().begin());
        update_all(execution.silent());
        settle(execution);
    }

    /// Goes on until there are `count` picks, at most one for each member.
    void extend(Index count, const Execution& execution) {
        constexpr Index report_every = 64;
        check_range("the number of picks", count, 1, std::min(std::ssize(panels_.members()), simd::max_centres));
        const Index total = count - std::ssize(order_);
        for (Index done = 0; done < total; ++done) {
            if (done % report_every == 0) {
                execution.report("picking", done, total);
            }
            take(heap_.front().slot());
            settle(execution);
        }
        execution.report("picking", total, total);
    }

    /// The picked rows, in the order of picking.
    [[nodiscard]] const Members& order() const { return order_; }

    /// After each pick, the squared distance from the next to its nearest pick, or 0 if no point is left.
    [[nodiscard]] const std::vector<float>& squared_radii() const { return squared_radii_; }

    /// For each pick, how many members are nearest to it. A pick always counts itself.
    [[nodiscard]] std::vector<double> weights(const Execution& execution) {
        update_all(execution);
        std::vector<double> counts(order_.size());
        for (Index slot = 0; slot < std::ssize(panels_.members()); ++slot) {
            ++counts[static_cast<Index>(states_[slot / width].nearest.centre[slot % width])];
        }
        return counts;
    }

private:
    static constexpr Index width = simd::panel_cells;
    static constexpr Index least_pruned_budget = 1000;

    struct alignas(simd::line_bytes) State {
        simd::PanelNearest nearest = {};  ///< The distance is negative for a pick or an empty lane.
        Index seen = 0;                   ///< How many picks it has been compared with.
    };

    /// A panel's best point.
    struct Entry {
        double cost = 0;
        std::int32_t row = 0;
        std::int32_t panel = 0;
        Index lane = 0;

        [[nodiscard]] Index slot() const { return panel * width + lane; }
        bool operator<(const Entry& other) const { return cost != other.cost ? cost > other.cost : row > other.row; }
    };

    void retire(Index slot) {
        states_[slot / width].nearest.distance[slot % width] = -1;
        states_[slot / width].nearest.centre[slot % width] = static_cast<float>(order_.size());
        if (rule_ == Rule::least_energy) {
            energies_[slot] = std::numeric_limits<double>::infinity();
        }
    }

    void take(Index slot) {
        const Index cols = panels_.cols();
        const Index number = std::ssize(order_);
        if (pruned_ && number % width == 0) {
            pick_panels_.emplace_back(cols, width);
        }
        for (Index col = 0; col < cols; ++col) {
            picks_.push_back(panels_[slot / width][col * width + slot % width]);
            if (pruned_) {
                pick_panels_.back()[col][number % width] = picks_.back();
            }
        }
        retire(slot);
        order_.push_back(panels_.members()[slot]);
    }

    /// Lists the picks that a panel has not seen and that could change it.
    void list_missed(Index panel, Members& missed) const {
        const State& state = states_[panel];
        const Index count = std::ssize(order_);
        if (!pruned_ || count - state.seen < 8) {
            missed.resize(count - state.seen);
            std::iota(missed.begin(), missed.end(), static_cast<std::int32_t>(state.seen));
            return;
        }
        // At 4.5 times the squared distance of the nearest pick, a term is too small to change a sum of doubles.
        const float reach = std::ranges::max(state.nearest.distance) * (rule_ == Rule::farthest ? 1 : 4.5F);
        const float least_reach = rule_ == Rule::farthest ? 0 : 4.5F * energy_unit_ / simd::max_energy_ratio;
        missed.clear();
        for (Index first = state.seen / width * width; first < count; first += width) {
            std::uint64_t nearby =
                panels_.may_reach(panel, pick_panels_[first / width][0], std::max(reach, least_reach));
            nearby &= ~std::uint64_t{0} << std::max<Index>(0, state.seen - first);
            nearby &= first_bits(count - first);
            append_bits(nearby, first, missed);
        }
    }

    /// Brings a panel up to date, and finds its best point.
    void update(Entry& entry, Members& missed) {
        State& state = states_[entry.panel];
        list_missed(entry.panel, missed);
        const simd::Centres centres{{picks_.data(), panels_.cols()}, panels_.cols(), missed};
        if (rule_ == Rule::farthest) {
            simd::update_nearest(panels_[entry.panel], centres, state.nearest);
            find_best(entry, state.seen, [&](Index lane) { return -state.nearest.distance[lane]; });
        } else {
            double* energy = &energies_[entry.panel * width];
            simd::update_energy(panels_[entry.panel], centres, energy_unit_, state.nearest, energy);
            find_best(entry, state.seen, [&](Index lane) { return energy[lane]; });
        }
        state.seen = std::ssize(order_);
    }

    /// Rows ascend within a panel, so the first of equals is the lowest.
    template <typename Cost>
    void find_best(Entry& entry, Index seen, const Cost& cost) const {
        if (seen > 0 && cost(entry.lane) == entry.cost) {
            return;
        }
        auto least = cost(0);
        entry.lane = 0;
        for (Index lane = 1; lane < width; ++lane) {
            entry.lane = cost(lane) < least ? lane : entry.lane;
            least = std::min(least, cost(lane));
        }
        entry.cost = least;
        entry.row = panels_.members()[entry.slot()];
    }

    void update_all(const Execution& execution) {
        constexpr Index panels_a_chunk = 16;
        PerThread<Members> missed(execution);
        std::ranges::sort(heap_, {}, &Entry::panel);
        parallel_for(panels_.count(), panels_a_chunk, execution, "weighing the picks", [&](const Chunk& chunk) {
            for (Entry& entry : std::span(heap_).subspan(chunk.first, chunk.count)) {
                update(entry, missed.of(chunk));
            }
        });
        std::make_heap(heap_.begin(), heap_.end());
        lone_updates_ = 0;
    }

    /// Updates panels until the one on top is up to date, and so holds the next pick.
    void settle(const Execution& execution) {
        // Threads share the work by updating every panel now and then. On few panels, waking them costs more.
        constexpr Index least_shared_panels = 256;
        const bool shared = panels_.count() >= least_shared_panels && thread_count(execution) > 1;
        while (states_[heap_.front().panel].seen < std::ssize(order_)) {
            if (shared && ++lone_updates_ > panels_.count() / 8) {
                update_all(execution.silent());
            } else {
                std::pop_heap(heap_.begin(), heap_.end());
                update(heap_.back(), missed_);
                std::push_heap(heap_.begin(), heap_.end());
            }
        }
        const Entry& next = heap_.front();
        squared_radii_.push_back(std::max(0.0F, states_[next.panel].nearest.distance[next.lane]));
    }

    Rule rule_;
    bool pruned_;
    Panels panels_;
    std::vector<State> states_;
    std::vector<double, simd::LineAllocator<double>> energies_;
    float energy_unit_;
    std::vector<Entry> heap_;
    Index lone_updates_ = 0;
    Members missed_;
    Members order_;
    std::vector<float> squared_radii_;
    std::vector<float> picks_;                 ///< Their values, row by row.
    std::vector<simd::Matrix<>> pick_panels_;  ///< The same as panels, to compare with boxes.
};

/// Farthest-first traversal of all of `points` from the row `first`, on this thread unless told otherwise.
[[nodiscard]] inline Traversal traverse(const RowMatrix<float>& points, Index count, Index first,
                                        Rule rule = Rule::farthest, const Execution& execution = {.threads = 1}) {
    check_range("the first cell", first, 0, points.rows() - 1);
    Traversal traversal(points, all_members(points.rows()), static_cast<std::int32_t>(first), rule, count, execution);
    traversal.extend(count, execution);
    return traversal;
}

}  // namespace skim::detail
