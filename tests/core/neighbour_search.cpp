#include <skim/neighbours/box_search.hpp>
#include <skim/neighbours/nearest.hpp>

#include "support/catch.hpp"
#include "support/levels.hpp"
#include "support/simulate.hpp"

namespace skim::test {
namespace {

/// Distinct types, so that boxes rule panels out. Whole numbers make every distance exact, and many of them equal.
RowMatrix<float> whole_points(Index rows, Index cols, std::uint64_t seed) {
    return (2 * typed_cells(rows, cols, seed)).array().round();
}

TEST_CASE("the k cheapest points are those of a full sort, ties included") {
    const auto [count, k] =
        GENERATE(table<Index, Index>({{1, 1}, {5, 5}, {65, 64}, {900, 1}, {900, 7}, {900, 16}, {900, 300}}));
    const Index cols = GENERATE(1, 19);
    const bool surcharged = GENERATE(false, true);
    CAPTURE(count, k, cols, surcharged);
    const RowMatrix<float> points = whole_points(count, cols, 1);
    const RowMatrix<float> queries = whole_points(70, cols, 1);
    const RowMatrix<float> surcharges =
        3 * normal_matrix(count, 1, 3).array().abs().round() + points.col(0).array().abs();

    std::vector<std::pair<float, Index>> expected;
    for (Index query = 0; query < queries.rows(); ++query) {
        std::vector<std::pair<float, Index>> all;
        for (Index point = 0; point < count; ++point) {
            const float squared = (queries.row(query) - points.row(point)).squaredNorm();
            all.emplace_back(surcharged ? std::sqrt(squared) + surcharges(point) : squared, point);
        }
        std::ranges::sort(all);
        expected.insert(expected.end(), all.begin(), all.begin() + k);
    }
    at_each_level([&, wanted = k] {
        const detail::BoxIndex index(points, {});
        detail::BoxSearch search(index, wanted, std::span(surcharges.data(), surcharged ? surcharges.size() : 0));
        search.find({queries.data(), cols}, queries.rows());
        std::vector<std::pair<float, Index>> found;
        for (Index at = 0; at < std::ssize(expected); ++at) {
            const auto [cost, point] = search.neighbour(at / wanted, at % wanted);
            found.emplace_back(cost, point);
        }
        CHECK(found == expected);
    });
}

TEST_CASE("many rows find the same centres through an index as few do by comparing all pairs") {
    const RowMatrix<float> points = whole_points(4500, 4, 2);
    const RowMatrix<float> centres = whole_points(1100, 4, 2);
    const std::vector<Index> rows = all_rows(points.rows());
    std::vector<std::int32_t> indexed = nearest_centres({points, {}}, rows, centres);
    indexed.erase(indexed.begin(), indexed.end() - 1000);
    CHECK(indexed == nearest_centres({points, {}}, std::span(rows).last(1000), centres));
}

}  // namespace
}  // namespace skim::test
