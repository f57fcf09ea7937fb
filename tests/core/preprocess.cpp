#include <Eigen/Eigenvalues>
#include <limits>
#include <skim/linalg/cross_product.hpp>
#include <skim/preprocess.hpp>
#include <skim/preprocess/expression.hpp>

#include "support/catch.hpp"
#include "support/counts.hpp"
#include "support/levels.hpp"

using namespace skim;

namespace {

Eigen::MatrixXd densely_scaled(const Eigen::MatrixXd& expression, const std::vector<Index>& genes, double clip) {
    Eigen::MatrixXd scaled = expression(Eigen::indexing::all, genes);
    for (auto gene : scaled.colwise()) {
        gene.array() -= gene.mean();
        const double deviation = gene.norm() / std::sqrt(gene.size() - 1);
        gene = (gene * (deviation > 1e-9 ? 1 / deviation : 0)).cwiseMin(clip);
    }
    return scaled;
}

/// Checks every component against a dense decomposition of the scaled matrix.
void check_against_dense_pca(const PcaResult& result, const Eigen::MatrixXd& expression) {
    const PcaModel& model = result.model;
    const Eigen::MatrixXd scaled = densely_scaled(expression, model.genes, model.clip);
    const Eigen::MatrixXd gram = scaled.transpose() * scaled;
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(gram, Eigen::EigenvaluesOnly);
    for (Index component = 0; component < model.components(); ++component) {
        CAPTURE(component);
        const double value = solver.eigenvalues().reverse()[component];
        const Eigen::VectorXd loadings = model.loadings.col(component);
        CHECK_THAT(model.component_deviations[component], WithinRel(std::sqrt(value / (scaled.rows() - 1.0)), 1e-9));
        CHECK_THAT(loadings.norm(), WithinAbs(1, 1e-9));
        CHECK((gram * loadings - value * loadings).norm() < 1e-8 * value);
        CHECK((scaled * loadings - result.embedding.col(component).cast<double>()).cwiseAbs().maxCoeff() < 1e-5);
    }
}

}  // namespace

TEST_CASE("PCA equals a dense decomposition, whichever way it is found") {
    // In turn: few genes, a stored Gram matrix over several panels, and the sparse matrix itself.
    const auto [cells, genes, chosen] =
        GENERATE(table<Index, Index, Index>({{300, 90, 70}, {2100, 340, 270}, {30, 500, 400}}));
    const RowMatrix<float> counts = test::typed_counts(cells, genes, 1);
    const PcaResult result = pca(counts_from_dense(counts), {.components = 20, .genes = {.count = chosen}});
    REQUIRE(result.model.components() == 20);
    check_against_dense_pca(result, test::dense_expression(counts));
    CHECK(project_pca(result.model, counts_from_dense(counts)) == result.embedding);
}

TEST_CASE("PCA is the same for any threads, vector width and form of the counts") {
    const RowMatrix<float> dense = test::typed_counts(2200, 280, 2);
    const auto run = [](const Counts& counts, int threads) {
        return pca(counts, {.components = 8, .genes = {.count = 240}}, {threads}).embedding;
    };
    const RowMatrix<float> expected = run(counts_from_dense(dense), 1);
    const Eigen::SparseMatrix<float> by_gene = dense.sparseView();
    const Eigen::SparseMatrix<float> by_cell = by_gene.transpose();
    CHECK(run(counts_from_sparse(by_gene), 2) == expected);
    test::at_each_level([&] { CHECK(run(counts_from_sparse(by_cell.transpose()), 3).isApprox(expected, 1e-6F)); });
    if (simd::supported_level() == simd::Level::avx512) {
        const test::AtLevel narrower(simd::Level::avx2);
        CHECK(run(counts_from_dense(dense), 3) == expected);
    }
}

TEST_CASE("expression is the same from the cache, past its end and without it") {
    const RowMatrix<float> dense = test::typed_counts(500, 40, 3) * 1.5F;
    const Eigen::MatrixXd expected = test::dense_expression(dense);
    const Index cache_bytes = GENERATE(0, 10'000, 1 << 20);
    const detail::RowSource source = detail::expression_of(counts_from_dense(dense), all_rows(40), {}, cache_bytes);
    for (int pass = 0; pass < 2; ++pass) {
        CHECK(detail::sum_columns(source, {2}).col(1).matrix().isApprox(expected.colwise().sum().transpose(), 1e-12));
    }
}

TEST_CASE("CSR arrays may be unsorted and repeat genes, but must be in range and finite") {
    const std::vector<std::uint32_t> offsets{0, 3, 3, 4};
    std::vector<std::int64_t> genes{2, 0, 2, 1};
    std::vector<double> values{1, 2, 3, 4};
    const Counts counts = counts_from_csr<std::uint32_t, std::int64_t, double>(3, offsets, genes, values);
    const auto read = [&] { return Eigen::MatrixXd(normalise(counts, {.done = true})); };
    CHECK(read() == Eigen::MatrixXd{{2, 0, 4}, {0, 0, 0}, {0, 4, 0}});
    values[3] = -1;
    CHECK_THROWS_WITH(pca(counts), ContainsSubstring("negative values"));
    CHECK_THROWS_WITH(pca(counts, {.normalisation = {.done = false}}), ContainsSubstring("not counts"));
    values[3] = std::numeric_limits<double>::quiet_NaN();
    CHECK_THROWS_WITH(read(), ContainsSubstring("cell 2, gene 1"));
    genes[3] = (std::int64_t{1} << 32) + 1;
    CHECK_THROWS_WITH(read(), ContainsSubstring("gene index"));
    CHECK_THROWS_WITH((counts_from_csr<std::uint32_t, std::int64_t, double>(3, offsets, genes, {})),
                      ContainsSubstring("offsets"));
}

TEST_CASE("a model fitted on some cells projects the others") {
    const RowMatrix<float> dense = test::typed_counts(400, 80, 4);
    std::vector<Index> rows = all_rows(400);
    std::erase_if(rows, [](Index row) { return row % 7 > 3 || row % 5 == 1; });
    const PcaResult fitted = pca(subset_cells(counts_from_dense(dense), rows), {.components = 5});
    check_against_dense_pca(fitted, test::dense_expression(dense(rows, Eigen::indexing::all)));
    CHECK(project_pca(fitted.model, counts_from_dense(dense))(rows, Eigen::indexing::all) == fitted.embedding);
    CHECK_THROWS_WITH(project_pca(fitted.model, counts_from_dense(dense.leftCols(9))), ContainsSubstring("80 genes"));
}

TEST_CASE("normalised and centred values are used as they are") {
    const float offset = GENERATE(0.0F, -3.0F, 100.0F);
    const RowMatrix<float> values =
        test::dense_expression(test::typed_counts(200, 240, 5)).cast<float>().array() + offset;
    const PcaResult result =
        pca(counts_from_dense(values), {.components = 6, .normalisation = {.done = true}, .clip = 2});
    check_against_dense_pca(result, values.cast<double>());
}

TEST_CASE("by default logarithms are not normalised again, and a mixture is refused") {
    const RowMatrix<float> counts = test::typed_counts(300, 150, 5);
    RowMatrix<float> logs = test::dense_expression(counts).cast<float>();
    check_against_dense_pca(pca(counts_from_dense(logs), {.components = 4}), logs.cast<double>());
    CHECK(Eigen::MatrixXd(normalise(counts_from_dense(logs))) == logs.cast<double>());

    RowMatrix<float> merged = counts;
    merged.row(299) = logs.row(299);
    CHECK_THROWS_WITH(pca(counts_from_dense(merged)), ContainsSubstring("row 299"));
    logs *= 100;
    CHECK_THROWS_WITH(pca(counts_from_dense(logs)), ContainsSubstring("large fractions"));
}

TEST_CASE("empty cells, constant genes and tiny matrices give a PCA") {
    RowMatrix<float> dense = test::typed_counts(60, 30, 6);
    dense.row(59).setZero();
    dense.col(4).setZero();
    const PcaResult listed = pca(counts_from_dense(dense), {.components = 3, .genes = {.list = {9, 4, 2, 9, 7, 1}}});
    CHECK(listed.model.genes == std::vector<Index>{9, 4, 2, 7, 1});
    CHECK(listed.model.loadings.row(1).isZero(0));
    check_against_dense_pca(listed, test::dense_expression(dense));

    for (const Index cells : {1, 2, 3, 30}) {
        for (const Index genes : {1, 2, 5, 400}) {
            CAPTURE(cells, genes);
            const PcaResult tiny = pca(counts_from_dense(test::typed_counts(cells, genes, 7)));
            CHECK(tiny.embedding.allFinite());
            CHECK(tiny.embedding.cols() >= 1);
            CHECK(tiny.embedding.cols() <= std::max<Index>(1, std::min(cells - 1, genes)));
        }
    }
    CHECK(pca(counts_from_dense(RowMatrix<float>::Constant(50, 9, 3))).embedding == RowMatrix<float>::Zero(50, 1));
    const RowMatrix<float> three_kinds = test::typed_counts(3, 600, 8).replicate(100, 1);
    CHECK(pca(counts_from_dense(three_kinds)).model.components() == 2);
}

TEST_CASE("each form of the cross product equals the dense one") {
    const RowMatrix<float> counts = test::typed_counts(1100, 70, 9);
    const Eigen::MatrixXd expression = test::dense_expression(counts);
    const detail::RowSource source = detail::expression_of(counts_from_dense(counts), all_rows(70), {});
    const Eigen::ArrayXd entries = detail::sum_columns(source, {}).col(0);
    const detail::VectorBlock block = expression.topRows(detail::lanczos_block).transpose();
    const Eigen::MatrixXd expected = expression.transpose() * (expression * Eigen::MatrixXd(block));
    for (const auto& apply : {detail::stored_cross_product(detail::gram_of(source, entries, {}), {}),
                              detail::held_cross_product(source, static_cast<Index>(entries.sum()), {}),
                              detail::streamed_cross_product(source, {})}) {
        CHECK(apply(block).isApprox(expected, 1e-13));
    }
}

TEST_CASE("dense eigenpairs equal Eigen's, at any rank and scale") {
    const Index size = GENERATE(1, 2, 3, 9, 41, 70);
    const Index rank = GENERATE(0, 1, 5, 100);
    const auto [scale, ridge] = GENERATE(table<double, double>({{1, 0}, {1, 3}, {1e-200, 0}, {1e200, 0}}));
    CAPTURE(size, rank, scale, ridge);
    const detail::Random random(size, "factor");
    Eigen::MatrixXd factor(size, rank);
    for (Index at = 0; at < factor.size(); ++at) {
        factor(at) = at % size % 4 == 3 ? 0 : (random.uniform(at) - 0.5) * std::pow(0.7, at / size);
    }
    const Eigen::MatrixXd matrix = factor * factor.transpose() + ridge * Eigen::MatrixXd::Identity(size, size);
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(matrix, Eigen::EigenvaluesOnly);
    const Index count = size - size / 3;
    test::at_each_level([&, scale = scale] {
        const detail::Eigenpairs pairs = detail::DenseEigen(scale * matrix, {}).leading(count);
        const Eigen::VectorXd values = pairs.values / scale;
        const Eigen::MatrixXd vectors = pairs.vectors;
        CHECK((values - solver.eigenvalues().tail(count).reverse()).norm() < 1e-12);
        CHECK((matrix * vectors - vectors * values.asDiagonal()).norm() < 1e-12);
        CHECK((vectors.transpose() * vectors).isIdentity(1e-13));
    });
}

TEST_CASE("Lanczos meets its tolerance on steep, flat and deficient spectra") {
    const auto [ratio, rank] = GENERATE(table<double, Index>({{0.8, 600}, {0.999, 600}, {0.9, 21}, {1, 37}}));
    CAPTURE(ratio, rank);
    Eigen::VectorXd diagonal = Eigen::VectorXd::Zero(600);
    for (Index at = 0; at < rank; ++at) {
        diagonal[at] = std::pow(ratio, at);
    }
    const auto apply = [&](const detail::VectorBlock& block) { return (diagonal.asDiagonal() * block).eval(); };
    const detail::Eigenpairs pairs = detail::leading_eigenpairs(apply, 600, 40, {});
    const Eigen::MatrixXd vectors = pairs.vectors;
    REQUIRE(pairs.values.size() == std::min<Index>(rank, 40));
    CHECK((vectors.transpose() * vectors).isIdentity(1e-12));
    for (Index at = 0; at < vectors.cols(); ++at) {
        CHECK_THAT(pairs.values[at], WithinRel(diagonal[at], 1e-10));
        CHECK(((diagonal.array() - diagonal[at]) * vectors.col(at).array()).matrix().norm() < 1e-9 * diagonal[at]);
    }
}

TEST_CASE("an eigenvalue is found as often as it is repeated") {
    Eigen::VectorXd diagonal = Eigen::VectorXd::LinSpaced(400, 3.5, 1);
    diagonal.head(45).setConstant(4);
    const auto apply = [&](const detail::VectorBlock& block) { return (diagonal.asDiagonal() * block).eval(); };
    const detail::Eigenpairs pairs = detail::leading_eigenpairs(apply, 400, 50, {});
    CHECK(pairs.values.isApprox(diagonal.head(50), 1e-12));
    CHECK(pairs.vectors.topRows(50).rowwise().norm().isOnes(1e-9));
}

TEST_CASE("genes that share one mean still get a trend, and ties go to the earlier") {
    RowMatrix<float> dense = RowMatrix<float>::Zero(30, 100);
    for (Index gene = 0; gene < 100; ++gene) {
        dense(gene % 30, gene) = gene < 70 ? 1 : static_cast<float>(gene - 68);
    }
    const GeneVariances genes = gene_variances(counts_from_dense(dense));
    CHECK_THAT(genes.expected[0], WithinRel(1.0 / 30, 1e-9));
    CHECK(std::ranges::all_of(genes.scores, [](double score) { return score > 0.5 && score < 2; }));
    std::vector<Index> tied = genes.top(100);
    std::erase_if(tied, [](Index gene) { return gene >= 70; });
    CHECK(tied == all_rows(70));
}
