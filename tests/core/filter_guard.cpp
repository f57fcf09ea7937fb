#include <skim/methods/skim/filter_guard.hpp>
#include <skim/sketch.hpp>

#include "support/catch.hpp"
#include "support/simulate.hpp"

namespace skim::test {
namespace {

/// Two large types on either side of the origin, and then 20 cells around it with the given spread.
RowMatrix<float> cells_around_a_gap(Index cols, float spread) {
    RowMatrix<float> cells = normal_matrix(4020, cols, 1);
    cells.topRows(2000).array() += 12;
    cells.middleRows(2000, 2000).array() -= 12;
    cells.bottomRows(20) *= spread;
    return cells;
}

Index filtered_in_gap(const RowMatrix<float>& cells, bool guard) {
    const SketchResult result = sketch(cells, 400, {.filter = {.guard = guard}});
    return std::count(result.filtered.begin() + 4000, result.filtered.end(), 1);
}

TEST_CASE("the guard spares a compact type at the centre, which the plain filter takes") {
    const RowMatrix<float> cells = cells_around_a_gap(GENERATE(10, 50), 1);
    CHECK(filtered_in_gap(cells, false) >= 18);
    CHECK(filtered_in_gap(cells, true) <= 2);
}

TEST_CASE("the guard leaves scattered central cells out") {
    CHECK(filtered_in_gap(cells_around_a_gap(50, 3), true) >= 18);
}

TEST_CASE("the guard takes back only flags of mutual look-alikes, also when it works in regions") {
    // Cells come in close pairs. Both of the first 1,000 pairs are flagged, and one of each of the next 1,000.
    const RowMatrix<float> pairs = normal_matrix(4000, 8, 2);
    RowMatrix<float> cells = 1e-4F * normal_matrix(8000, 8, 3);
    std::vector<float> decrement(8000);
    std::vector<std::uint8_t> filtered(8000);
    for (Index row = 0; row < 8000; ++row) {
        cells.row(row) += pairs.row(row / 2);
        filtered[row] = row < 2000 || (row < 4000 && row % 2 == 0) ? 1 : 0;
        decrement[row] = filtered[row] != 0 ? 0 : static_cast<float>(row);
    }
    spare_rare_types(filtered, standardise(cells), decrement);
    CHECK(std::count(filtered.begin(), filtered.begin() + 2000, 1) <= 2);
    CHECK(std::count(filtered.begin() + 2000, filtered.begin() + 4000, 1) == 1000);
    CHECK(std::count(filtered.begin() + 4000, filtered.end(), 1) == 0);
}

}  // namespace
}  // namespace skim::test
