#include <skim/core/smallest.hpp>
#include <skim/methods/skim/filter.hpp>

#include "support/catch.hpp"
#include "support/simulate.hpp"

namespace skim::test {
namespace {

TEST_CASE("the filter flags what lies below the interpolated quantile") {
    const Index cells = GENERATE(1, 2, 201, 1020);
    const double ratio = GENERATE(0.0, 0.005, 0.3, 1.0);
    const float rounding = GENERATE(2.0F, 1e6F);  // The first makes many ties.
    const RowMatrix<float> values = (normal_matrix(1, cells, 1) * rounding).array().round();
    const std::vector<float> decrement(values.data(), values.data() + cells);

    std::vector<float> sorted = decrement;
    std::ranges::sort(sorted);
    const double place = ratio * static_cast<double>(cells - 1);
    const auto below = static_cast<Index>(place);
    const double quantile = std::lerp(sorted[below], sorted[std::min(below + 1, cells - 1)], place - std::floor(place));
    std::vector<std::uint8_t> expected(cells);
    std::ranges::transform(decrement, expected.begin(), [&](float value) { return value < quantile; });
    CHECK(quantile_filter(decrement, {ratio}) == expected);
}

TEST_CASE("filtered cells come back, largest decrement first") {
    const std::vector<float> decrement{3, 1, 5, 2, 4};
    std::vector<std::uint8_t> filtered = quantile_filter(decrement, {0.7});
    CHECK(kept_rows(filtered, all_rows(5)) == std::vector<Index>{2, 4});
    restore_filtered(filtered, decrement, std::vector<Index>{1, 2, 3}, 2);
    CHECK(kept_rows(filtered, all_rows(5)) == std::vector<Index>{2, 3, 4});
}

TEST_CASE("a decrement is the first loss minus the last, and must be finite") {
    CHECK(decrements(Eigen::MatrixXd{{5, 9, 1}, {2, 0, 3}}) == std::vector<float>{4, -1});
    CHECK_THROWS_WITH(quantile_filter(std::vector<float>{1, NAN}), ContainsSubstring("row 1"));
}

TEST_CASE("the smallest keys are those of a stable sort, even where a sample misleads") {
    constexpr Index total = 40'000;
    const Index count = GENERATE(1, 700, 20'000, total - 1);
    const Index values = GENERATE(3, 100'000);
    std::vector<Index> keys(total);
    std::ranges::transform(all_rows(total), keys.begin(),
                           [&](Index at) { return detail::Random(2, "test").below(at, values); });
    if (GENERATE(false, true)) {
        for (const Index sampled : detail::Random(0, "bound").spread(total / 128, total)) {
            keys[sampled] = -1;
        }
    }
    const auto key = [&](Index at) { return keys[at]; };
    std::vector<Index> expected = all_rows(total);
    std::ranges::stable_sort(expected, {}, key);
    expected.resize(count);
    CHECK(detail::smallest_first(total, count, key) == expected);
    std::ranges::sort(expected);
    CHECK(detail::smallest(total, count, key, {.threads = 3}) == expected);
}

}  // namespace
}  // namespace skim::test
