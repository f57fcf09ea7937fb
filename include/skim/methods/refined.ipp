#include "skim/methods/refined.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "skim/core/random.hpp"
#include "skim/core/selections.hpp"
#include "skim/core/smallest.hpp"
#include "skim/linalg/vectors.hpp"
#include "skim/methods/geometry/picks.hpp"
#include "skim/methods/geometry/traversal.hpp"
#include "skim/methods/members.hpp"
#include "skim/methods/skim/sampler.hpp"
#include "skim/neighbours/faiss_kmeans.hpp"
#include "skim/neighbours/nearest.hpp"

namespace skim {

namespace detail {

/// A small length that is added to every cell's, as if in a further column, so that cells at the very mean have a
/// direction. Standardised cells have a length of about 2 sqrt(columns).
[[nodiscard]] inline float lift_for(Index cols) {
    return 0.3F * std::sqrt(static_cast<float>(cols));
}

/// The cells' directions from the mean of all cells, as unit vectors.
/// Types differ in direction, whereas noise and outliers show mostly in length.
[[nodiscard]] inline RowMatrix<float> directions(const RowMatrix<float>& points) {
    const Index cols = points.cols();
    const float lift = lift_for(cols);
    const std::vector<float> norms = squared_norms({points, {}}, all_rows(points.rows()), {.threads = 1});
    RowMatrix<float> unit(points.rows(), cols + 1);
    for (Index row = 0; row < points.rows(); ++row) {
        const float factor = 1 / std::sqrt(std::fma(lift, lift, norms[row]));
        unit.row(row).head(cols) = points.row(row) * factor;
        unit(row, cols) = lift * factor;
    }
    return unit;
}

/// Fits `count` centres by k-means. Three quarters start farthest-first among the directions, which finds small types;
/// the others start on random cells, which serves large ones.
[[nodiscard]] inline RowMatrix<float> spread_centres(const RowMatrix<float>& points, Index count, int rounds,
                                                     const Task& task) {
    const Random random(task.seed, "refined start");
    const Index first = random.below(-1, points.rows());
    const Traversal farthest = traverse(directions(points), count - count / 4, first, Rule::farthest, task.execution);
    std::vector<Index> starts(farthest.order().begin(), farthest.order().end());
    std::ranges::copy(random.spread(count / 4, points.rows()), std::back_inserter(starts));
    RowMatrix<float> centres = listed_rows(points, starts);
    faiss_kmeans(points, centres, rounds, task.execution);
    return centres;
}

/// Fits `count` centres by k-means, from a size-aware sample of fewer and larger clusters.
[[nodiscard]] inline RowMatrix<float> size_aware_centres(const RowMatrix<float>& points, Index count, int rounds,
                                                         const Task& task) {
    constexpr Index least_clusters = 48;  // Enough for one in each type.
    const Index clusters = std::min(count, std::max(least_clusters, count / 3));
    RowMatrix<float> centres = spread_centres(points, clusters, rounds, task);
    if (clusters < count) {
        const std::vector<Index> rows = all_rows(points.rows());
        const std::vector<std::int32_t> cluster = nearest_centres({points, {}}, rows, centres, task.execution);
        centres = listed_rows(points, sample_by_size(rows, cluster, count, task.seed, task.execution).indices);
    }
    faiss_kmeans(points, centres, rounds, task.execution);
    return centres;
}

/// Moves the centres that hold a single cell into the largest clusters, which they split. In many columns a mean is
/// nearer to most cells than any cell is, so k-means leaves such centres stuck. The hundredth of all centres that lie
/// farthest from the others may stay. Returns whether any moved.
inline bool move_lone_centres(const RowMatrix<float>& points, std::span<const std::int32_t> centre_of,
                              RowMatrix<float>& centres, const Execution& execution) {
    std::vector<Index> sizes = count_members(centre_of, centres.rows());
    std::vector<std::pair<float, Index>> lone;  // By the distance to the next centre.
    PlainSearch search(centres);
    for (Index centre = 0; centre < centres.rows(); ++centre) {
        if (sizes[centre] <= 1) {
            search.skip_self(centre);
            search.find({&centres(centre, 0), centres.cols()}, 1);
            lone.emplace_back(search.neighbour(0).cost, centre);
        }
    }
    std::ranges::sort(lone);
    lone.resize(std::max<Index>(0, std::ssize(lone) - centres.rows() / 100));
    if (lone.empty()) {
        return false;
    }
    execution.report("clustering", 0, 1);
    const std::vector<std::vector<Index>> members = rows_by_label(all_rows(points.rows()), centre_of, centres.rows());
    for (const auto& [distance, centre] : lone) {
        const Index largest = std::ranges::max_element(sizes) - sizes.begin();
        const Index member = members[largest][Random(0, "split").below(centre, std::ssize(members[largest]))];
        const Eigen::RowVectorXf step = (points.row(member) - centres.row(largest)) / 128;
        centres.row(centre) = centres.row(largest) + step;
        centres.row(largest) -= step;
        sizes[largest] /= 2;
    }
    return true;
}

/// At most `limit` of the task's cells, scaled, and evenly spread over its rows.
[[nodiscard]] inline RowMatrix<float> sample_of(const ScaledCells& cells, const Task& task, Index limit) {
    if (std::ssize(task.rows) <= limit) {
        return gather_rows(cells, task.rows, task.execution);
    }
    const std::vector<Index> drawn = Random(task.seed, "refined sample").spread(limit, std::ssize(task.rows));
    return gather_rows(cells, rows_at(task.rows, drawn), task.execution);
}

/// Picks the member nearest each centre, weighted by the number of members. A centre that has none, as happens among
/// duplicates, passes its pick to the cell that is farthest from its own centre.
[[nodiscard]] inline Selection representatives(const Task& task, std::span<const std::int32_t> centre_of,
                                               std::span<const float> distance) {
    const std::span<const Index> rows = task.rows;
    std::vector<Index> best(task.budget, -1);
    std::vector<double> members(task.budget);
    for (Index at = 0; at < std::ssize(rows); ++at) {
        Index& nearest = best[centre_of[at]];
        nearest = nearest < 0 || distance[at] < distance[nearest] ? at : nearest;
        ++members[centre_of[at]];
    }
    for (Index at = 0; at < std::ssize(rows) && !task.owners.empty(); ++at) {
        task.owners[rows[at]] = static_cast<std::int32_t>(rows[best[centre_of[at]]]);
    }
    Selection picks;
    const auto remoteness = [&](Index at) { return best[centre_of[at]] == at ? 1 : -distance[at]; };
    for (const Index at : smallest(std::ssize(rows), std::ranges::count(best, -1), remoteness)) {
        --members[centre_of[at]];
        picks.indices.push_back(rows[at]);
        picks.weights.push_back(1);
    }
    for (Index centre = 0; centre < task.budget; ++centre) {
        if (best[centre] >= 0) {
            picks.indices.push_back(rows[best[centre]]);
            picks.weights.push_back(members[centre]);
        }
    }
    return picks;
}

/// Refines all of a task's cells together, at a cost of cells x picks.
[[nodiscard]] inline Selection refine_together(const ScaledCells& cells, const Task& task, int rounds) {
    // More cells than this would change few picks, and are only counted.
    const Index limit = std::max(Index{1} << 17, 256 * task.budget);
    // Where the groups are smaller than this on average, single cells are a fair share of them.
    constexpr Index least_mean_size = 16;
    constexpr std::string_view stage = "choosing representatives";
    const RowMatrix<float> points = sample_of(cells, task, limit);
    const ScaledCells sample{points, {}};
    const std::vector<Index> all = all_rows(points.rows());

    RowMatrix<float> centres = size_aware_centres(points, task.budget, rounds, task);
    NearestPoints nearest = nearest_points(sample, all, centres, task.execution, stage);
    for (int trial = 0; trial < 2 && points.rows() >= least_mean_size * task.budget &&
                        move_lone_centres(points, nearest.points, centres, task.execution);
         ++trial) {
        faiss_kmeans(points, centres, 2, task.execution);
        nearest = nearest_points(sample, all, centres, task.execution, stage);
    }
    const bool whole = std::ssize(task.rows) <= limit;
    if (!whole) {
        nearest = nearest_points(cells, task.rows, centres, task.execution, stage);
    }

    // Relative to the cell's length. Plain distance would favour faint cells, which lie near the mean of all.
    const std::vector<float> norms = squared_norms(whole ? sample : cells, whole ? all : task.rows, task.execution);
    const float lift = lift_for(cells.cols());
    for (std::size_t at = 0; at < norms.size(); ++at) {
        nearest.squared_distances[at] /= std::fma(lift, lift, norms[at]);
    }
    return representatives(task, nearest.points, nearest.squared_distances);
}

/// Splits a task's cells into two or more non-empty groups of similar cells.
[[nodiscard]] inline std::vector<std::vector<Index>> coarse_groups(const ScaledCells& cells, const Task& task,
                                                                   const RefinedOptions& options) {
    constexpr Index max_groups = 128;
    constexpr Index sample_per_group = 64;
    const Index count = std::min(max_groups, ceil_div(2 * task.budget, options.group_picks));
    const RowMatrix<float> centres =
        spread_centres(sample_of(cells, task, count * sample_per_group), count, options.rounds, task);
    std::vector<std::vector<Index>> groups =
        rows_by_label(task.rows, nearest_centres(cells, task.rows, centres, task.execution), count);
    std::erase_if(groups, [](const std::vector<Index>& group) { return group.empty(); });

    // Near-duplicates cannot be told apart by distance. Halving them keeps the depth logarithmic.
    std::vector<Index>& largest = *std::ranges::max_element(groups, {}, &std::vector<Index>::size);
    if (10 * largest.size() > 9 * task.rows.size()) {
        std::vector<Index> half(largest.begin() + std::ssize(largest) / 2, largest.end());
        largest.resize(largest.size() / 2);
        groups.push_back(std::move(half));
    }
    return groups;
}

/// Refines a task, in coarse groups if it has more than `together` picks. The picks come in no order.
[[nodiscard]] inline Selection refine(const ScaledCells& cells, const Task& task, const RefinedOptions& options,
                                      Index together) {
    if (task.budget == std::ssize(task.rows)) {
        return {{task.rows.begin(), task.rows.end()}, std::vector<double>(task.budget, 1.0)};
    }
    if (task.budget <= together) {
        return refine_together(cells, task, options.rounds);
    }
    const std::vector<std::vector<Index>> groups = coarse_groups(cells, task, options);
    const std::vector<Index> sizes = sizes_of(groups);
    const std::vector<Index> quotas = size_aware_quotas(sizes, task.budget);
    const Random seeds(task.seed, "coarse group");
    std::vector<Selection> parts(groups.size());
    parallel_jobs(sizes, task.execution, "refining", [&](Index at, const Execution& inner) {
        parts[at] =
            refine(cells, {groups[at], quotas[at], seeds.bits(at), inner, task.owners}, options, options.group_picks);
    });
    return merge_selections(parts);
}

}  // namespace detail

SKIM_API Selection refined(const ScaledCells& cells, const Task& task, RefinedOptions options) {
    options.check();
    detail::check_task(cells, task);
    // A job that takes a blink anyway is not split.
    const Index together = std::max(options.group_picks, (Index{1} << 23) / std::ssize(task.rows));
    if (task.budget > together) {
        options.rounds = (options.rounds + 1) / 2;
    }
    ScaledCells evened = cells;
    evened.scaling.evens_lengths = true;
    Selection picks = detail::in_row_order(detail::refine(evened, task, options, together));
    for (const Index row : std::span(picks.indices).first(task.owners.empty() ? 0 : task.budget)) {
        task.owners[row] = static_cast<std::int32_t>(row);
    }
    return picks;
}

}  // namespace skim
