#include <skim/methods/skim/autoencoder.hpp>
#include <skim/methods/skim/losses.hpp>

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
    const RowMatrix<float> direct = losses_pass({scaled, {}}, models);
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

}  // namespace
}  // namespace skim::test
