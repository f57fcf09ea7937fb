#include "skim/summary/graph.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "skim/core/random.hpp"
#include "skim/core/selections.hpp"
#include "skim/methods/geometry/near_points.hpp"
#include "skim/methods/members.hpp"
#include "skim/scaling/standardise.hpp"

namespace skim {

namespace detail {

using Edges = std::vector<std::vector<std::pair<std::int32_t, float>>>;

/// Some members of each pick, whose neighbours stand for those of all.
struct MemberSample {
    std::vector<Index> sizes;                 ///< All members of each pick.
    std::vector<std::int32_t> pick_of;        ///< For each of `points`.
    std::vector<std::vector<Index>> of_pick;  ///< Rows of `points`.
    RowMatrix<float> points;
    Scaling scaling;

    MemberSample(const Cells& cells, std::span<const std::int32_t> members, Index count, std::uint64_t seed,
                 const Execution& execution)
        : sizes(count_members(members, count)) {
        const Index most = std::clamp<Index>(20'000 / count, 4, 30);
        const Random random(seed, "graph sample");
        std::vector<Index> unseen = sizes;
        std::vector<Index> wanted(count, most);
        std::vector<Index> rows;
        for (Index row = 0; row < cells.rows(); ++row) {
            if (const std::int32_t pick = members[row]; pick >= 0 && random.below(row, unseen[pick]--) < wanted[pick]) {
                --wanted[pick];
                rows.push_back(row);
                pick_of.push_back(pick);
            }
        }
        check_range("the number of cells that have a pick", std::ssize(rows), 1, simd::max_centres);
        of_pick = rows_by_label(all_rows(std::ssize(rows)), pick_of, count);
        const RowMatrix<double> values = copy_rows(cells, rows, execution);
        const ScaledCells scaled = standardise(values, execution.silent());
        points = gather_rows(scaled, all_rows(values.rows()), execution.silent());
        scaling = scaled.scaling;
    }
};

/// Counts in an array of zeros, and lists the places that it touched.
struct Tally {
    std::vector<Index> counts;
    std::vector<std::int32_t> touched;

    explicit Tally(Index size) : counts(size) {}

    void add(std::int32_t place, Index amount) {
        if (counts[place] == 0) {
            touched.push_back(place);
        }
        counts[place] += amount;
    }
};

/// Of the ascending `slots` that name one neighbour, those that share it with the slot `own`: all, unless there are as
/// many as only duplicates make. They are then cut into runs, in other places for each `neighbour`, or the graph would
/// be dense.
[[nodiscard]] inline std::span<const Index> sharers(std::span<const Index> slots, Index own, Index neighbour) {
    constexpr Index most = 1024;
    constexpr Index run = 64;
    if (std::ssize(slots) <= most) {
        return slots;
    }
    const Index at = std::lower_bound(slots.begin(), slots.end(), own) - slots.begin();
    const Index first = at - (at + Random(0, "runs").below(neighbour, run)) % run;
    return {slots.begin() + std::max<Index>(first, 0), slots.begin() + std::min(first + run, std::ssize(slots))};
}

/// For each two picks, the sum of the Jaccard indices of the neighbours of their sampled members.
[[nodiscard]] inline Edges shared_neighbours(const MemberSample& sample, const Execution& execution) {
    constexpr Index unit = Index{1} << 20;  // Whole numbers add up alike from either end of an edge.
    const Index points = sample.points.rows();
    const Index k = std::min<Index>(SketchGraphs::neighbours, points);
    const std::vector<std::int32_t> nearest = NearPoints(sample.points, execution).find(sample.points, k, execution);
    const std::vector<std::vector<Index>> chosen_at = rows_by_label(all_rows(points * k), nearest, points);

    Edges edges(sample.sizes.size());
    PerThread<Tally> by_point(execution);
    PerThread<Tally> by_pick(execution);
    parallel_for(std::ssize(edges), 1, execution, "contracting the graph", [&](const Chunk& one) {
        Tally& shared = by_point.of(one, points);
        Tally& sums = by_pick.of(one, std::ssize(edges));
        for (const Index point : sample.of_pick[one.first]) {
            for (Index own = point * k; own < (point + 1) * k; ++own) {
                for (const Index slot : sharers(chosen_at[nearest[own]], own, nearest[own])) {
                    shared.add(static_cast<std::int32_t>(slot) / static_cast<std::int32_t>(k), 1);
                }
            }
            for (const std::int32_t other : shared.touched) {
                // As in Seurat, one shared neighbour makes no edge.
                if (const Index count = std::exchange(shared.counts[other], 0);
                    count > 1 && sample.pick_of[other] != one.first) {
                    sums.add(sample.pick_of[other], count * unit / (2 * k - count));
                }
            }
            shared.touched.clear();
        }
        std::ranges::sort(sums.touched);
        for (const std::int32_t pick : sums.touched) {
            edges[one.first].emplace_back(pick, static_cast<float>(std::exchange(sums.counts[pick], 0)) / unit);
        }
        sums.touched.clear();
    });
    return edges;
}

/// Squares each sum, which parts the clusters as finely as the graph of all cells does, and raises it for the members
/// that were not sampled.
inline void weigh_for_clustering(Edges& edges, const MemberSample& sample) {
    const auto factor = [&](Index pick) {
        return std::sqrt(static_cast<float>(sample.sizes[pick]) / static_cast<float>(sample.of_pick[pick].size()));
    };
    for (Index pick = 0; pick < std::ssize(edges); ++pick) {
        for (auto& [other, weight] : edges[pick]) {
            weight = weight * weight * (factor(pick) * factor(other));
        }
    }
}

/// Each pick's strongest edges, as shares of the very strongest.
[[nodiscard]] inline Edges strongest_edges(Edges edges) {
    for (auto& row : edges) {
        std::ranges::sort(row, {}, [](const auto& edge) { return std::pair(-edge.second, edge.first); });
        row.resize(std::min(std::ssize(row), SketchGraphs::neighbours - 1));
        for (Index at = std::ssize(row) - 1; at >= 0; --at) {
            row[at].second /= row[0].second;
        }
        std::ranges::sort(row);
    }
    return edges;
}

/// Makes edges symmetric as UMAP does, by the chance that either direction holds.
[[nodiscard]] inline Edges fuzzy_union(const Edges& edges) {
    Edges both = edges;
    for (std::int32_t pick = 0; pick < std::ssize(edges); ++pick) {
        for (const auto& [other, weight] : edges[pick]) {
            both[other].emplace_back(pick, weight);
        }
    }
    for (auto& row : both) {
        std::ranges::sort(row);
        std::size_t kept = 0;
        for (const auto& [other, weight] : row) {
            if (kept > 0 && row[kept - 1].first == other) {
                row[kept - 1].second = std::fma(row[kept - 1].second, 1 - weight, weight);
            } else {
                row[kept++] = {other, weight};
            }
        }
        row.resize(kept);
    }
    return both;
}

/// Replaces the weights by distances in the input's units. None is 0, which a sparse matrix may drop.
[[nodiscard]] inline Edges edge_lengths(Edges edges, const MemberSample& sample) {
    RowMatrix<double> means = RowMatrix<double>::Zero(std::ssize(edges), sample.points.cols());
    for (Index point = 0; point < sample.points.rows(); ++point) {
        const std::int32_t pick = sample.pick_of[point];
        means.row(pick) += sample.points.row(point).cast<double>() / static_cast<double>(sample.of_pick[pick].size());
    }
    const double unit = sample.scaling.input_distance(1);
    for (Index pick = 0; pick < std::ssize(edges); ++pick) {
        for (auto& [other, weight] : edges[pick]) {
            weight = std::max(static_cast<float>(unit * (means.row(pick) - means.row(other)).norm()),
                              std::numeric_limits<float>::min());
        }
    }
    return edges;
}

[[nodiscard]] inline SparseMatrix<float> matrix_of(const Edges& edges) {
    SparseMatrix<float> matrix{std::ssize(edges)};
    for (const auto& row : edges) {
        for (const auto& [other, weight] : row) {
            matrix.columns.push_back(other);
            matrix.values.push_back(weight);
        }
        matrix.offsets.push_back(std::ssize(matrix.columns));
    }
    return matrix;
}

}  // namespace detail

SKIM_API SketchGraphs sketch_graphs(const Cells& cells, std::span<const std::int32_t> members, Index count,
                                    std::uint64_t seed, const Execution& execution) {
    detail::check_shape(cells);
    detail::check_range("the number of members", std::ssize(members), cells.rows(), cells.rows());
    detail::check_range("the sketch size", count, 1, cells.rows());
    const detail::MemberSample sample(cells, members, count, seed, execution);
    detail::Edges edges = detail::shared_neighbours(sample, execution);
    const detail::Edges strongest = detail::strongest_edges(edges);
    detail::weigh_for_clustering(edges, sample);
    return {detail::matrix_of(edges), detail::matrix_of(detail::fuzzy_union(strongest)),
            detail::matrix_of(detail::edge_lengths(strongest, sample))};
}

}  // namespace skim
