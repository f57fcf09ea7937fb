#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "skim/linalg/vectors.hpp"
#include "skim/methods/geometry/tree_traversal.hpp"
#include "skim/neighbours/box_search.hpp"

namespace skim::detail {

/// Up to so many points, `NearPoints` is exact.
inline constexpr Index most_searched_exactly = 32'768;

/// Has one thread's search find the neighbours of some queries, and writes them to the rows `places` of `found`.
/// @param numbers What the search's points are called.
inline void find_into(BoxSearch& search, const RowMatrix<float>& queries, std::span<const std::int32_t> places,
                      const Members& numbers, Index k, std::int32_t* found) {
    for (Index first = 0; first < std::ssize(places); first += Search::batch) {
        const Index count = std::min(Search::batch, std::ssize(places) - first);
        search.find<simd::ListedRows>({{queries.data(), queries.cols()}, &places[first]}, count);
        for (Index at = 0; at < count * k; ++at) {
            found[places[first + at / k] * k + at % k] = numbers[search.neighbour(at / k, at % k).point];
        }
    }
}

/// Finds k near points for each query, in a time that hardly grows with the number of points.
///
/// Few points are searched exactly. Many are cut into the leaves of a tree of principal components, and a query
/// searches the leaf with the nearest mean and the 31 leaves nearest to that.
class NearPoints {
public:
    /// The points must outlive this.
    NearPoints(const RowMatrix<float>& points, const Execution& execution) : points_(points) {
        constexpr Index leaf_points = 256;
        if (points.rows() <= most_searched_exactly) {
            whole_.emplace(points, execution);
            return;
        }
        leaves_ = principal_parts(points, leaf_points, points.rows(), execution.silent());
        means_.setZero(std::ssize(leaves_), points.cols());
        for (Index leaf = 0; leaf < means_.rows(); ++leaf) {
            for (const std::int32_t point : leaves_[leaf]) {
                means_.row(leaf) += points.row(point);
            }
            means_.row(leaf) /= static_cast<float>(leaves_[leaf].size());
        }
        around_ = search_whole(BoxIndex(means_, execution), means_, leaves_searched, execution.silent());
    }

    /// The rows of the points, k for each query and nearest first.
    [[nodiscard]] std::vector<std::int32_t> find(const RowMatrix<float>& queries, Index k,
                                                 const Execution& execution) const {
        if (whole_) {
            return search_whole(*whole_, queries, k, execution);
        }
        const std::vector<Index> all = all_rows(queries.rows());
        const auto by_leaf =
            rows_by_label(all, nearest_centres({queries, {}}, all, means_, execution.silent()), means_.rows());
        std::vector<std::int32_t> found(queries.rows() * k);
        parallel_for(means_.rows(), 1, execution, stage, [&](const Chunk& one) {
            if (by_leaf[one.first].empty()) {
                return;
            }
            Members candidates;
            for (const std::int32_t leaf : std::span(around_).subspan(one.first * leaves_searched, leaves_searched)) {
                candidates.insert(candidates.end(), leaves_[leaf].begin(), leaves_[leaf].end());
            }
            const BoxIndex index(listed_rows(points_, candidates), {.threads = 1});
            BoxSearch search(index, k);
            find_into(search, queries, Members(by_leaf[one.first].begin(), by_leaf[one.first].end()), candidates, k,
                      found.data());
        });
        return found;
    }

private:
    static constexpr Index leaves_searched = 32;
    static constexpr std::string_view stage = "finding neighbours";

    static std::vector<std::int32_t> search_whole(const BoxIndex& index, const RowMatrix<float>& queries, Index k,
                                                  const Execution& execution) {
        const Members numbers = all_members(std::ssize(index.panels().members()));
        const Members places = all_members(queries.rows());
        std::vector<std::int32_t> found(queries.rows() * k);
        PerThread<BoxSearch> searches(execution);
        parallel_for(queries.rows(), Search::batch, execution, stage, [&](const Chunk& chunk) {
            find_into(searches.of(chunk, index, k), queries, std::span(places).subspan(chunk.first, chunk.count),
                      numbers, k, found.data());
        });
        return found;
    }

    const RowMatrix<float>& points_;
    std::optional<BoxIndex> whole_;
    std::vector<Members> leaves_;
    RowMatrix<float> means_;
    std::vector<std::int32_t> around_;  ///< For each leaf, the nearest ones.
};

}  // namespace skim::detail
