#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <queue>
#include <span>
#include <vector>

#include "skim/neighbours/panels.hpp"

namespace skim::detail {

/// An approximately greedy cover of points with equal balls around some of them (Blelloch, Peng and Tangwongsan):
/// for thresholds that fall by 1%, take in turn each ball that still holds that many uncovered points.
///
/// No distances are stored. A ball's count can only fall, so it is counted again only when its last count puts it
/// first in line, and its points are remembered only when they are few or are about to be needed.
class BallCover {
public:
    /// @param points Best in spatial order.
    /// @param turns A different number for each ball: of those that pass a threshold, the lowest goes first.
    /// @param limit A ball holds the points whose squared distance from its centre is below this. Positive.
    BallCover(const RowMatrix<float>& points, const Members& turns, float limit, const Execution& execution)
        : points_(points),
          limit_(limit),
          execution_(execution),
          targets_(points, all_members(points.rows()), execution),
          covered_(points.rows()),
          uncovered_(points.rows()),
          contents_(points.rows()) {
        for (double power = 1; thresholds_.back() <= points.rows(); power *= 1.01) {
            thresholds_.push_back(static_cast<Index>(std::ceil(power)));
        }
        for (std::int32_t centre = 0; centre < points.rows(); ++centre) {
            unlisted_.push({thresholds_.back(), turns[centre], centre});
        }
        while (uncovered_ > 0) {
            if (listed_.empty() || !is_next(listed_.top())) {
                count_batch();
            } else {
                try_first();
            }
        }
    }

    /// The centres, in the order of taking.
    [[nodiscard]] const Members& centres() const { return centres_; }

private:
    static constexpr Index width = simd::panel_cells;
    static constexpr Index batch_balls = 512;
    static constexpr Index max_remembered = 256;

    struct Ball {
        Index threshold = 0;  ///< The highest that it may still pass.
        std::int32_t turn = 0;
        std::int32_t centre = 0;

        bool operator<(const Ball& other) const {
            return threshold != other.threshold ? threshold < other.threshold : turn > other.turn;
        }
    };

    [[nodiscard]] Index threshold_for(Index count) const { return *(std::ranges::upper_bound(thresholds_, count) - 1); }
    [[nodiscard]] bool is_next(const Ball& ball) const { return unlisted_.empty() || unlisted_.top() < ball; }

    /// Takes the first ball in line, or moves it back if it has lost too many points.
    void try_first() {
        Ball ball = listed_.top();
        listed_.pop();
        Members& content = contents_[ball.centre];
        std::erase_if(content, [&](std::int32_t point) { return covered_[point] != 0; });
        if (std::ssize(content) >= ball.threshold) {
            centres_.push_back(ball.centre);
            uncovered_ -= std::ssize(content);
            for (const std::int32_t point : content) {
                covered_[point] = 1;
            }
            content.clear();
        }
        ball.threshold = threshold_for(std::ssize(content));
        if (!is_worth_listing(ball, std::ssize(content))) {
            content.clear();
        }
        if (content.capacity() > 2 * content.size()) {
            content.shrink_to_fit();
        }
        enqueue(ball);
    }

    [[nodiscard]] bool is_worth_listing(const Ball& ball, Index count) const {
        return count <= max_remembered || is_next(ball);
    }

    void enqueue(const Ball& ball) {
        if (ball.threshold > 0) {
            (contents_[ball.centre].empty() ? unlisted_ : listed_).push(ball);
        }
    }

    /// Counts afresh the first balls in line of those whose points are not listed.
    void count_batch() {
        execution_.report("covering", points_.rows() - uncovered_, points_.rows());
        if (uncovered_ * 10 < std::ssize(targets_.members()) * 9) {
            Members left = targets_.members();
            std::erase_if(left, [&](std::int32_t point) { return covered_[point] != 0; });
            targets_ = Panels(points_, std::move(left), execution_);
        }
        open_lanes_.assign(targets_.count(), 0);
        for (Index slot = 0; slot < std::ssize(targets_.members()); ++slot) {
            open_lanes_[slot / width] |= std::uint64_t{covered_[targets_.members()[slot]] == 0} << slot % width;
        }
        std::vector<Ball> batch;
        for (; std::ssize(batch) < batch_balls && !unlisted_.empty(); unlisted_.pop()) {
            batch.push_back(unlisted_.top());
        }
        std::ranges::sort(batch, {}, &Ball::centre);
        parallel_for(std::ssize(batch), width, execution_.silent(), "",
                     [&](const Chunk& chunk) { count(std::span(batch).subspan(chunk.first, chunk.count)); });
        for (const Ball& ball : batch) {
            enqueue(ball);
        }
    }

    /// For each panel of targets and each of up to a panel of balls, one bit for each uncovered point inside.
    [[nodiscard]] std::vector<std::uint64_t> mark(std::span<const Ball> balls) const {
        const Index cols = points_.cols();
        simd::Matrix<> centres(width, cols);
        for (Index at = 0; at < std::ssize(balls); ++at) {
            std::copy_n(&points_(balls[at].centre, 0), cols, centres[at]);
        }
        simd::Matrix<> centre_panel(cols, width);
        simd::transpose(centres, width, cols, centre_panel);
        const std::uint64_t present = first_bits(std::ssize(balls));

        std::vector<std::uint64_t> masks(targets_.count() * width);
        Members nearby;
        for (Index panel = 0; panel < targets_.count(); ++panel) {
            nearby.clear();
            append_bits(targets_.may_reach(panel, centre_panel[0], limit_) & present, 0, nearby);
            simd::mark_within(targets_[panel], {centres, cols, nearby}, limit_, &masks[panel * width]);
            for (const std::int32_t ball : nearby) {
                masks[panel * width + ball] &= open_lanes_[panel];
            }
        }
        return masks;
    }

    void count(std::span<Ball> balls) {
        const std::vector<std::uint64_t> masks = mark(balls);
        Index counts[width] = {};
        simd::dispatch([&](auto /*target*/) SKIM_KERNEL {  // For the instruction that counts bits.
            for (std::size_t at = 0; at < masks.size(); ++at) {
                counts[at % width] += std::popcount(masks[at]);
            }
        });
        for (Index at = 0; at < std::ssize(balls); ++at) {
            balls[at].threshold = threshold_for(counts[at]);
            if (counts[at] > 0 && is_worth_listing(balls[at], counts[at])) {
                Members& content = contents_[balls[at].centre];
                content.reserve(counts[at]);
                for (Index panel = 0; panel < targets_.count(); ++panel) {
                    append_bits(masks[panel * width + at], panel * width, content);
                }
                std::ranges::transform(content, content.begin(), [&](Index slot) { return targets_.members()[slot]; });
            }
        }
    }

    const RowMatrix<float>& points_;
    float limit_;
    const Execution& execution_;
    std::vector<Index> thresholds_{0};
    Panels targets_;                         ///< All uncovered points, and a few that have been covered since.
    std::vector<std::uint64_t> open_lanes_;  ///< The uncovered ones of each panel.
    std::vector<std::uint8_t> covered_;
    Index uncovered_;
    std::vector<Members> contents_;  ///< Of the listed balls, by centre.
    std::priority_queue<Ball> listed_;
    std::priority_queue<Ball> unlisted_;
    Members centres_;
};

}  // namespace skim::detail
