#include <set>
#include <skim/sketch.hpp>
#include <string>
#include <thread>

#include "support/catch.hpp"
#include "support/levels.hpp"
#include "support/simulate.hpp"

namespace skim::test {
namespace {

TEST_CASE("a seed gives the same cells with any threads, type, order or view") {
    const Index cols = GENERATE(50, 140);
    const RowMatrix<float> cells = typed_cells(cols == 50 ? 5000 : 300, cols, 1);
    const SketchOptions options{.seed = 7, .threads = 1, .autoencoder = {.epochs = 3}, .keep_feedback = true};
    const SketchResult expected = sketch(cells, 150, options);
    const auto check_same = [&](const Cells& view, int threads) {
        SketchOptions threaded = options;
        threaded.threads = threads;
        const SketchResult result = sketch(view, 150, threaded);
        CHECK(result.feedback == expected.feedback);
        CHECK(result.indices == expected.indices);
        CHECK(result.weights == expected.weights);
    };

    check_same(cells, 3);
    check_same(Eigen::MatrixXf(cells), 2);
    check_same(Eigen::MatrixXd(cells.cast<double>()), 5);
    check_same(cells.cast<double>(), 2);

    RowMatrix<double> larger = RowMatrix<double>::Constant(cells.rows() + 3, 2 * cols, NAN);
    larger.block(2, 1, cells.rows(), cols) = cells.cast<double>();
    check_same(larger.block(2, 1, cells.rows(), cols), 2);
    Eigen::Map<RowMatrix<double>, 0, Eigen::InnerStride<2>> spaced(larger.data(), cells.rows(), cols);
    spaced = cells.cast<double>();
    check_same(spaced, 2);

    at_each_level([&] { check_same(cells, 2); }, simd::Level::avx2);
    CHECK(sketch(cells, 150, {.seed = 8, .autoencoder = options.autoencoder}).indices != expected.indices);
}

TEST_CASE("ten distant cells among 20,000 reach a 200-cell sketch for each of 40 seeds") {
    const float offset = GENERATE(3.0F, 50.0F);
    RowMatrix<float> cells = normal_matrix(20'000, 10, 5);
    cells.middleRows(7000, 10).array() += offset;
    for (std::uint64_t seed = 0; seed < 40; ++seed) {
        CAPTURE(offset, seed);
        const SketchResult result = sketch(cells, 200, {.seed = seed, .kmeans = {.clusters = 10}});
        CHECK(std::ranges::any_of(result.indices, [](Index row) { return row >= 7000 && row < 7010; }));
    }
}

TEST_CASE("the details describe the picks") {
    const SketchResult result = sketch(typed_cells(2001, 20, 6), 300, {.filter = {.guard = false}});
    CHECK(result.feedback.size() == 0);
    CHECK(result.decrement.size() == 2001);
    CHECK(std::ranges::count(result.filtered, 1) == 10);
    CHECK(std::ranges::equal(result.filtered, result.cluster,
                             [](int filtered, int cluster) { return (filtered == 1) == (cluster == -1); }));
    std::set<int> picked;
    std::ranges::for_each(result.indices, [&](Index row) { picked.insert(result.cluster[row]); });
    picked.insert(-1);
    CHECK(picked == std::set<int>(result.cluster.begin(), result.cluster.end()));
}

TEST_CASE("bad input is refused with the place and the valid range") {
    RowMatrix<float> cells = normal_matrix(7000, 3, 7);
    CHECK_THROWS_WITH(sketch(cells, 0), "the sketch size must be from 1 to 7000, but is 0");
    CHECK_THROWS_WITH(sketch(cells, 7001), ContainsSubstring("from 1 to 7000, but is 7001"));
    CHECK_THROWS_WITH(sketch(Eigen::MatrixXf(0, 3), 1), ContainsSubstring("empty"));
    CHECK_THROWS_WITH(sketch(Eigen::MatrixXf(3, 0), 1), ContainsSubstring("empty"));
    CHECK_THROWS_WITH(sketch(cells, 5, {.threads = -1}), ContainsSubstring("`threads` must be from 0"));
    CHECK_THROWS_WITH(sketch(cells, 5, {.autoencoder = {.stride = 16}}), ContainsSubstring("from 1 to 15"));
    CHECK_THROWS_WITH(sketch(cells, 5, {.filter = {NAN}}), ContainsSubstring("`filter_ratio` must be from 0 to 1"));
    CHECK_THROWS_WITH(sketch(cells, 5, {.kmeans = {.clusters = -2}}), ContainsSubstring("clusters"));
    cells(6999, 0) = NAN;
    CHECK_THROWS_WITH(sketch(cells, 5), ContainsSubstring("row 6999, column 0") && ContainsSubstring("NaN"));
    cells(2100, 2) = -INFINITY;
    CHECK_THROWS_WITH(sketch(cells, 5), ContainsSubstring("row 2100, column 2") && ContainsSubstring("infinite"));
}

TEST_CASE("progress arrives on the calling thread, and every stage can be cancelled") {
    const RowMatrix<float> cells = typed_cells(5000, 5, 8);
    const std::thread::id caller = std::this_thread::get_id();
    std::set<std::string> stages;
    bool sound = true;
    const auto listen = [&](const Progress& progress) {
        stages.emplace(progress.stage);
        sound = sound && std::this_thread::get_id() == caller && progress.done >= 0 && progress.done <= progress.total;
        return true;
    };
    CHECK(sketch(cells, 50, {.threads = 3, .progress = listen}).indices == sketch(cells, 50).indices);
    CHECK(sound);
    CHECK(stages.contains("training"));
    for (const std::string& stage : stages) {
        const auto cancel = [&](const Progress& progress) { return progress.stage != stage || progress.done == 0; };
        CHECK_THROWS_AS(sketch(cells, 50, {.threads = 3, .progress = cancel}), Cancelled);
    }
}

TEST_CASE("a fraction rounds to the nearest cell, and to at least one") {
    CHECK(size_for_fraction(0.1, 25) == 3);
    CHECK(size_for_fraction(0.1, 24) == 2);
    CHECK(size_for_fraction(1e-9, 24) == 1);
    CHECK_THROWS_WITH(size_for_fraction(1.5, 24), ContainsSubstring("at most 1"));
}

}  // namespace
}  // namespace skim::test
