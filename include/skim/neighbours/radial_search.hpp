#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

#include "skim/core/smallest.hpp"
#include "skim/linalg/vectors.hpp"
#include "skim/neighbours/search.hpp"
#include "skim/simd/nearest_centre.hpp"

namespace skim::detail {

/// The positions of some squared norms in nearly ascending order, by one pass of a counting sort.
[[nodiscard]] inline std::vector<std::int32_t> order_by_norm(std::span<const float> norms) {
    // The bits of a positive float rise with its logarithm, so a few huge norms do not crowd the others together.
    const auto bits = [](float norm) { return std::bit_cast<std::uint32_t>(norm); };
    std::uint32_t low = std::numeric_limits<std::uint32_t>::max();
    std::uint32_t high = 0;
    for (const float norm : norms) {
        low = std::min(low, bits(norm));
        high = std::max(high, bits(norm));
    }
    const auto shift = std::bit_width((high - low) / (norms.size() / 4 + 1));
    const auto bucket = [=](float norm) { return (bits(norm) - low) >> shift; };

    std::vector<std::int32_t> starts(((high - low) >> shift) + 2);
    for (const float norm : norms) {
        ++starts[bucket(norm) + 1];
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<std::int32_t> order(norms.size());
    for (std::size_t at = 0; at < norms.size(); ++at) {
        order[starts[bucket(norms[at])]++] = static_cast<std::int32_t>(at);
    }
    return order;
}

/// An exact search for the nearest centre that skips centres by their norms, since |x - c| >= | |x| - |c| |.
///
/// Feedback varies mostly in size, so a panel of cells with similar norms needs only a fifth of the centres.
class RadialIndex {
public:
    RadialIndex() = default;

    explicit RadialIndex(const RowMatrix<float>& centres)
        : cols_(centres.cols()), numbers_(centres.rows()), norms_(centres.rows()), origin_(cols_) {
        std::vector<float> norms(numbers_.size());
        for (Index centre = 0; centre < centres.rows(); ++centre) {
            double squares = 0;
            for (Index col = 0; col < cols_; ++col) {
                squares += double{centres(centre, col)} * centres(centre, col);
            }
            norms[centre] = static_cast<float>(std::sqrt(squares));
        }
        const std::vector<Index> order = ascending_order(centres.rows(), [&](Index centre) { return norms[centre]; });
        sorted_ = listed_rows(centres, order);
        for (std::size_t at = 0; at < order.size(); ++at) {
            numbers_[at] = static_cast<std::int32_t>(order[at]);
            norms_[at] = norms[order[at]];
        }
    }

    [[nodiscard]] Index cols() const { return cols_; }

    /// Finds the nearest centre of the first `count` cells of a panel.
    void search(const float* panel, Index count, Neighbour* found) const {
        simd::PanelNearest norms;
        simd::nearest(panel, cols_, {origin_.data(), cols_}, 1, norms);

        // The centres of about the same norm bound the distance, and so the norms that a nearer one could have.
        constexpr Index guesses = 8;
        const Index centres = sorted_.rows();
        const Index middle = position_of(std::sqrt(norms.distance[count / 2]));
        Index first = std::max<Index>(0, std::min(middle - guesses / 2, centres - guesses));
        Index last = std::min(centres, first + guesses);
        simd::PanelNearest nearest;
        simd::nearest(panel, cols_, {&sorted_(first, 0), cols_}, last - first, nearest);

        const auto [low, high] = reach(norms, nearest);
        if (const Index from = position_of(low), to = position_of(high); from < first || to > last) {
            first = std::min(first, from);
            last = std::max(last, to);
            simd::nearest(panel, cols_, {&sorted_(first, 0), cols_}, last - first, nearest);
        }
        for (Index cell = 0; cell < count; ++cell) {
            found[cell] = {nearest.distance[cell], numbers_[first + static_cast<Index>(nearest.centre[cell])]};
        }
    }

private:
    [[nodiscard]] Index position_of(float norm) const {
        return std::ranges::lower_bound(norms_, norm) - norms_.begin();
    }

    /// The range of norms within each cell's distance of its own, with room for rounding.
    static std::pair<float, float> reach(const simd::PanelNearest& norms, const simd::PanelNearest& nearest) {
        return simd::dispatch([&]<typename Target>(Target) SKIM_KERNEL {
            using V = simd::Vector<Target>;
            V low = V::all(std::numeric_limits<float>::infinity());
            V negated_high = V{};
            for (Index cell = 0; cell < simd::panel_cells; cell += V::lanes) {
                const V norm = V::load(norms.distance + cell).sqrt();
                const V distance = V::load(nearest.distance + cell).sqrt();
                const V radius = distance + (norm + distance) * V::all(1e-3F) + V::all(1e-18F);
                low.keep_min(norm - radius);
                negated_high.keep_min(V{} - norm - radius);
            }
            return std::pair(low.least(), -negated_high.least());
        });
    }

    Index cols_ = 0;
    std::vector<std::int32_t> numbers_;  ///< Of the centres, by norm.
    RowMatrix<float> sorted_;
    std::vector<float> norms_;
    std::vector<float> origin_;
};

/// Finds the one nearest centre. It is fastest if the queries come in order of norm.
class RadialSearch final : public Search {
public:
    explicit RadialSearch(const RadialIndex& index) : Search(index.cols(), 1), index_(&index) {}

private:
    void search(const float* panels, Index count, simd::Rows<Neighbour> found) override {
        for (Index first = 0; first < count; first += simd::panel_cells) {
            index_->search(panels + first * index_->cols(), std::min(simd::panel_cells, count - first), found[first]);
        }
    }

    const RadialIndex* index_;
};

}  // namespace skim::detail
