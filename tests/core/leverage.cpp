#include <Eigen/Eigenvalues>
#include <limits>
#include <numeric>
#include <skim/leverage.hpp>

#include "support/catch.hpp"
#include "support/counts.hpp"

using namespace skim;

namespace {

/// From the eigenvectors of AAᵀ, which the library never forms.
Eigen::VectorXd leverage_by_cells(const Eigen::MatrixXd& matrix, Index rank) {
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(Eigen::MatrixXd(matrix * matrix.transpose()));
    return solver.eigenvectors().rightCols(rank).rowwise().squaredNorm();
}

Eigen::VectorXd score_vector(const std::vector<double>& scores) {
    return Eigen::Map<const Eigen::VectorXd>(scores.data(), std::ssize(scores));
}

}  // namespace

TEST_CASE("leverage of an embedding equals a dense decomposition on both sides of every switch") {
    const Index cols = GENERATE(12, 300, 1025, 8193);
    const Eigen::MatrixXd cells = test::typed_cells(cols > 1000 ? 40 : 150, cols, 1).cast<double>();
    const Eigen::VectorXd expected = leverage_by_cells(cells, 9);
    CHECK(score_vector(leverage(cells, {.rank = 9})).isApprox(expected, 1e-7));
    CHECK(score_vector(leverage(cells * 1e-200, {.rank = 9})).isApprox(expected, 1e-7));
}

TEST_CASE("units, and zero, repeated or constant columns, leave full-rank leverage finite and unchanged") {
    Eigen::MatrixXd cells = test::typed_cells(120, 6, 2).cast<double>();
    cells.col(5).setConstant(3);
    const Eigen::VectorXd expected = leverage_by_cells(cells, 6);
    Eigen::MatrixXd padded(120, 9);
    padded << cells, Eigen::VectorXd::Zero(120), cells.col(1), cells.col(5);
    padded.col(0) *= 1e200;
    padded.col(2) *= 1e-200;
    CHECK(score_vector(leverage(padded)).isApprox(expected, 1e-9));
    CHECK(score_vector(leverage(Eigen::MatrixXd::Zero(5, 3))).isZero(0));
    cells(7, 2) = std::numeric_limits<double>::quiet_NaN();
    CHECK_THROWS_WITH(leverage(cells), ContainsSubstring("row 7, column 2"));
}

TEST_CASE("each group of counts is scored alone, even with a gene that it lacks or repeats") {
    RowMatrix<float> dense = test::typed_counts(200, 30, 3);
    std::vector<std::int32_t> groups(200);
    for (Index row = 1; row < 200; row += 2) {
        groups[row] = 1;
        dense(row, 3) = 0;
    }
    dense.col(5) = dense.col(6);
    const Eigen::VectorXd scores =
        score_vector(leverage(counts_from_dense(dense), {.genes = {.list = all_rows(30)}}, {}, groups));
    for (const Index group : {0, 1}) {
        const auto rows = Eigen::seq(group, 199, 2);
        const Eigen::VectorXd found = scores(rows);
        const auto rank = static_cast<Index>(std::round(found.sum()));
        const Eigen::MatrixXd expression = test::dense_expression(dense(rows, Eigen::indexing::all));
        CHECK(rank == (expression.colwise().sum().array() > 0).count() - 1);
        CHECK(found.isApprox(leverage_by_cells(expression, rank), 1e-8));
    }
}

TEST_CASE("leverage keeps its meaning at 7,500 cells, with any threads") {
    const RowMatrix<float> dense = test::typed_counts(8000, 70, 4);
    const std::vector<double> all = leverage(counts_from_dense(dense), {}, {1});
    CHECK(leverage(counts_from_dense(dense), {}, {3}) == all);
    CHECK_THAT(score_vector(all).sum(), WithinRel(50, 1e-9));
    const Eigen::VectorXd fewer = score_vector(leverage(counts_from_dense(dense.bottomRows(7000))));
    CHECK(fewer.normalized().dot(score_vector(all).tail(7000).normalized()) > 0.99);
}

TEST_CASE("the estimate follows full-rank leverage when its sketch is rank-deficient") {
    RowMatrix<float> dense = test::typed_counts(GENERATE(150, 2000), 100, 5);
    dense.col(60) = dense.col(2);
    dense.col(9).setZero();
    const Counts counts = counts_from_dense(dense);
    const GeneOptions genes{.list = all_rows(100)};
    const LeverageOptions options{.genes = genes, .estimate = true, .buckets = 10};
    const std::vector<double> scores = leverage(counts, options, {1});
    CHECK(leverage(counts, options, {3}) == scores);
    const Eigen::VectorXd exact = score_vector(leverage(counts, {.rank = 100, .genes = genes}));
    CHECK(score_vector(scores).normalized().dot(exact.normalized()) > 0.9);
    CHECK(score_vector(scores).sum() < 50 * exact.sum());
}

TEST_CASE("the draw follows the scores, and its weights undo them") {
    const std::vector<Index> three = all_rows(3);
    const std::vector<double> few{1, 2, 5};
    std::vector<double> many(400, 1.0);
    std::fill_n(many.begin(), 40, 8.0);
    constexpr int seeds = 2000;
    double first_picked = 0;
    double rare_weight = 0;
    for (std::uint64_t seed = 0; seed < seeds; ++seed) {
        first_picked += static_cast<double>(sample_by_score(few, {three, 2, seed}).indices[0] == 0);
        const Selection picks = sample_by_score(many, {all_rows(400), 100, seed});
        for (std::size_t at = 0; picks.indices[at] < 40; ++at) {
            rare_weight += picks.weights[at];
        }
    }
    CHECK_THAT(first_picked / seeds, WithinAbs(1.0 / 8 + 2.0 / 8 / 6 + 5.0 / 8 / 3, 0.035));
    CHECK_THAT(rare_weight / seeds, WithinRel(40, 0.02));
}

TEST_CASE("cells with no score are drawn last") {
    RowMatrix<float> dense = test::typed_counts(100, 20, 6);
    dense.topRows(30).array() += 1;
    dense.bottomLeftCorner(70, 10).setZero();
    const std::vector<double> scores = leverage(counts_from_dense(dense), {.genes = {.list = all_rows(10)}});
    const auto pick = [&](const Task& task) { return sample_by_score(scores, task); };
    const Selection picks = pick({all_rows(100), 50, 1});
    REQUIRE(picks.indices.size() == 50);
    CHECK(picks.indices[29] == 29);
    CHECK(std::ranges::adjacent_find(picks.indices, std::greater_equal()) == picks.indices.end());
    CHECK_THAT(picks.weights.front(), WithinRel(1, 1e-12));
    CHECK_THAT(picks.weights.back(), WithinRel(3.5, 1e-12));
    CHECK(pick({all_rows(100), 50, 2}).indices != picks.indices);
    CHECK(pick({all_rows(100), 100, 2}).weights == std::vector<double>(100, 1.0));
}
