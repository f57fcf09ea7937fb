#include <skim/methods/skim/autoencoder.hpp>

#include "support/catch.hpp"
#include "support/simulate.hpp"

namespace skim::test {
namespace {

TEST_CASE("standardised cells have mean 0 and root mean square 2, whatever their units") {
    const double unit = GENERATE(1.0, 1e-300, 1e300);
    const Eigen::MatrixXd cells = (typed_cells(5000, 7, 1).cast<double>().array() + 1e5) * unit;
    const ScaledCells scaled = standardise(cells);
    RowMatrix<float> values(cells.rows(), cells.cols());
    ScaledReader(scaled).gather(all_rows(cells.rows()), {values.data(), values.cols()});
    CHECK(values.colwise().mean().cwiseAbs().maxCoeff() < 1e-4);
    CHECK_THAT(values.cast<double>().array().square().mean(), WithinRel(4.0, 1e-5));
    CHECK_THAT(scaled.scaling.input_distance((values.row(0) - values.row(1)).norm()),
               WithinRel(((cells.row(0) - cells.row(1)) / unit).norm() * unit, 1e-5));
}

TEST_CASE("batches are equal in size and cover every cell once") {
    const Index cells = GENERATE(1, 31, 32, 1000);
    const BatchPlan plan(cells, 32, 5);
    Index seen = 0;
    for (const Index batch : plan.order(3)) {
        const std::vector<Index> members = plan.members(batch);
        CHECK(std::abs(std::ssize(members) - cells / plan.batches()) <= 1);
        CHECK(std::ranges::all_of(members, [&](Index row) { return plan.batch_of(row) == batch; }));
        seen += std::ssize(members);
    }
    CHECK(seen == cells);
}

TEST_CASE("training from Gram matrices and from the cells give the same losses") {
    const RowMatrix<float> cells = typed_cells(5000, 20, 2);
    const AutoencoderOptions options{.latent = 7, .epochs = 4, .batches = GENERATE(5, 32)};
    const ScaledCells scaled = standardise(cells);
    const Trajectory models = train_from_cells(scaled, {cells.rows(), options.batches, 9}, options, 9);
    const RowMatrix<float> direct = losses(scaled, models);
    CHECK((record_feedback(cells, options, 9).array() / direct.array() - 1).abs().maxCoeff() < 1e-4);
}

TEST_CASE("a stride keeps every stride-th loss") {
    const RowMatrix<float> cells = typed_cells(200, 10, 3);
    const RowMatrix<float> all = record_feedback(cells, {.epochs = 7});
    const RowMatrix<float> some = record_feedback(cells, {.epochs = 7, .stride = 3});
    REQUIRE(some.cols() == 2);
    CHECK(some.col(0) == all.col(2));
    CHECK(some.col(1) == all.col(5));
}

TEST_CASE("passes over separate blocks merge, in any order, to the bits of one pass") {
    const RowMatrix<float> cells = typed_cells(4 * tile_rows + 77, 12, 4);
    const Index block_rows = tile_rows * GENERATE(1, 3);
    const auto each_block_backwards = [&](const auto& visit) {
        for (Index first = cells.rows() / block_rows * block_rows; first >= 0; first -= block_rows) {
            visit(Cells(cells.middleRows(first, std::min(block_rows, cells.rows() - first))), first);
        }
    };

    Moments measured;
    each_block_backwards([&](const Cells& block, Index first) { measured.merge(moments(block, first)); });
    const Scaling scaling = measured.scaling();
    const BatchPlan plan(cells.rows(), 32, 6);
    BatchGrams grams;
    each_block_backwards([&](const Cells& block, Index first) {
        grams.merge(batch_grams({block, scaling}, first, plan));
    });
    const Trajectory models = train_from_grams(grams, cells.cols(), plan, {}, 6);
    RowMatrix<float> feedback(cells.rows(), 15);
    each_block_backwards([&](const Cells& block, Index first) {
        feedback.middleRows(first, block.rows()) = losses({block, scaling}, models);
    });

    CHECK(grams.sums == batch_grams(standardise(cells), 0, plan).sums);
    CHECK(feedback == record_feedback(cells, {}, 6));
    CHECK_THROWS_WITH(moments(cells, 5), ContainsSubstring("multiple of 2048"));
}

}  // namespace
}  // namespace skim::test
