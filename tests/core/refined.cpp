#include <set>
#include <skim/sketch.hpp>

#include "support/catch.hpp"
#include "support/selection.hpp"
#include "support/simulate.hpp"

namespace skim::test {
namespace {

TEST_CASE("refined picks the most central cell of each cloud, weighted by the cloud's size") {
    const std::vector<Index> starts{0, 300, 340, 350};
    RowMatrix<float> cells = normal_matrix(350, 8, 1);
    cells.leftCols(3).setZero();  // No noise along the lengths, which are evened out.
    std::vector<Index> central(3);
    for (Index cloud = 0; cloud < 3; ++cloud) {
        auto members = cells.middleRows(starts[cloud], starts[cloud + 1] - starts[cloud]);
        members.col(cloud).array() += 1e4F;  // So far that all members have about the same length.
        (members.rowwise() - members.colwise().mean()).rowwise().squaredNorm().minCoeff(&central[cloud]);
        central[cloud] += starts[cloud];
    }
    const SketchResult result = sketch(cells, 3, {.method = Method::refined, .seed = GENERATE(0U, 1U, 2U)});
    CHECK(result.indices == central);
    CHECK(result.weights == std::vector<double>{300, 40, 10});
}

TEST_CASE("refined keeps every type, together or in coarse groups, with any threads") {
    const RowMatrix<float> cells = typed_cells(16'384, 12, 2);
    SketchOptions options{.method = Method::refined, .threads = 1, .refined = {.group_picks = GENERATE(16, 600)}};
    const SketchResult result = sketch(cells, 600, options);
    check_selection(result, 600, cells.rows());
    CHECK(std::ranges::all_of(result.weights, [](double weight) { return weight == std::round(weight); }));
    std::set<Index> types;
    std::ranges::for_each(result.indices, [&](Index row) { types.insert(type_of(row, cells.rows())); });
    CHECK(std::ranges::includes(types, all_rows(12)));  // All that have four cells or more.

    options.threads = 3;
    CHECK(sketch(cells, 600, options).indices == result.indices);
}

TEST_CASE("refined covers the cells more tightly than a uniform draw, and its weights give each type's size") {
    const RowMatrix<float> cells = typed_cells(6000, 12, 5);
    const Index size = GENERATE(60, 1500);  // Together, and in coarse groups.
    const auto mean_squared_distance = [&](const Selection& picks) {
        const RowMatrix<float> picked = cells(picks.indices, Eigen::indexing::all);
        double sum = 0;
        for (Index row = 0; row < cells.rows(); ++row) {
            sum += (picked.rowwise() - cells.row(row)).rowwise().squaredNorm().minCoeff();
        }
        return sum / static_cast<double>(cells.rows());
    };
    const SketchResult result = sketch(cells, size, {.method = Method::refined});
    CHECK(mean_squared_distance(result) <
          0.97 * mean_squared_distance(sketch(cells, size, {.method = Method::uniform})));

    constexpr std::uint64_t seeds = 10;
    double worst_errors = 0;
    for (std::uint64_t seed = 0; seed < seeds; ++seed) {
        const SketchResult picks = sketch(cells, size, {.method = Method::refined, .seed = seed});
        Eigen::ArrayXd surplus = Eigen::ArrayXd::Zero(13);
        for (Index at = 0; at < size; ++at) {
            surplus[type_of(picks.indices[at], cells.rows())] += picks.weights[at];
        }
        for (Index row = 0; row < cells.rows(); ++row) {
            --surplus[type_of(row, cells.rows())];
        }
        worst_errors += surplus.abs().maxCoeff();
    }
    CHECK(worst_errors / seeds <= 12);  // A uniform draw of 1,500 misses the largest type by about 70.
}

TEST_CASE("refined splits duplicates that distance cannot, and weighs each value by its copies") {
    const Index values = GENERATE(1, 3);
    const RowMatrix<float> cells = normal_matrix(values, 2, 3).replicate(6000, 1);
    const SketchResult result = sketch(cells, 3000, {.method = Method::refined});
    check_selection(result, 3000, cells.rows());
    std::vector<double> weights(values);
    for (std::size_t at = 0; at < result.indices.size(); ++at) {
        weights[result.indices[at] % values] += result.weights[at];
    }
    CHECK(weights == std::vector<double>(values, 6000));
}

TEST_CASE("refined counts the cells that it did not fit on") {
    RowMatrix<float> cells = normal_matrix(140'000, 2, 4);
    cells.topRows(35'001).array() += 100;
    CHECK(sketch(cells, 2, {.method = Method::refined}).weights == std::vector<double>{35'001, 104'999});
}

}  // namespace
}  // namespace skim::test
