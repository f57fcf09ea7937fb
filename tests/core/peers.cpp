// The published sketchers, each beside a plain version of its definition.

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <map>
#include <set>
#include <skim/methods/geometry/tightest_cover.hpp>
#include <skim/methods/geometry/tree_traversal.hpp>
#include <skim/methods/geosketch.hpp>
#include <skim/methods/hopper.hpp>
#include <skim/methods/scsampler.hpp>
#include <skim/methods/sphetcher.hpp>
#include <skim/methods/treehopper.hpp>
#include <skim/scaling/standardise.hpp>
#include <string>
#include <vector>

#include "support/levels.hpp"
#include "support/plain_peers.hpp"
#include "support/selection.hpp"
#include "support/simulate.hpp"

using namespace skim;

namespace {

using Peer = std::function<Selection(const ScaledCells&, const Task&)>;

std::map<std::string, Peer> peer_methods() {
    return {
        {"geosketch", geosketch},
        {"hopper", hopper},
        {"treehopper", [](const ScaledCells& cells, const Task& task) { return treehopper(cells, task, {40}); }},
        {"scsampler", [](const ScaledCells& cells, const Task& task) { return scsampler(cells, task); }},
        {"split scsampler", [](const ScaledCells& cells, const Task& task) { return scsampler(cells, task, {7}); }},
        {"sphetcher", sphetcher},
    };
}

Selection run_peer(const Peer& peer, const RowMatrix<float>& cells, Index budget, std::uint64_t seed = 0,
                   const Execution& execution = {}) {
    return peer(standardise(cells), {all_rows(cells.rows()), budget, seed, execution});
}

/// Whole numbers, so that floats and doubles give the same distances, and many tie.
RowMatrix<float> lattice_cells(Index rows, Index cols, float density) {
    return (test::typed_cells(rows, cols, 5) * density).array().round();
}

}  // namespace

TEST_CASE("the peers return distinct cells from awkward input") {
    RowMatrix<float> with_zeros = test::normal_matrix(200, 5, 1);
    with_zeros.topRows(60).setZero();
    RowMatrix<float> with_outlier = test::normal_matrix(200, 5, 1);
    with_outlier(7, 2) = 1e30F;
    const std::map<std::string, RowMatrix<float>> inputs = {
        {"duplicates", test::normal_matrix(20, 10, 2).replicate(10, 1)},
        {"identical", RowMatrix<float>::Constant(200, 3, 7)},
        {"all zero", RowMatrix<float>::Zero(200, 3)},
        {"some zero", with_zeros},
        {"outlier", with_outlier},
        {"one column", test::normal_matrix(200, 1, 3)},
        {"512 columns", test::normal_matrix(130, 512, 4)},
        {"one cell", test::normal_matrix(1, 4, 4)},
    };
    for (const auto& peer : peer_methods()) {
        for (const auto& input : inputs) {
            const Index rows = input.second.rows();
            for (const Index budget : {Index{1}, (rows + 3) / 4, std::max<Index>(1, rows - 1), rows}) {
                CAPTURE(peer.first, input.first, budget);
                test::check_selection(run_peer(peer.second, input.second, budget), budget, rows);
            }
        }
    }
}

TEST_CASE("the peers follow the seed and the task's rows, and nothing else") {
    const RowMatrix<float> cells = test::typed_cells(2500, 19, 1);
    std::vector<Index> odd_rows;
    for (Index row = 1; row < cells.rows(); row += 2) {
        odd_rows.push_back(row);
    }
    for (const auto& entry : peer_methods()) {
        CAPTURE(entry.first);
        const Peer& peer = entry.second;
        const Selection expected = run_peer(peer, cells, 200, 3, {.threads = 1});
        CHECK(run_peer(peer, cells, 200, 4).indices != expected.indices);
        if (simd::supported_level() > simd::Level::portable) {
            const auto same = [&] {
                const Selection again = run_peer(peer, cells, 200, 3, {.threads = 3});
                CHECK(again.indices == expected.indices);
                CHECK(again.weights == expected.weights);
            };
            test::at_each_level(same, simd::Level::avx2);
        }
        const test::AtLevel portable(simd::Level::portable);
        const Selection odd = peer(standardise(cells), {odd_rows, 100});
        CHECK(odd.indices.size() == 100);
        CHECK(std::ranges::includes(odd_rows, odd.indices));
    }
}

TEST_CASE("the peers can be cancelled at any report, and refuse bad arguments") {
    const RowMatrix<float> cells = test::typed_cells(300, 4, 1);
    for (const auto& peer : peer_methods()) {
        CAPTURE(peer.first);
        int left = 0;
        const Execution counting{1, [&](const Progress& progress) {
                                     CHECK(progress.done <= progress.total);
                                     return --left != 0;
                                 }};
        (void)run_peer(peer.second, cells, 100, 0, counting);
        const int reports = -left;
        REQUIRE(reports > 3);
        for (const int stop : {1, reports / 2, reports}) {
            left = stop;
            CHECK_THROWS_AS(run_peer(peer.second, cells, 100, 0, counting), Cancelled);
        }
        CHECK_THROWS_WITH(run_peer(peer.second, cells, 301), ContainsSubstring("from 1 to 300"));
        CHECK_THROWS_AS(run_peer(peer.second, cells, 0), std::invalid_argument);
    }
    const std::vector<Index> rows = {2, 4, 6};
    CHECK_THROWS_WITH(hopper_order({cells, {}}, {rows, 2}, 3), ContainsSubstring("row 3"));
    CHECK_THROWS_WITH(scsampler({cells, {}}, {rows, 2}, {0}), ContainsSubstring("splits"));
    CHECK_THROWS_WITH(treehopper({cells, {}}, {rows, 2}, {0}), ContainsSubstring("part_size"));
}

TEST_CASE("Hopper gives the order, radii and weights of a plain traversal") {
    // The last is large enough for threads to share it and for boxes to rule out picks.
    const auto [rows, cols, budget] =
        GENERATE(table<Index, Index, Index>({{333, 2, 333}, {900, 50, 150}, {17000, 3, 1100}}));
    const RowMatrix<float> cells = lattice_cells(rows, cols, cols == 3 ? 30 : 3);
    const HopperOrder expected = test::plain_hopper(cells, budget, 17);
    test::at_each_level([&, count = budget] {
        for (const int threads : {1, 3}) {
            const HopperOrder found = hopper_order({cells, {}}, {all_rows(cells.rows()), count, 0, {threads}}, 17);
            CHECK(found.order == expected.order);
            CHECK(found.radii == expected.radii);
            CHECK(found.weights == expected.weights);
        }
    });
}

TEST_CASE("each of Hopper's radii is the Hausdorff distance of that prefix, in the input's units") {
    const double unit = GENERATE(1.0, 1e-20, 1e25);
    const RowMatrix<double> cells = (test::normal_matrix(30, 4, 9).cast<double>().array() + 1000) * unit;
    const HopperOrder found = hopper_order(standardise(cells), {all_rows(30), 30, 5});
    Eigen::VectorXd nearest = Eigen::VectorXd::Constant(30, std::numeric_limits<double>::infinity());
    for (Index pick = 0; pick < 30; ++pick) {
        nearest = nearest.cwiseMin((cells.rowwise() - cells.row(found.order[pick])).rowwise().norm());
        CHECK_THAT(found.radii[pick], WithinRel(nearest.maxCoeff(), 1e-5));
    }
}

TEST_CASE("scSampler gives the order of a plain version") {
    const auto [rows, cols, budget] =
        GENERATE(table<Index, Index, Index>({{300, 2, 300}, {900, 50, 150}, {2500, 3, 1000}}));
    const RowMatrix<float> cells = test::typed_cells(rows, cols, 8);
    const std::vector<Index> expected = test::plain_scsampler(cells, budget, 17);
    CHECK(expected != test::plain_hopper(cells, budget, 17).order);
    test::at_each_level([&, count = budget] {
        CHECK(scsampler_order({cells, {}}, {all_rows(cells.rows()), count}, 17) == expected);
    });
}

TEST_CASE("scSampler's order on many cells does not depend on threads or on the budget") {
    // Distant picks are skipped from a budget of 1,000. Only with boxes this small does skipping too many show.
    const RowMatrix<float> cells = test::typed_cells(150000, 3, 8);
    const std::vector<Index> expected = scsampler_order({cells, {}}, {all_rows(150000), 999, 0, {1}}, 5);
    for (const int threads : {1, 3}) {
        std::vector<Index> longer = scsampler_order({cells, {}}, {all_rows(150000), 1000, 0, {threads}}, 5);
        longer.pop_back();
        CHECK(longer == expected);
    }
}

TEST_CASE("scSampler's blocks share out the rows evenly") {
    const auto blocks = detail::deal_rows(all_rows(103), 4, {1, "test"});
    std::set<Index> seen;
    for (std::size_t block = 0; block < blocks.size(); ++block) {
        CHECK(blocks[block].size() == (block < 3 ? 26 : 25));
        seen.insert(blocks[block].begin(), blocks[block].end());
    }
    CHECK(seen.size() == 103);
}

TEST_CASE("Treehopper halves along the first principal component") {
    // The long axis is a diagonal, and no column alone tells the halves apart.
    const RowMatrix<float> along = test::normal_matrix(2000, 1, 1);
    const RowMatrix<float> cells = along.replicate(1, 40) + test::normal_matrix(2000, 40, 2);
    const auto parts = detail::principal_parts(cells, 1000, 100, {});
    REQUIRE(parts.size() == 2);
    REQUIRE(parts[0].size() == 1000);
    const auto positive = std::ranges::count_if(parts[0], [&](Index row) { return along(row, 0) > 0; });
    CHECK(std::max(positive, 1000 - positive) > 920);
}

TEST_CASE("Treehopper's parts take turns by radius") {
    RowMatrix<float> cells = lattice_cells(1500, 3, 40);
    cells.topRows(700) = (cells.topRows(700) / 8).array().round();
    const auto parts = detail::principal_parts(cells, 100, 100, {});
    const auto found = detail::hop_in_parts(cells, parts, {{}, 400});

    std::vector<HopperOrder> plain;
    for (std::size_t part = 0; part < parts.size(); ++part) {
        const Index first = std::ranges::find(parts[part], found[part][0]) - parts[part].begin();
        plain.push_back(test::plain_hopper(detail::listed_rows(cells, parts[part]), std::ssize(parts[part]), first));
    }
    std::vector<detail::Members> expected(parts.size());
    const auto claim = [&](Index part) {
        const Index taken = std::ssize(expected[part]);
        return std::pair(taken == 0 ? 1e300 : plain[part].radii[taken - 1], -taken);
    };
    for (int turn = 0; turn < 400; ++turn) {
        const Index part = std::ranges::max(all_rows(std::ssize(parts)), {}, claim);
        expected[part].push_back(parts[part][plain[part].order[expected[part].size()]]);
    }
    CHECK(found == expected);
}

TEST_CASE("the peers keep a tight and distant population, and weigh it by its size") {
    RowMatrix<float> cells = test::normal_matrix(2000, 10, 3);
    cells.bottomRows(1000) = cells.bottomRows(1000).array() * 0.001F + 100;
    for (const auto& peer : peer_methods()) {
        for (std::uint64_t seed = 0; seed < (peer.first == "geosketch" ? 30 : 1); ++seed) {
            CAPTURE(peer.first, seed);
            const Selection picks = run_peer(peer.second, cells, 200, seed);
            double weight = 0;
            for (Index at = 0; at < 200; ++at) {
                weight += picks.indices[at] >= 1000 ? picks.weights[at] : 0;
            }
            // GeoSketch may have more boxes than picks, and then leaves some out.
            if (peer.first != "geosketch" || picks.indices.back() >= 1000) {
                // By angle, a few of the spread cells do lie nearest to it.
                CHECK_THAT(weight, WithinAbs(1000, peer.first == "sphetcher" ? 20 : 1e-6));
            }
        }
    }
}

TEST_CASE("GeoSketch's boxes are those of a plain walk up each column") {
    // Few intervals, many intervals, and more digits than one key holds.
    const auto [cols, side] = GENERATE(table<Index, double>({{6, 40}, {2, 1}, {90, 36}}));
    const RowMatrix<float> cells = lattice_cells(700, cols, 10).replicate(3, 1);
    const std::vector<std::uint64_t> expected = test::plain_boxes(cells, side);
    test::at_each_level([&, width = side] {
        std::vector<detail::Axis> axes = detail::gather_axes({cells, {}}, all_rows(2100), cells.cols(), {});
        std::vector<std::vector<float>> starts(axes.size());
        std::ranges::transform(axes, starts.begin(), [&](detail::Axis& axis) { return axis.cut(width); });
        CHECK(detail::occupied_boxes(axes, starts, 2100, {}).of_cell == expected);
    });
}

TEST_CASE("GeoSketch draws evenly from the boxes, and evenly within each") {
    const detail::Boxes boxes{3, {0, 1, 1, 1, 2, 2, 2, 2, 2, 2}};
    constexpr int repeats = 4000;
    std::vector<double> shares(10);
    for (int seed = 0; seed < repeats; ++seed) {
        for (const std::int32_t pick : detail::draw_from_boxes(boxes, 4, seed)) {
            shares[pick] += 1.0 / repeats;
        }
    }
    for (Index cell = 0; cell < 10; ++cell) {
        CHECK_THAT(shares[cell], WithinAbs(cell == 0 ? 1 : cell < 4 ? 0.5 : 0.25, 0.03));
    }
}

TEST_CASE("Sphetcher's cover is that of a plain pass for each threshold") {
    const float limit = GENERATE(0.5F, 30.0F, 300.0F, 1500.0F);
    const RowMatrix<float> cells = lattice_cells(1500, 3, 10);
    detail::Members turns = detail::all_members(1500);
    detail::Random(1, "test").shuffle(std::span(turns));
    const detail::Members expected = test::plain_cover(cells, turns, limit);
    test::at_each_level([&] { CHECK(detail::BallCover(cells, turns, limit, {3}).centres() == expected); });
}

TEST_CASE("Sphetcher measures angles about the input's origin") {
    // Twelve narrow rays of cells, one of them rare. Seen from their mean, the rays overlap.
    RowMatrix<float> cells(1103, 2);
    const RowMatrix<float> noise = test::normal_matrix(1103, 2, 1);
    for (Index row = 0; row < cells.rows(); ++row) {
        const Index ray = row / 100;
        const float angle = 0.1F * static_cast<float>(ray) + 0.001F * noise(row, 0);
        cells(row, 0) = std::exp(noise(row, 1)) * std::cos(angle);
        cells(row, 1) = std::exp(noise(row, 1)) * std::sin(angle);
    }
    const Selection picks = run_peer(sphetcher, cells, 12);
    for (Index ray = 0; ray < 12; ++ray) {
        CHECK(picks.indices[ray] / 100 == ray);
        CHECK(picks.weights[ray] == (ray < 11 ? 100 : 3));
    }
}

TEST_CASE("Sphetcher thins many cells, and its weights still count them all") {
    CHECK(detail::thinned_size(79'000, 100) == 79'000);
    CHECK(detail::thinned_size(216'611, 100) == 80'000);
    CHECK(detail::thinned_size(450'000, 100) == 90'000);
    CHECK(detail::thinned_size(1'000'000, 100) == 100'000);
    CHECK(detail::thinned_size(1'000'000, 200'000) == 200'000);

    const RowMatrix<float> cells = test::typed_cells(8000, 30, 2);
    const Selection picks = detail::thin_and_cover(standardise(cells), {all_rows(8000), 200}, 1500);
    test::check_selection(picks, 200, 8000);
    std::map<Index, double> weights;
    for (Index at = 0; at < 200; ++at) {
        weights[test::type_of(picks.indices[at], 8000)] += picks.weights[at];
    }
    CHECK(weights.size() >= 10);
    CHECK_THAT(weights[0], WithinRel(4000, 0.05));
}
