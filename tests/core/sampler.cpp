#include <skim/core/random.hpp>
#include <skim/methods/skim/sampler.hpp>

#include "support/catch.hpp"

namespace skim::test {
namespace {

TEST_CASE("small clusters stay whole and the others share the rest") {
    CHECK(size_aware_quotas(std::vector<Index>{100, 3, 0, 50, 10}, 40) == std::vector<Index>{14, 3, 0, 13, 10});
    CHECK(size_aware_quotas(std::vector<Index>{5, 9, 7}, 2) == std::vector<Index>{0, 1, 1});
}

TEST_CASE("quotas sum to every possible budget") {
    const detail::Random random(GENERATE(range(0, 20)), "sizes");
    std::vector<Index> sizes(1 + random.below(-1, 9));
    for (Index at = 0; at < std::ssize(sizes); ++at) {
        sizes[at] = random.below(at, 4) * random.below(at + 100, 9);
    }
    for (Index budget = 0; budget <= std::accumulate(sizes.begin(), sizes.end(), Index{0}); ++budget) {
        const std::vector<Index> quotas = size_aware_quotas(sizes, budget);
        REQUIRE(std::accumulate(quotas.begin(), quotas.end(), Index{0}) == budget);
        REQUIRE(std::ranges::equal(quotas, sizes, std::less_equal<>()));
    }
}

TEST_CASE("cells of a cluster are drawn equally often, and weighted by its size") {
    const std::vector<Index> rows{1, 2, 4, 8, 9, 10, 11, 12, 13, 14, 15, 19};
    const std::vector<std::int32_t> clusters{2, 0, 0, 0, 0, 0, 2, 0, 0, 0, 0, 0};
    std::vector<int> drawn(20);
    for (std::uint64_t seed = 0; seed < 2000; ++seed) {
        const Selection selection = sample_by_size(rows, clusters, 6, seed);
        REQUIRE(selection.weights[0] == 1);
        REQUIRE(std::ranges::count(selection.weights, 2.5) == 4);
        std::ranges::for_each(selection.indices, [&](Index row) { ++drawn[row]; });
    }
    for (std::size_t at = 0; at < rows.size(); ++at) {
        CHECK_THAT(drawn[rows[at]], clusters[at] == 2 ? WithinAbs(2000, 0) : WithinAbs(800, 90));  // 4 deviations.
    }
}

TEST_CASE("threads draw what one walk through the cells would") {
    const std::vector<Index> rows = all_rows(50'000);
    std::vector<std::int32_t> clusters;
    std::vector<Index> unseen(40);
    for (const Index row : rows) {
        clusters.push_back(static_cast<std::int32_t>(detail::Random(1, "test").below(row, 1 + row / 1250)));
        ++unseen[clusters.back()];
    }
    std::vector<Index> wanted = size_aware_quotas(unseen, 3000);
    std::vector<Index> expected;
    for (const Index row : rows) {
        if (detail::Random(7, "draw").below(row, unseen[clusters[row]]--) < wanted[clusters[row]]) {
            --wanted[clusters[row]];
            expected.push_back(row);
        }
    }
    CHECK(sample_by_size(rows, clusters, 3000, 7, {.threads = 3}).indices == expected);
}

}  // namespace
}  // namespace skim::test
