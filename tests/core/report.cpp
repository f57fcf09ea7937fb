#include <skim/report.hpp>

#include "support/catch.hpp"
#include "support/simulate.hpp"

namespace skim::test {
namespace {

bool page_has(const std::string& page, std::string_view text) {
    return page.find(text) != std::string::npos;
}

TEST_CASE("a report stays under 5 MB when every spot, label and name is as costly as can be") {
    constexpr Index cells = 250'000;
    const detail::Random random(1, "test");
    RowMatrix<float> places(cells, 2);
    std::vector<std::int32_t> codes(cells);
    for (Index row = 0; row < cells; ++row) {
        places.row(row) << static_cast<float>(row % 500), std::floor(static_cast<float>(row) / 500);
        codes[row] = static_cast<std::int32_t>(random.below(row, 5000));
    }
    const std::vector<std::string> levels(5000, std::string(1000, '<'));
    const std::vector<std::uint8_t> filtered(cells, 1);
    Evaluation everything;
    everything.cells = cells;
    everything.picks = everything.uniform_picks = {all_rows(cells), {}};
    const std::string page = report(places, everything,
                                    {.command = std::string(1'000'000, '&'),
                                     .labels = {2, ReportLabels{levels[0], codes, levels}},
                                     .filtered = filtered,
                                     .feedback = places});
    CHECK(page.size() < 5'000'000);
    CHECK(page_has(page, "4,800 of middling size are not shown"));
    CHECK_FALSE(page_has(page, "<<"));
}

TEST_CASE("a report of degenerate cells holds no undefined number") {
    const RowMatrix<float> cells = RowMatrix<float>::Zero(GENERATE(1, 5), GENERATE(1, 3));
    const std::string page = report(cells, evaluate(cells, {{0}, {}}), {.feedback = cells});
    CHECK(page_has(page, "Loss curves"));
    for (const std::string_view word : {"nan", "inf", "Wasserstein distance, weighted"}) {
        CHECK_FALSE(page_has(page, word));
    }
}

TEST_CASE("a report opens with the verdict, and numbers the missed groups on its map") {
    RowMatrix<float> cells = normal_matrix(400, 20, 1);
    cells.col(0).tail(50).array() += 20;
    const Evaluation found = evaluate(cells, {all_rows(100), {}});
    const std::string page = report(cells, found, {.typical_names = {"<odd>"}});
    CHECK(page.find("not large enough: try 200 cells") < page.find("Cells picked"));
    CHECK(page_has(page, "&#60;odd&#62;"));
    CHECK(page_has(page, ">1</text></g>"));
    CHECK_THROWS_AS(report(cells, found, {.typical_names = {"one", "too many"}}), std::invalid_argument);

    const std::string whole = report(cells, evaluate(cells, {all_rows(400), {}}));
    CHECK(page_has(whole, "is large enough"));
    CHECK_FALSE(page_has(whole, "<circle"));
}

TEST_CASE("a report refuses parts that do not fit the cells") {
    const RowMatrix<float> cells = normal_matrix(3, 2, 1);
    const Evaluation found = evaluate(cells, {{0}, {}});
    const std::vector<std::int32_t> codes{0, 1, -1};
    const std::vector<std::string> levels{"only"};
    CHECK_THROWS_AS(report(cells, found, {.labels = {{"type", codes, levels}}}), std::invalid_argument);
    CHECK_THROWS_AS(report(cells.topRows(2), found), std::invalid_argument);
    CHECK_THROWS_AS(report(cells, found, {.feedback = cells.topRows(2)}), std::invalid_argument);
    CHECK_FALSE(page_has(report(cells, found, {.feedback = RowMatrix<float>()}), "Loss curves"));
}

}  // namespace
}  // namespace skim::test
