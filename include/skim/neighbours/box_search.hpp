#pragma once

// The exact k nearest of many points, for projection and evaluation.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "skim/linalg/vectors.hpp"
#include "skim/neighbours/panels.hpp"
#include "skim/neighbours/search.hpp"

namespace skim::detail {

/// Points in panels that lie close together, so that a search can rule out a whole panel by its box.
class BoxIndex {
public:
    BoxIndex(const RowMatrix<float>& points, const Execution& execution)
        : panels_(points, in_spatial_order(points, all_members(points.rows()), execution.silent()), execution),
          means_(RowMatrix<float>::Zero(panels_.count(), points.cols())) {
        for (Index panel = 0; panel < panels_.count(); ++panel) {
            for (const std::int32_t point : panels_.members(panel)) {
                add_scaled(&means_(panel, 0), 1.0F, &points(point, 0), points.cols());
            }
            divide_by(&means_(panel, 0), static_cast<float>(panels_.members(panel).size()), points.cols());
        }
    }

    [[nodiscard]] const Panels& panels() const { return panels_; }
    [[nodiscard]] const RowMatrix<float>& means() const { return means_; }

private:
    Panels panels_;
    RowMatrix<float> means_;
};

/// Finds the k nearest points of an index, and among equals the first.
///
/// Each query starts in its *home*, the panel with the nearest mean, which bounds its answer. Then the panels take
/// turns, and each meets the queries that are near enough to its box while it is in the nearest cache.
class BoxSearch final : public Search {
public:
    /// @param k From 1 to the number of points.
    /// @param surcharges None, or one for each point and not negative. A point then costs its distance plus that.
    BoxSearch(const BoxIndex& index, Index k, std::span<const float> surcharges = {})
        : Search(index.panels().cols(), k),
          index_(&index),
          k_(k),
          rows_(batch, index.panels().cols()),
          best_(batch, margin + k) {
        if (!surcharges.empty()) {
            surcharges_.assign(index.panels().count() * width, infinity);
            std::ranges::transform(index.panels().members(), surcharges_.begin(),
                                   [&](std::int32_t point) { return surcharges[point]; });
            for (Index panel = 0; panel < index.panels().count(); ++panel) {
                least_surcharges_.push_back(*std::min_element(surcharges_of(panel), surcharges_of(panel) + width));
            }
        }
    }

private:
    void search(const float* panels, Index count, simd::Rows<Neighbour> found) override {
        const simd::Rows<const float> queries = rows_;
        query_panels_ = panels;
        for (Index query = 0; query < count; ++query) {
            std::fill_n(best_[query] + margin, simd::padded<double>(k_), key_of(infinity, 0));
        }
        std::ranges::fill(limits_, infinity);
        find_homes(count);
        for (Index begin = 0, end = 0; begin < count; begin = end) {
            while (end < count && homes_[by_home_[end]] == homes_[by_home_[begin]]) {
                ++end;
            }
            meet(homes_[by_home_[begin]], queries, std::span(by_home_).subspan(begin, end - begin));
        }
        for (Index panel = 0; panel < index_->panels().count(); ++panel) {
            meet(panel, queries, std::span(visitors_).first(list_visitors(panel, count)));
        }
        for (Index query = 0; query < count; ++query) {
            for (Index rank = 0; rank < k_; ++rank) {
                found[query][rank] = best_so_far(query, rank);
            }
        }
    }

    [[nodiscard]] Neighbour best_so_far(Index query, Index rank) const {
        const auto key = std::bit_cast<std::uint64_t>(best_[query][margin + rank]) - least_key;
        return {std::bit_cast<float>(static_cast<std::uint32_t>(key >> 32)), static_cast<std::int32_t>(key)};
    }

    /// Those of a panel, or null if there are none.
    [[nodiscard]] const float* surcharges_of(Index panel) const {
        return surcharges_.empty() ? nullptr : &surcharges_[panel * width];
    }

    static constexpr Index width = simd::panel_cells;
    static constexpr float infinity = std::numeric_limits<float>::infinity();
    static constexpr Index margin = simd::padded<double>(1);
    static constexpr std::uint64_t least_key = std::uint64_t{1} << 52;  ///< The bits of the least normal double.

    /// A double that orders by cost and then by point, as numbers that are not negative order as their bits do.
    static double key_of(float cost, std::int32_t point) {
        const std::uint64_t bits = std::bit_cast<std::uint32_t>(cost);
        return std::bit_cast<double>(least_key + (bits << 32 | static_cast<std::uint32_t>(point)));
    }

    /// A query's home is the panel with the nearest mean.
    void find_homes(Index count) {
        const RowMatrix<float>& means = index_->means();
        for (Index first = 0; first < count; first += width) {
            const float* const panel = query_panels_ + first * means.cols();
            simd::transpose({panel, width}, means.cols(), width, rows_.from(first));
            simd::PanelNearest nearest;
            simd::nearest(panel, means.cols(), {means.data(), means.cols()}, means.rows(), nearest);
            std::ranges::transform(nearest.centre, &homes_[first], [](float home) { return static_cast<int>(home); });
        }
        starts_.assign(means.rows() + 1, 0);
        std::for_each(homes_, homes_ + count, [&](std::int32_t home) { ++starts_[home + 1]; });
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
        for (std::int32_t query = 0; query < count; ++query) {
            by_home_[starts_[homes_[query]]++] = query;
        }
    }

    /// Lists the queries from other homes for which a panel may hold a cheaper point, and returns their number.
    Index list_visitors(Index panel, Index count) {
        const Panels& panels = index_->panels();
        Index visitors = 0;
        for (Index first = 0; first < count && panels.count() > 1; first += width) {
            float reach[width];
            std::copy_n(limits_ + first, width, reach);
            if (!surcharges_.empty()) {
                using V = simd::Vector<simd::Portable>;
                for (Index lane = 0; lane < width; lane += V::lanes) {  // With room for rounding.
                    V distance = V::load(reach + lane) * V::all(1.00001F) - V::all(least_surcharges_[panel]);
                    distance.keep_max(V{});
                    (distance * distance).store(reach + lane);
                }
            }
            std::uint64_t nearby = panels.may_reach(panel, query_panels_ + first * panels.cols(), reach);
            for (nearby &= first_bits(count - first); nearby != 0; nearby &= nearby - 1) {
                const Index query = first + std::countr_zero(nearby);
                visitors_[visitors] = static_cast<std::int32_t>(query);
                visitors += static_cast<Index>(homes_[query] != panel);
            }
        }
        return visitors;
    }

    /// Compares a panel with some of the queries.
    void meet(Index panel, simd::Rows<const float> queries, std::span<const std::int32_t> numbers) {
        const Panels& panels = index_->panels();
        const std::span<const std::int32_t> points = panels.members(panel);
        const float* const surcharges = surcharges_of(panel);
        simd::dispatch([&]<typename Target>(Target) SKIM_KERNEL {
            using V = simd::Vector<Target>;
            const auto note = [&](Index lane, std::int32_t query, const V& squared) SKIM_KERNEL {
                const V cost = surcharges == nullptr ? squared : squared.sqrt() + V::load(surcharges + lane);
                cost.store(costs_[query] + lane);
                // The lanes come in order, so the first ones start the mask afresh.
                const std::uint64_t cheaper = cost.less(V::all(limits_[query]));
                cheaper_[query] = lane == 0 ? cheaper : cheaper_[query] | cheaper << lane;
            };
            simd::each_distance<V>(panels[panel], {queries, panels.cols(), numbers}, note);
            for (const std::int32_t query : numbers) {
                if (const std::uint64_t cheaper = cheaper_[query] & first_bits(std::ssize(points)); cheaper != 0) {
                    admit<Target>(query, cheaper, points);
                }
            }
        });
    }

    /// Sorts the points of some lanes into a query's best, and tightens its limit.
    template <typename Target>
    SKIM_KERNEL void admit(std::int32_t query, std::uint64_t lanes, std::span<const std::int32_t> points) {
        using Keys = simd::Vector<Target, double>;
        double* const best = best_[query] + margin;
        float* const costs = costs_[query];
        if (best[k_ - 1] < key_of(0, points[0])) {  // Among duplicates. A panel's points ascend, so none can win.
            return;
        }
        if (std::popcount(lanes) > k_ + 4) {
            std::fill(costs + points.size(), costs + width, infinity);
            lanes &= simd::among_least<simd::Vector<Target>>(costs, k_);
        }
        for (const Index last = (k_ - 1) / Keys::lanes * Keys::lanes; lanes != 0; lanes &= lanes - 1) {
            const int lane = std::countr_zero(lanes);
            const Keys key = Keys::all(key_of(costs[lane], points[lane]));
            for (Index rank = last; rank >= 0; rank -= Keys::lanes) {  // No branch, which would be guessed wrong.
                Keys merged = Keys::load(best + rank - 1);
                merged.keep_max(key);
                merged.keep_min(Keys::load(best + rank));
                merged.store(best + rank);
            }
        }
        // A little more than the worst, as a point that ties may still win by its number. Its square is not 0.
        limits_[query] = std::max(best_so_far(query, k_ - 1).cost * 1.000001F, 1e-18F);
    }

    const BoxIndex* index_;
    Index k_;
    std::vector<float> surcharges_;        ///< In the order of the panels.
    std::vector<float> least_surcharges_;  ///< Of each panel.
    const float* query_panels_ = nullptr;
    simd::Matrix<> rows_;                 ///< The same queries, one a row.
    simd::Matrix<> costs_{batch, width};  ///< Of each query, in the panel that it met last.
    simd::Matrix<double> best_;           ///< For each query, a margin of zeros and k ascending keys.
    std::vector<std::int32_t> starts_;
    float limits_[batch] = {};  ///< A point must cost less to count.
    std::uint64_t cheaper_[batch] = {};
    std::int32_t homes_[batch] = {};
    std::int32_t by_home_[batch] = {};
    std::int32_t visitors_[batch] = {};
};

}  // namespace skim::detail
