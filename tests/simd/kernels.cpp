// Each kernel against plain loops in double. These tests also run on emulated aarch64.

#include <skim/simd/columns.hpp>
#include <skim/simd/multiply.hpp>
#include <skim/simd/nearest_centre.hpp>
#include <skim/simd/transpose.hpp>
#include <skim/simd/triangular.hpp>

#include "support/catch.hpp"
#include "support/levels.hpp"
#include "support/simulate.hpp"

namespace skim::test {
namespace {

template <typename Scalar = float>
simd::Matrix<Scalar> normal_tile(Index rows, Index cols, std::uint64_t seed) {
    const RowMatrix<float> values = normal_matrix(rows, cols, seed);
    simd::Matrix<Scalar> tile(rows, cols);
    for (Index row = 0; row < rows; ++row) {
        std::copy_n(&values(row, 0), cols, tile[row]);
    }
    return tile;
}

TEST_CASE("transpose handles every edge, and writes nothing else") {
    const Index rows = GENERATE(1, 7, 16, 35);
    const Index cols = GENERATE(1, 15, 16, 50);
    const RowMatrix<float> values = normal_matrix(rows, cols, 1);
    RowMatrix<float> expected = RowMatrix<float>::Zero(cols + 1, rows + 1);
    expected.topLeftCorner(cols, rows) = values.transpose();
    at_each_level([&] {
        RowMatrix<float> result = RowMatrix<float>::Zero(cols + 1, rows + 1);
        simd::transpose({values.data(), cols}, rows, cols, {result.data(), rows + 1});
        CHECK(result == expected);
    });
}

TEMPLATE_TEST_CASE("multiply agrees with a triple loop", "", float, double) {
    const Index rows = GENERATE(1, 6, 33);
    const Index cols = GENERATE(3, 33, 100);
    const bool transposed = GENERATE(false, true);
    constexpr Index depth = 21;
    const auto left = transposed ? normal_tile<TestType>(depth, rows, 1) : normal_tile<TestType>(rows, depth, 1);
    const auto right = normal_tile<TestType>(depth, cols, 2);
    const auto before = normal_tile<TestType>(rows, cols, 3);
    at_each_level([&] {
        auto out = before;
        simd::multiply<TestType>({rows, cols, depth, left, right, out, transposed, true});
        double worst = 0;
        for (Index row = 0; row < rows; ++row) {
            for (Index col = 0; col < cols; ++col) {
                double sum = before[row][col];
                for (Index k = 0; k < depth; ++k) {
                    sum += static_cast<double>(transposed ? left[k][row] : left[row][k]) * right[k][col];
                }
                worst = std::max(worst, std::abs(out[row][col] - sum));
            }
        }
        CHECK(worst < 100 * std::numeric_limits<TestType>::epsilon());
    });
}

TEST_CASE("the triangular norm agrees with a plain product") {
    const Index size = GENERATE(1, 4, 5, 13, 50);
    const simd::Matrix<> factor = normal_tile(size, size + 1, 1);
    const simd::Matrix<> panel = normal_tile(size, simd::panel_cells, 2);
    at_each_level([&] {
        std::vector<float> norms(simd::panel_cells);
        simd::TriangularNorm(factor, size).apply(panel[0], norms.data());
        for (Index cell = 0; cell < simd::panel_cells; ++cell) {
            double norm = 0;
            for (Index row = 0; row < size; ++row) {
                double sum = factor[row][size];
                for (Index col = row; col < size; ++col) {
                    sum += static_cast<double>(factor[row][col]) * panel[col][cell];
                }
                norm += sum * sum;
            }
            REQUIRE_THAT(norms[cell], WithinAbs(norm, 1e-5 * (1 + norm)));
        }
    });
}

TEST_CASE("nearest agrees with brute force, also far from the origin") {
    const Index cols = GENERATE(1, 15, 50);
    const Index count = GENERATE(1, 6, 101);
    const float offset = GENERATE(0.0F, 1000.0F);
    const RowMatrix<float> panel = normal_matrix(cols, simd::panel_cells, 1).array() + offset;
    const RowMatrix<float> centres = normal_matrix(count, cols, 2).array() + offset;
    at_each_level([&] {
        simd::PanelNearest found{};
        simd::nearest(panel.data(), cols, {centres.data(), cols}, count, found);
        for (Index cell = 0; cell < simd::panel_cells; ++cell) {
            Index best = 0;
            const float least =
                (centres.rowwise() - panel.col(cell).transpose()).rowwise().squaredNorm().minCoeff(&best);
            REQUIRE(static_cast<Index>(found.centre[cell]) == best);
            REQUIRE_THAT(found.distance[cell], WithinRel(least, 1e-5F));
        }
    });
}

TEST_CASE("nearest can skip each cell's own row") {
    const RowMatrix<float> points = normal_matrix(131, 7, 1);
    const RowMatrix<float> panel = points.bottomRows(simd::panel_cells).transpose();
    at_each_level([&] {
        simd::PanelNearest found{};
        simd::nearest<true>(panel.data(), 7, {points.data(), 7}, 131, found, 67);
        for (Index cell = 0; cell < simd::panel_cells; ++cell) {
            Eigen::VectorXf distances = (points.rowwise() - points.row(67 + cell)).rowwise().squaredNorm();
            distances[67 + cell] = INFINITY;
            Index best = 0;
            distances.minCoeff(&best);
            REQUIRE(static_cast<Index>(found.centre[cell]) == best);
        }
    });
}

TEST_CASE("column ranges and conversion are the same in either order and type") {
    const Index rows = GENERATE(1, 9, 131);
    const Index cols = GENERATE(1, 7, 50);
    const RowMatrix<float> by_row = normal_matrix(rows, cols, 1);
    const Eigen::MatrixXd by_column = by_row.cast<double>();
    const Block blocks[] = {{by_row.data(), rows, cols, cols, 1}, {by_column.data(), rows, cols, 1, rows}};
    const std::vector<double> scale(cols, 0.25);
    const std::vector<double> shift(cols, 0.1);
    const RowMatrix<float> expected = ((by_column.array() * 0.25 - 0.1) * 3).cast<float>();
    const std::vector<double> sums = simd::column_ranges(blocks[0], 0.5).weighted_sum;
    at_each_level([&] {
        for (const Block& block : blocks) {
            const simd::ColumnRanges ranges = simd::column_ranges(block, 0.5);
            CHECK(ranges.weighted_sum == sums);
            for (Index col = 0; col < cols; ++col) {
                REQUIRE(ranges.low[col] == by_column.col(col).minCoeff());
                REQUIRE(ranges.high[col] == by_column.col(col).maxCoeff());
                REQUIRE_THAT(sums[col], WithinAbs(by_column.col(col).sum() / 2, 1e-12));
            }
            RowMatrix<float> converted(rows, cols);
            simd::convert(block, scale.data(), shift.data(), 3, {converted.data(), cols});
            CHECK(converted == expected);
        }
    });
}

}  // namespace
}  // namespace skim::test
