#include <skim/evaluate.hpp>
#include <skim/evaluate/coverage.hpp>
#include <skim/sketch.hpp>

#include "support/catch.hpp"
#include "support/levels.hpp"
#include "support/simulate.hpp"

namespace skim::test {
namespace {

/// Picks that are ever denser towards the last rows, with uneven weights, some of them below 1.
Selection lopsided_sketch(Index cells, Index size) {
    Selection picks;
    for (Index at = size - 1; at >= 0; --at) {
        picks.indices.push_back(cells - 1 - at - at * at * (cells - size) / (size * size));
        picks.weights.push_back(0.01 + static_cast<double>(at * at % 7));
    }
    return picks;
}

std::vector<double> figures_of(const Distances& d) {
    return {d.hausdorff, d.robust_hausdorff, d.mean, d.wasserstein_weighted.value(), d.wasserstein_unweighted};
}

bool within_share(double value, double expected, double share) {
    return std::abs(value - expected) <= share * expected;
}

/// On a line, the Wasserstein distance is the area between the two cumulative distributions.
double wasserstein_on_a_line(const RowMatrix<float>& cells, const Selection& picks) {
    const double total = std::accumulate(picks.weights.begin(), picks.weights.end(), 0.0);
    std::map<double, double> masses;
    for (Index row = 0; row < cells.rows(); ++row) {
        masses[cells(row, 0)] += 1 / static_cast<double>(cells.rows());
    }
    for (std::size_t at = 0; at < picks.indices.size(); ++at) {
        masses[cells(picks.indices[at], 0)] -= picks.weights[at] / total;
    }
    double area = 0;
    double carried = 0;
    double previous = 0;
    for (const auto& [place, mass] : masses) {
        area += std::abs(carried) * (place - previous);
        previous = place;
        carried += mass;
    }
    return area;
}

TEST_CASE("distances to a sketch agree with brute force, in the input's units") {
    const double scale = GENERATE(1.0, 1e-30, 1e30);
    const RowMatrix<double> cells = (typed_cells(300, 7, 1).cast<double>().array() + 1e5) * scale;
    const Selection picks = lopsided_sketch(300, 23);
    std::vector<double> nearest;
    for (Index row = 0; row < 300; ++row) {
        nearest.push_back(
            (cells(picks.indices, Eigen::indexing::all).rowwise() - cells.row(row)).rowwise().norm().minCoeff());
    }
    std::ranges::sort(nearest);
    const Distances found = evaluate(cells, picks, {.q = 0.01}).sketch;
    CHECK(within_share(found.hausdorff, nearest[299], 1e-5));
    CHECK(within_share(found.robust_hausdorff, nearest[296], 1e-5));
    CHECK(within_share(found.mean, std::accumulate(nearest.begin(), nearest.end(), 0.0) / 300, 1e-5));
    const double at_unit_scale = evaluate(typed_cells(300, 7, 1), picks).sketch.wasserstein_weighted.value();
    CHECK(within_share(found.wasserstein_weighted.value(), at_unit_scale * scale, 1e-3));
}

TEST_CASE("the Wasserstein distance on a line is the area between the distributions") {
    const Index size = GENERATE(1, 2, 30, 150, 195);
    const auto seed = GENERATE(1U, 2U);
    CAPTURE(size, seed);
    const RowMatrix<float> cells = typed_cells(200, 1, seed);
    const Selection picks = lopsided_sketch(200, size);
    const Evaluation found = evaluate(cells, picks, {.seed = seed});
    CHECK(within_share(found.sketch.wasserstein_weighted.value(), wasserstein_on_a_line(cells, picks), 0.003));
    CHECK(within_share(found.uniform.wasserstein_unweighted, wasserstein_on_a_line(cells, found.uniform_picks), 0.003));
}

TEST_CASE("sampling does not hide that weights fit the cells") {
    const RowMatrix<float> cells = typed_cells(2000, 10, 3);
    Selection picks = lopsided_sketch(2000, 50);
    std::ranges::fill(picks.weights, 0);
    for (const std::int32_t pick : coverage(standardise(cells), picks.indices).nearest) {
        ++picks.weights[pick];
    }
    const Distances fitting = evaluate(cells, picks, {.transport_cells = 300}).sketch;
    CHECK(fitting.wasserstein_weighted == fitting.mean);

    picks.weights.back() += 20;
    const double sampled = evaluate(cells, picks, {.transport_cells = 300}).sketch.wasserstein_weighted.value();
    CHECK(sampled > fitting.mean * 1.005);
    CHECK(within_share(sampled, evaluate(cells, picks).sketch.wasserstein_weighted.value(), 0.005));
}

TEST_CASE("an evaluation is the same with any threads, storage order or vector width") {
    const RowMatrix<float> cells = typed_cells(3500, 6, 4);
    const Selection picks = lopsided_sketch(3500, 12);
    const auto run = [&](const Cells& input, int threads) {
        return figures_of(evaluate(input, picks, {.threads = threads, .transport_cells = 3000}).sketch);
    };
    const std::vector<double> expected = run(cells, 1);
    at_each_level([&] { CHECK(run(Eigen::MatrixXf(cells), 3) == expected); }, simd::Level::avx2);
}

TEST_CASE("a sketch that holds every distinct cell is at distance zero") {
    const RowMatrix<float> cells = normal_matrix(5, 3, 1).replicate(8, 1);
    const Index size = GENERATE(5, 10, 40);
    const Selection picks{all_rows(size), std::vector(size, 1.0)};
    CHECK(std::ranges::max(figures_of(evaluate(cells, picks).sketch)) < 1e-4);
    CHECK(figures_of(evaluate(RowMatrix<float>::Ones(40, 3), picks).uniform) == std::vector(5, 0.0));
}

TEST_CASE("types are counted beside the uniform method's sketch") {
    const RowMatrix<float> cells = normal_matrix(10, 2, 1);
    const std::vector<std::int32_t> labels{7, 7, 7, 7, 7, 2, 2, 2, -4, 9};
    const Evaluation found = evaluate(cells, {{0, 1, 2, 9}, {2, 2, 12, 4}}, {.labels = labels, .seed = 5});
    CHECK(found.uniform_picks.indices == sketch(cells, 4, {.method = Method::uniform, .seed = 5}).indices);
    REQUIRE(found.types.size() == 4);
    CHECK((found.types[0].label == 7 && found.types[0].cells == 5 && found.types[0].sketch.picks == 3));
    CHECK(within_share(found.types[0].sketch.enrichment, 1.5, 1e-12));
    CHECK(within_share(found.types[0].sketch.weight, 8, 1e-12));
    CHECK(lost_types(found.types) == std::vector<std::int32_t>{2});
    CHECK_FALSE(evaluate(cells, {{0, 9}, {}}).sketch.wasserstein_weighted);
}

/// 3,000 cells around the origin, then islands of 25 and 300 cells. A cell's label is its island.
std::pair<RowMatrix<float>, std::vector<std::int32_t>> island_cells() {
    RowMatrix<float> cells = normal_matrix(3325, 20, 1);
    std::vector<std::int32_t> labels(3325);
    cells.col(0).segment(3000, 25).array() += 12;
    cells.col(1).tail(300).array() += 12;
    std::fill_n(labels.begin() + 3000, 25, 1);
    std::fill_n(labels.begin() + 3025, 300, 2);
    return {cells, labels};
}

Selection every_tenth(Index cells) {
    Selection picks{all_rows(cells), {}};
    std::erase_if(picks.indices, [](Index row) { return row % 10 != 0; });
    return picks;
}

TEST_CASE("the verdict names the islands that have no pick") {
    const auto [cells, labels] = island_cells();
    const Selection picks = every_tenth(3000);
    const Verdict verdict = evaluate(cells, picks, {.labels = labels, .threads = GENERATE(1, 3)}).verdict;
    CHECK_FALSE(verdict.enough);
    CHECK(verdict.suggested_size == 600);
    CHECK(verdict.missed_groups == 2);
    REQUIRE(verdict.poorly_covered.size() == 2);
    const Verdict unlabelled = evaluate(cells, picks, {.seed = 5, .threads = 2}).verdict;
    for (const int label : {2, 1}) {
        const MissedGroup& group = verdict.poorly_covered[2 - label];
        CHECK(group.label == label);
        CHECK(labels[group.typical] == label);
        CHECK(std::ranges::all_of(group.rows, [&](Index row) { return row >= 3000; }));
        CHECK(10 * std::ssize(group.rows) >= 9 * std::ranges::count(labels, label));
        double squares = 0;
        for (const Index row : group.rows) {
            const RowMatrix<float> gaps = cells(picks.indices, Eigen::indexing::all).rowwise() - cells.row(row);
            squares += gaps.rowwise().squaredNorm().minCoeff() / static_cast<double>(group.rows.size());
        }
        CHECK(within_share(group.distance, std::sqrt(squares), 1e-4));
        CHECK(within_share(group.spread, std::sqrt(2 * 20), 0.1));

        const MissedGroup& same = unlabelled.poorly_covered.at(2 - label);
        CHECK(std::tie(same.rows, same.typical, same.distance) == std::tie(group.rows, group.typical, group.distance));
        CHECK(same.label == -1);
    }
}

TEST_CASE("a sketch that reaches every island is enough, and stray cells are no group") {
    RowMatrix<float> cells = island_cells().first;
    cells.middleRows(1, 9) *= 8;
    const Verdict verdict = evaluate(cells, every_tenth(3325)).verdict;
    CHECK(verdict.enough);
    CHECK(verdict.poorly_covered.empty());
    CHECK(verdict.suggested_size == 333);
}

TEST_CASE("the verdict copes with one cell, duplicates, one pick and a sketch of all cells") {
    const Index size = GENERATE(1, 2, 3, 200);
    CHECK(evaluate(normal_matrix(size, 2, 1), {all_rows(size), {}}).verdict.enough);
    CHECK(evaluate(RowMatrix<float>::Ones(size, 2).eval(), {{0}, {}}).verdict.enough);

    RowMatrix<float> two = RowMatrix<float>::Zero(size + 30, 2);
    two.bottomRows(30).setOnes();
    CHECK(evaluate(two, {{0, size}, {}}).verdict.enough);
    const Verdict verdict = evaluate(two, {{0}, {}}).verdict;
    REQUIRE(verdict.poorly_covered.size() == 1);
    CHECK(verdict.missed_cells >= 20);
    CHECK(verdict.poorly_covered[0].rows.front() >= size);
    CHECK(within_share(verdict.poorly_covered[0].distance, std::sqrt(2), 1e-5));
    CHECK(verdict.suggested_size <= two.rows());
}

TEST_CASE("evaluate refuses what does not fit the cells, and can be cancelled") {
    const RowMatrix<float> cells = normal_matrix(10, 2, 1);
    for (const Selection& bad : std::vector<Selection>{
             {}, {{10}, {}}, {{3, 3}, {}}, {{1, 2}, {1}}, {{1, 2}, {1, -1}}, {{1, 2}, {1, std::nan("")}}}) {
        CHECK_THROWS_AS(evaluate(cells, bad), std::invalid_argument);
    }
    const Selection picks{{1, 2}, {}};
    CHECK_THROWS_AS(evaluate(cells, picks, {.labels = {1}}), std::invalid_argument);
    CHECK_THROWS_AS(evaluate(cells, picks, {.q = -1}), std::invalid_argument);
    const auto until_transport = [](const Progress& progress) { return !progress.stage.starts_with("transport"); };
    CHECK_THROWS_AS(evaluate(cells, picks, {.progress = until_transport}), Cancelled);
}

}  // namespace
}  // namespace skim::test
