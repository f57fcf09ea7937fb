#pragma once

// The 1-Wasserstein distance from all cells to a sketch.
//
// It is the mean distance to the nearest pick, which is exact, plus the detour that the picks' weights force. On large
// data only the detour comes from a sample. That is drawn pick by pick and keeps the mass nearest to each, so sampling
// adds no imbalance of its own: weights that need no detour get none.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <span>
#include <string_view>
#include <vector>

#include "skim/core/quota_draw.hpp"
#include "skim/core/selections.hpp"
#include "skim/evaluate/coverage.hpp"
#include "skim/evaluate/transport.hpp"

namespace skim::detail {

/// About `count` of the cells that are not picks, each weighing what it stands for among those of its nearest pick.
[[nodiscard]] inline Selection sample_by_pick(const Coverage& covered, std::span<const Index> picks, Index count,
                                              std::uint64_t seed, const Execution& execution) {
    std::vector<Index> others;
    std::ranges::set_difference(all_rows(std::ssize(covered.nearest)), picks, std::back_inserter(others));
    std::vector<std::int32_t> nearest(others.size());
    std::ranges::transform(others, nearest.begin(), [&](Index row) { return covered.nearest[row]; });
    const QuotaDraw lottery(nearest, std::ssize(picks), execution);
    std::vector<Index> quotas(picks.size());
    std::ranges::transform(lottery.sizes(), quotas.begin(), [&](Index size) {
        return size == 0 ? 0 : std::clamp<Index>((2 * size * count / std::ssize(others) + 1) / 2, 1, size);
    });
    return lottery.draw(others, quotas, {seed, "transport sample"});
}

/// Whether each pick weighs just what the cells nearest to it do.
[[nodiscard]] inline bool needs_no_detour(const Coverage& covered, std::vector<double> weights) {
    for (const std::int32_t pick : covered.nearest) {
        weights[pick] -= 1;
    }
    return std::ranges::all_of(weights, [](double surplus) { return std::abs(surplus) < 1e-6; });
}

[[nodiscard]] inline Cloud cloud_of(const ScaledCells& cells, const Selection& part, const Execution& execution) {
    const Eigen::Map<const Eigen::VectorXd> mass(part.weights.data(), std::ssize(part.weights));
    return {gather_rows(cells, part.indices, execution.silent()), mass / mass.sum(), execution};
}

/// The distance in the scaled space. The sketch's weights must sum to the number of cells.
[[nodiscard]] inline double wasserstein(const ScaledCells& cells, const Selection& sketch, const Coverage& covered,
                                        Index sample_size, std::uint64_t seed, const Execution& execution,
                                        std::string_view stage) {
    // A pick is also a cell, and some optimal plan leaves that mass in place. Only the difference has to move.
    Selection heavy;
    Selection light;
    for (std::size_t at = 0; at < sketch.indices.size(); ++at) {
        if (const double surplus = sketch.weights[at] - 1; std::abs(surplus) > 1e-9) {
            Selection& side = surplus > 0 ? heavy : light;
            side.indices.push_back(sketch.indices[at]);
            side.weights.push_back(std::abs(surplus));
        }
    }
    const Selection moved =
        merge_selections(std::vector{sample_by_pick(covered, sketch.indices, sample_size, seed, execution), light});
    if (heavy.indices.empty() || moved.indices.empty() || needs_no_detour(covered, sketch.weights)) {
        return covered.mean();
    }
    double mass = 0;
    double direct = 0;
    for (std::size_t at = 0; at < moved.indices.size(); ++at) {
        mass += moved.weights[at];
        direct += moved.weights[at] * covered.distances[moved.indices[at]];
    }
    Cloud sources = cloud_of(cells, moved, execution);
    Cloud sinks = cloud_of(cells, heavy, execution);
    if (sinks.size() > sources.size()) {
        std::swap(sources, sinks);
    }
    const double detour = mass * transport_cost(sources, sinks, seed, execution, stage) - direct;
    return covered.mean() + std::max(detour, 0.0) / static_cast<double>(cells.rows());
}

}  // namespace skim::detail
