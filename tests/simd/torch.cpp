#include <fstream>
#include <skim/methods/skim/autoencoder.hpp>
#include <string>

#include "support/catch.hpp"
#include "support/levels.hpp"

namespace skim::test {
namespace {

TEST_CASE("losses match PyTorch's autograd and Adam to 1e-4") {
    const std::string name = GENERATE("narrow", "wide");
    std::ifstream file(SKIM_TEST_FIXTURES "/torch_losses_" + name + ".txt");
    Index rows = 0;
    Index cols = 0;
    Index epochs = 0;
    std::uint64_t seed = 0;
    REQUIRE(file >> rows >> cols >> epochs >> seed);
    RowMatrix<float> table(rows, cols + epochs);
    std::for_each(table.data(), table.data() + table.size(), [&](float& value) { file >> value; });
    REQUIRE(file);

    at_each_level([&] {
        const RowMatrix<float> feedback = record_feedback(table.leftCols(cols), {}, seed);
        REQUIRE(feedback.cols() == epochs);
        CHECK((feedback.array() / table.rightCols(epochs).array() - 1).abs().maxCoeff<Eigen::PropagateNaN>() < 1e-4);
    });
}

}  // namespace
}  // namespace skim::test
