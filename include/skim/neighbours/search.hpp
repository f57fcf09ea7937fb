#pragma once

// The interface for nearest points. `PlainSearch` suits few points, `RadialSearch` points that differ mostly in length,
// and `BoxSearch` many points or several neighbours.

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "skim/neighbours/neighbour.hpp"
#include "skim/scaling/gather.hpp"
#include "skim/simd/nearest_centre.hpp"
#include "skim/simd/transpose.hpp"

namespace skim::detail {

/// One thread's exact search among some points, which must outlive it. A query's answer does not depend on the other
/// queries, and no squared distance may overflow.
class Search {
public:
    /// The most queries of one call.
    static constexpr Index batch = 4 * simd::panel_cells;

    Search(Index cols, Index k) : cols_(cols), k_(k), found_(batch * k) {}
    Search(const Search&) = default;
    virtual ~Search() = default;

    /// Finds the k nearest points of each of `count` queries.
    template <typename Source = simd::Rows<const float>>
    void find(std::type_identity_t<Source> queries, Index count) {
        if (panels_.size() == 0) {
            panels_ = {batch / simd::panel_cells * cols_, simd::panel_cells};
        }
        for (Index first = 0; first < count; first += simd::panel_cells) {
            simd::transpose<Source>(queries.from(first, 0), std::min(simd::panel_cells, count - first), cols_,
                                    panels_.from(first / simd::panel_cells * cols_));
        }
        find_panels(panels_[0], count);
    }

    /// The same for queries that are in panels already, one after another.
    void find_panels(const float* panels, Index count) { search(panels, count, {found_.data(), k_}); }

    /// Of the last call, nearest first.
    [[nodiscard]] Neighbour neighbour(Index query, Index rank = 0) const { return found_[query * k_ + rank]; }

private:
    virtual void search(const float* panels, Index count, simd::Rows<Neighbour> found) = 0;

    Index cols_;
    Index k_;
    simd::Matrix<> panels_;
    std::vector<Neighbour> found_;
};

/// Finds the one nearest point by comparing all pairs. Of equally near points it takes the first.
class PlainSearch final : public Search {
public:
    explicit PlainSearch(const RowMatrix<float>& points) : Search(points.cols(), 1), points_(&points) {}

    /// Says that the next queries are the points from this one on, which are not to find themselves.
    void skip_self(Index first) { self_ = first; }

private:
    void search(const float* panels, Index count, simd::Rows<Neighbour> found) override {
        const Index cols = points_->cols();
        const simd::Rows<const float> points{points_->data(), cols};
        simd::PanelNearest nearest;
        for (Index first = 0; first < count; first += simd::panel_cells) {
            if (self_) {
                simd::nearest<true>(panels + first * cols, cols, points, points_->rows(), nearest, *self_ + first);
            } else {
                simd::nearest(panels + first * cols, cols, points, points_->rows(), nearest);
            }
            for (Index at = 0; at < std::min(simd::panel_cells, count - first); ++at) {
                found.data[first + at] = {nearest.distance[at], static_cast<std::int32_t>(nearest.centre[at])};
            }
        }
    }

    const RowMatrix<float>* points_;
    std::optional<Index> self_;
};

/// Has each thread's own search find the nearest point of the ascending `rows`. Either output may be null.
inline void search_rows(const ScaledCells& cells, std::span<const Index> rows,
                        FunctionRef<std::unique_ptr<Search>()> make_search, const Execution& execution,
                        std::string_view stage, std::int32_t* points, float* costs) {
    PerThread<std::unique_ptr<Search>> searches(execution);
    each_gathered(cells, rows, 2 * Search::batch, execution, stage, [&](const Chunk& chunk, const float* gathered) {
        std::unique_ptr<Search>& search = searches.of(chunk);
        if (!search) {
            search = make_search();
        }
        for (Index first = 0; first < chunk.count; first += Search::batch) {
            const Index count = std::min(Search::batch, chunk.count - first);
            search->find({gathered + first * cells.cols(), cells.cols()}, count);
            for (Index at = 0; points != nullptr && at < count; ++at) {
                points[chunk.first + first + at] = search->neighbour(at).point;
            }
            for (Index at = 0; costs != nullptr && at < count; ++at) {
                costs[chunk.first + first + at] = search->neighbour(at).cost;
            }
        }
    });
}

}  // namespace skim::detail
