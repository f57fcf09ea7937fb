#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <skim/project.hpp>
#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/levels.hpp"
#include "support/simulate.hpp"

using namespace skim;

namespace {

std::vector<Index> every_nth_row(Index rows, Index step) {
    std::vector<Index> chosen;
    for (Index row = 0; row < rows; row += step) {
        chosen.push_back(row);
    }
    return chosen;
}

std::vector<std::string> type_labels(const std::vector<Index>& rows, Index cells) {
    std::vector<std::string> labels;
    for (const Index row : rows) {
        labels.push_back("type " + std::to_string(test::type_of(row, cells)));
    }
    return labels;
}

RowMatrix<double> rows_of_table(const RowMatrix<double>& table, const std::vector<Index>& rows) {
    return table(rows, Eigen::indexing::all);
}

/// Each label's share of a cell's vote, by sorting all distances in doubles.
std::map<std::string, double> plain_vote(const RowMatrix<double>& points, Index cell, const std::vector<Index>& rows,
                                         const std::vector<std::string>& labels, Index k) {
    std::multimap<double, std::string> sorted;
    for (std::size_t at = 0; at < rows.size(); ++at) {
        if (!labels[at].empty()) {
            sorted.emplace((points.row(cell) - points.row(rows[at])).norm(), labels[at]);
        }
    }
    sorted.erase(std::next(sorted.begin(), std::min<Index>(k, std::ssize(sorted))), sorted.end());
    std::map<std::string, double> shares;
    double total = 0;
    for (const auto& [distance, label] : sorted) {
        const double weight = 1 - std::exp(-(1 - distance / sorted.rbegin()->first) / 4);
        shares[label] += weight;
        total += weight;
    }
    for (auto& entry : shares) {
        entry.second /= total;
    }
    return shares;
}

/// Labels, values and a map for a sketch of `typed_cells`.
SketchAnalysis full_analysis(const RowMatrix<double>& cells, const std::vector<Index>& rows, Index map_dims = 2) {
    const RowMatrix<double> sketch = rows_of_table(cells, rows);
    return {{type_labels(rows, cells.rows())}, sketch.leftCols(3).array() + 1, sketch.rightCols(map_dims)};
}

}  // namespace

TEST_CASE("the vote is that of brute force, among the cells that have a label") {
    const Metric metric = GENERATE(Metric::euclidean, Metric::cosine, Metric::compressed);
    const Index k = GENERATE(7, 50, 1000);
    const RowMatrix<double> cells = test::typed_cells(600, 4, k).cast<double>();
    const std::vector<Index> rows = every_nth_row(600, 5);
    SketchAnalysis analysis{{type_labels(rows, 600), type_labels(rows, 600)}};
    for (std::size_t at = 0; at < rows.size(); at += 3) {
        analysis.labels[1][at].clear();
    }
    RowMatrix<double> points = cells;
    if (metric == Metric::compressed) {
        points.rowwise() -= rows_of_table(cells, rows).colwise().mean();
    }
    for (Index row = 0; row < 600 && metric != Metric::euclidean; ++row) {
        points.row(row) /= std::pow(points.row(row).norm(), metric == Metric::cosine ? 1 : 0.75);
    }

    const Projection result = project(cells, rows, analysis, {.neighbours = k, .metric = metric});
    for (const int column : {0, 1}) {
        const std::vector<std::string>& labels = analysis.labels[column];
        double worst = 0;
        for (Index cell = 0; cell < 600; ++cell) {
            const bool labelled = cell % 5 == 0 && !labels[cell / 5].empty();
            auto shares = labelled ? std::map<std::string, double>{{labels[cell / 5], 1}}
                                   : plain_vote(points, cell, rows, labels, k);
            const double score = result.labels[column].scores[cell];
            worst = std::max(worst, std::abs(shares[result.labels[column][cell]] - score));
            for (const auto& entry : shares) {
                worst = std::max(worst, entry.second - score);
            }
        }
        CHECK(worst < 1e-4);
    }
}

TEST_CASE("a projection is the same in any blocks, threads, storage order and wide instruction set") {
    const RowMatrix<double> cells = test::typed_cells(1500, 9, 3).cast<double>();
    const std::vector<Index> rows = every_nth_row(1500, 7);
    const SketchAnalysis analysis = full_analysis(cells, rows, GENERATE(2, 3));
    const Projection whole = project(cells, rows, analysis, {}, {.threads = 3});
    const Eigen::MatrixXf by_column = cells.cast<float>();
    test::at_each_level(
        [&] {
            const Projector projector(rows_of_table(cells, rows), rows, analysis, {}, {.threads = 1});
            for (const auto& [first, count] : {std::pair<Index, Index>{0, 1}, {1, 700}, {701, 0}, {701, 799}}) {
                const Projection part = projector(by_column.middleRows(first, count), first, {.threads = 1});
                CHECK(std::ranges::equal(part.labels[0].codes, std::span(whole.labels[0].codes).subspan(first, count)));
                CHECK(
                    std::ranges::equal(part.labels[0].scores, std::span(whole.labels[0].scores).subspan(first, count)));
                CHECK((part.values == whole.values.middleRows(first, count)));
                CHECK((part.umap == whole.umap.middleRows(first, count)));
            }
        },
        simd::Level::avx2);
}

TEST_CASE("projected labels do not depend on units") {
    const Metric metric = GENERATE(Metric::euclidean, Metric::cosine, Metric::compressed);
    const RowMatrix<double> cells = test::typed_cells(400, 6, 4).cast<double>();
    const std::vector<Index> rows = every_nth_row(400, 4);
    const auto codes = [&](const RowMatrix<double>& input) {
        return project(input, rows, {{type_labels(rows, 400)}}, {.metric = metric}).labels[0].codes;
    };
    CHECK(codes(cells * 1e200) == codes(cells));
    CHECK(codes(cells * 1e-200) == codes(cells));
    if (metric != Metric::cosine) {
        CHECK(codes(cells.array() + 1e8) == codes(cells));
    }
}

TEST_CASE("ties, one sketch cell and a far outlier give finite results") {
    const Metric metric = GENERATE(Metric::euclidean, Metric::cosine, Metric::compressed);
    RowMatrix<double> cells = RowMatrix<double>::Zero(6, 3);
    const std::vector<Index> rows{0, 1, 2, 3};
    const SketchAnalysis analysis{{{"b", "a", "a", "b"}}, Eigen::Vector4d(1, 2, 3, 6), RowMatrix<double>::Ones(4, 2)};
    const Projection tied = project(cells, rows, analysis, {.metric = metric});
    CHECK(tied.labels[0][5] == "a");
    CHECK(tied.labels[0].scores[5] == 0.5);
    CHECK(tied.labels[0].without_wins() == std::vector<std::string>{"b"});
    CHECK(tied.values(5, 0) == 3);
    CHECK(tied.umap.isOnes());

    cells.topRows(4) = test::normal_matrix(4, 3, 5).cast<double>();
    cells(5, 1) = 1e300;
    for (const std::vector<Index>& sketch : {rows, std::vector<Index>{2}}) {
        const Projection result = project(cells, sketch, full_analysis(cells, sketch), {.metric = metric});
        CHECK(result.labels[0].scores[5] > 0);
        CHECK(result.values.allFinite());
        CHECK(result.umap.allFinite());
    }
}

TEST_CASE("the default metric tells apart types that lie in one direction") {
    RowMatrix<double> cells = test::normal_matrix(800, 2, 6).cast<double>();
    for (Index row = 0; row < 800; ++row) {
        cells(row, 0) += 20 * static_cast<double>(std::min<Index>(test::type_of(row, 800), 3));
    }
    const std::vector<Index> rows = every_nth_row(750, 4);
    const ProjectedLabels labels = project(cells, rows, {{type_labels(rows, 800)}}).labels[0];
    const std::vector<std::string> truth = type_labels(all_rows(750), 800);
    CHECK(std::ranges::all_of(all_rows(750), [&](Index row) { return labels[row] == truth[row]; }));
}

TEST_CASE("a correction moves each cell as its neighbours moved, and other values are averaged") {
    // Two batches, far apart in the last column. The table has a score, then corrected columns 5 and (mirrored) 1.
    const RowMatrix<double> truth = test::normal_matrix(1000, 6, 7).cast<double>();
    RowMatrix<double> cells = truth;
    cells.bottomRows(500).rowwise() += Eigen::RowVectorXd::LinSpaced(6, 0, 15);
    RowMatrix<double> wanted(1000, 3);
    wanted << truth.col(0).array().tanh() / 4, truth.col(5), -truth.col(1);
    const std::vector<Index> rows = every_nth_row(1000, 4);
    const SketchAnalysis analysis{.values = rows_of_table(wanted, rows)};

    const Projector projector = fit_projector(cells, rows, analysis);
    CHECK(projector.corrections()[0].sign == 0);
    const RowMatrix<double> errors = projector(cells).values - wanted;
    CHECK(errors.col(0).norm() < 0.5 * wanted.col(0).norm());
    CHECK(errors.rightCols(2).cwiseAbs().maxCoeff() < 1e-12);
    CHECK((project(cells, rows, analysis, {.carry = Carry::mean}).values - wanted).rightCols(2).norm() > 10);
    const SketchAnalysis corrected{.values = rows_of_table(truth, rows)};
    CHECK(project(cells, rows, corrected, {.carry = Carry::correction}).values.isApprox(truth, 1e-12));
}

TEST_CASE("a value stays missing among cells that lack it") {
    RowMatrix<double> cells = test::normal_matrix(200, 3, 8).cast<double>();
    cells.bottomRows(100).array() += 30;
    RowMatrix<double> values = RowMatrix<double>::Constant(100, 1, 0.25);
    values.bottomRows(50).setConstant(std::numeric_limits<double>::quiet_NaN());
    const RowMatrix<double> result =
        project(cells, every_nth_row(200, 2), {.values = values}, {.neighbours = 55}).values;
    CHECK(result.topRows(100).isConstant(0.25));
    CHECK(result.bottomRows(100).array().isNaN().all());
}

TEST_CASE("cells join their own island of a map, in any units, and sketch cells stay put") {
    const Index dims = GENERATE(2, 3);
    const double unit = GENERATE(1.0, 1e-3, 1e3);
    RowMatrix<double> cells = test::normal_matrix(900, 5, 9).cast<double>();
    RowMatrix<double> islands = RowMatrix<double>::Zero(900, dims);
    for (Index row = 0; row < 900; ++row) {
        cells(row, row / 300) += 12;
        islands(row, row / 300 % 2) = row < 600 ? 20 : -10;
    }
    const std::vector<Index> rows = every_nth_row(900, 5);
    const RowMatrix<double> map = unit * rows_of_table(islands + cells.rightCols(dims).cwiseMin(3) / 2, rows);
    const RowMatrix<double> placed = project(cells, rows, {.umap = map}).umap;
    CHECK((rows_of_table(placed, rows) == map));
    CHECK((placed / unit - islands).rowwise().norm().maxCoeff() < 7);
    // Within an island, too, a cell goes where its like are.
    CHECK((placed / unit - islands).col(dims - 1).dot(cells.col(4)) > 0.25 * cells.col(4).squaredNorm());
}

TEST_CASE("projection refuses what does not fit") {
    RowMatrix<double> cells = test::normal_matrix(20, 3, 10).cast<double>();
    const std::vector<Index> rows{1, 4};
    const SketchAnalysis good{{{"a", "b"}}};
    CHECK_THROWS_WITH(project(cells, std::vector<Index>{4, 1}, good), ContainsSubstring("ascend"));
    CHECK_THROWS_WITH(project(cells, std::vector<Index>{}, good), ContainsSubstring("sketch cells"));
    CHECK_THROWS_WITH(project(cells, rows, {{{"a", "b", "c"}}}), ContainsSubstring("3 rows"));
    CHECK_THROWS_WITH(project(cells, rows, {{{"", ""}}}), ContainsSubstring("no sketch cell has a label"));
    CHECK_THROWS_WITH(project(cells, rows, {.umap = RowMatrix<double>::Zero(2, 4)}), ContainsSubstring("UMAP"));
    CHECK_THROWS_WITH(project(cells, rows, good, {.neighbours = 0}), ContainsSubstring("neighbours"));
    CHECK_THROWS_WITH(fit_projector(cells, rows, good)(cells.leftCols(2)), ContainsSubstring("columns"));
    cells(17, 2) = std::numeric_limits<double>::quiet_NaN();
    CHECK_THROWS_WITH(project(cells, rows, good), ContainsSubstring("row 17, column 2"));
}

TEST_CASE("counts are projected in the sketch's PCA, whole or in blocks") {
    const RowMatrix<float> dense = (test::typed_cells(700, 80, 11).array() / 2).exp().floor();
    const std::vector<Index> rows = every_nth_row(700, 3);
    const SketchAnalysis analysis{{type_labels(rows, 700)}};
    const ProjectedLabels whole = project(counts_from_dense(dense), rows, analysis).labels[0];
    const std::vector<std::string> truth = type_labels(all_rows(700), 700);
    CHECK(std::ranges::count_if(all_rows(700), [&](Index row) { return whole[row] == truth[row]; }) > 680);

    const RowMatrix<float> sketch = dense(rows, Eigen::indexing::all);
    const PcaResult own = pca(counts_from_dense(sketch), sketch_pca_options());
    const Projector projector(own.embedding, rows, analysis);
    const Projection part = projector(project_pca(own.model, counts_from_dense(dense.bottomRows(200))), 500);
    CHECK(std::ranges::equal(part.labels[0].scores, std::span(whole.scores).last(200)));
}
