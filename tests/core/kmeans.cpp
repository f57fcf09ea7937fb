#include <faiss/IndexFlat.h>

#include <set>
#include <skim/methods/skim/kmeans.hpp>
#include <skim/neighbours/faiss_kmeans.hpp>

#include "support/catch.hpp"
#include "support/simulate.hpp"

namespace skim::test {
namespace {

TEST_CASE("k-means on our index ends where it does on FAISS's flat index") {
    const RowMatrix<float> points = typed_cells(1500, 6, 1);
    RowMatrix<float> centres = points.topRows(8);
    faiss::Clustering stock(6, 8);
    stock.centroids.assign(centres.data(), centres.data() + centres.size());
    faiss::IndexFlatL2 index(6);
    stock.train(points.rows(), points.data(), index);

    detail::faiss_kmeans(points, centres, 25, {});
    CHECK(centres.isApprox(Eigen::Map<RowMatrix<float>>(stock.centroids.data(), 8, 6), 1e-3F));
}

TEST_CASE("skipping centres by norm finds what brute force finds") {
    const Index cols = GENERATE(1, 3, 15);
    const Index count = GENERATE(1, 9, 150);
    const Eigen::VectorXf size = normal_matrix(3000, 1, 1).array().exp();
    const RowMatrix<float> points = size.asDiagonal() * (normal_matrix(3000, cols, 2).array() * 0.1F + 1).matrix();
    const RowMatrix<float> centres = points.topRows(count);
    const std::vector<Index> rows = all_rows(3000);
    const std::vector<std::int32_t> found = detail::clusters_pass({{points, {}}, {}, rows}, centres);
    Index wrong = 0;
    for (const Index row : rows) {
        const Eigen::VectorXd squared =
            (centres.cast<double>().rowwise() - points.row(row).cast<double>()).rowwise().squaredNorm();
        wrong += static_cast<Index>(squared[found[row]] > squared.minCoeff() * (1 + 1e-5));
    }
    CHECK(wrong == 0);
}

TEST_CASE("k-means separates two clouds among the rows given, at any scale and offset") {
    const double unit = GENERATE(1.0, 1e-25, 1e20);
    Eigen::MatrixXd points = normal_matrix(900, 5, 2).cast<double>().array() + 1e4;
    points.bottomRows(300).array() += 20;
    points *= unit;
    std::vector<Index> rows;
    for (Index row = 0; row < points.rows(); row += 3) {
        rows.push_back(row);
    }
    const std::vector<std::int32_t> cluster = kmeans(points, rows, 2);
    REQUIRE(cluster.size() == rows.size());
    CHECK(std::count(cluster.begin(), cluster.begin() + 200, cluster[0]) == 200);
    CHECK(std::count(cluster.begin() + 200, cluster.end(), 1 - cluster[0]) == 100);
}

TEST_CASE("the number of clusters follows the cells, and shrinks to the budget") {
    CHECK(KmeansOptions{}.clusters_for(250'000, 5000) == 100);
    CHECK(KmeansOptions{}.clusters_for(325'000, 5000) == 250);
    CHECK(KmeansOptions{}.clusters_for(9'000'000, 5000) == 400);
    CHECK(KmeansOptions{.clusters = 50}.clusters_for(1000, 7) == 7);
}

TEST_CASE("k-means leaves OpenMP's setting as it was, and refuses bad rows") {
    const RowMatrix<float> points = normal_matrix(49, 3, 3);
    const detail::ScopedThreads three(3);
    const std::vector<std::int32_t> cluster = kmeans(points, all_rows(49), 3, {}, 0, {.threads = 2});
    CHECK(std::set(cluster.begin(), cluster.end()).size() == 3);
    CHECK(omp_get_max_threads() == 3);
    CHECK_THROWS_WITH(kmeans(points, std::vector<Index>{1, 49}, 1), ContainsSubstring("from 0 to 48"));
    CHECK_THROWS_WITH(kmeans(points, std::vector<Index>{2, 2}, 1), ContainsSubstring("ascend"));
}

}  // namespace
}  // namespace skim::test
