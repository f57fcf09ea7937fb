#include "skim/evaluate.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "skim/core/kept_rows.hpp"
#include "skim/evaluate/coverage.hpp"
#include "skim/evaluate/missed_groups.hpp"
#include "skim/evaluate/wasserstein.hpp"
#include "skim/methods/uniform.hpp"
#include "skim/scaling/standardise.hpp"

namespace skim {

namespace detail {

/// The sketch with weights that sum to `cells`.
[[nodiscard]] inline Selection checked_sketch(Selection sketch, Index cells) {
    check_range("the sketch size", std::ssize(sketch.indices), 1, cells);
    check_rows(sketch.indices, cells);
    if (sketch.weights.empty()) {
        return sketch;
    }
    if (sketch.weights.size() != sketch.indices.size()) {
        throw std::invalid_argument(
            message("there are ", sketch.weights.size(), " weights for ", sketch.indices.size(), " picks"));
    }
    const double heaviest = std::ranges::max(sketch.weights);
    for (double& weight : sketch.weights) {
        if (!(weight > 0 && std::isfinite(weight))) {
            throw std::invalid_argument(message("a weight must be positive and finite, but is ", weight));
        }
        weight /= heaviest;  // So that the sum cannot overflow.
    }
    rescale_weights(sketch, cells);
    return sketch;
}

/// The same rows with equal weights that sum to `cells`.
[[nodiscard]] inline Selection equally_weighted(const Selection& sketch, Index cells) {
    Selection equal{sketch.indices, std::vector(sketch.indices.size(), 1.0)};
    rescale_weights(equal, cells);
    return equal;
}

/// Fills in the verdict, and the distances of the sketch and of the uniform sketch.
inline void measure(const ScaledCells& cells, const EvaluateOptions& options, Evaluation& result) {
    const Execution execution{options.threads, options.progress};
    const auto in_units = [&](double distance) { return cells.scaling.input_distance(distance); };
    const auto cover = [&](const Selection& picks, Distances& found, std::string_view stage) {
        Coverage covered = coverage(cells, picks.indices, execution, stage);
        found = {in_units(covered.hausdorff()), in_units(covered.hausdorff(result.q)), in_units(covered.mean())};
        return covered;
    };
    const Coverage by_sketch = cover(result.picks, result.sketch, "distances to the sketch");
    const Coverage by_uniform = cover(result.uniform_picks, result.uniform, "distances to a uniform sketch");
    result.verdict = verdict_on(cells, result.picks.indices, by_sketch, execution);

    // Where the sketch's weights are equal, or it has none, the last transport would repeat the first.
    const std::vector<double>& weights = result.picks.weights;
    const bool weighted = std::ranges::adjacent_find(weights, std::not_equal_to<>()) != weights.end();
    const Selection targets[] = {equally_weighted(result.picks, cells.rows()),
                                 equally_weighted(result.uniform_picks, cells.rows()), result.picks};
    std::vector<double> costs(weighted ? 3 : 2);
    constexpr std::string_view stage = "transporting the cells";
    parallel_jobs(std::vector(costs.size(), result.transport_cells), execution, stage,
                  [&](Index at, const Execution& inner) {
                      costs[at] = in_units(wasserstein(cells, targets[at], at == 1 ? by_uniform : by_sketch,
                                                       result.transport_cells, options.seed, inner, stage));
                  });
    result.sketch.wasserstein_unweighted = costs[0];
    result.uniform.wasserstein_weighted = result.uniform.wasserstein_unweighted = costs[1];
    if (!weights.empty()) {
        result.sketch.wasserstein_weighted = costs[weighted ? 2 : 0];
    }
}

}  // namespace detail

SKIM_API Evaluation Evaluation::of_kept() const {
    const KeptRows kept(cells + std::ssize(dropped), dropped);
    Evaluation narrow = *this;
    narrow.dropped.clear();
    narrow.picks.indices = kept.places(picks.indices, "picked");
    narrow.uniform_picks.indices = kept.places(uniform_picks.indices, "picked");
    for (MissedGroup& group : narrow.verdict.poorly_covered) {
        group.rows = kept.places(group.rows, "");
        group.typical = kept.places({&group.typical, 1}, "typical")[0];
    }
    return narrow;
}

SKIM_API std::vector<TypeCount> Evaluation::count_types(std::span<const std::int32_t> labels) const {
    if (dropped.empty()) {
        return composition(labels, picks, uniform_picks);
    }
    return of_kept().count_types(KeptRows(cells + std::ssize(dropped), dropped).of(labels));
}

SKIM_API Evaluation evaluate(const Cells& cells, const Selection& sketch, const EvaluateOptions& options) {
    options.check();
    detail::check_shape(cells);
    if (!options.labels.empty() && std::ssize(options.labels) != cells.rows()) {
        throw std::invalid_argument(
            detail::message("there are ", options.labels.size(), " labels for ", cells.rows(), " cells"));
    }
    if (!options.dropped.empty()) {
        const KeptRows kept(cells.rows(), options.dropped);
        EvaluateOptions narrow = options;
        narrow.labels = kept.of(std::span(options.labels));
        narrow.dropped.clear();
        Evaluation result = evaluate(kept.of(cells), {kept.places(sketch.indices, "picked"), sketch.weights}, narrow);
        kept.restore(result.picks.indices);
        kept.restore(result.uniform_picks.indices);
        for (MissedGroup& group : result.verdict.poorly_covered) {
            kept.restore(group.rows);
            kept.restore({&group.typical, 1});
        }
        result.dropped = options.dropped;
        return result;
    }
    Evaluation result;
    result.cells = cells.rows();
    result.columns = cells.cols();
    result.q = options.q;
    result.picks = detail::checked_sketch(sketch, cells.rows());
    const Index size = std::ssize(sketch.indices);
    const Index sample = options.transport_cells > 0 ? options.transport_cells : std::max<Index>(30'000, 6 * size);
    result.transport_cells = sample < cells.rows() - size ? sample : cells.rows();
    result.uniform_picks = uniform({all_rows(cells.rows()), size, options.seed, {options.threads}});

    detail::measure(standardise(cells, {options.threads, options.progress}), options, result);
    if (!options.labels.empty()) {
        result.types = composition(options.labels, result.picks, result.uniform_picks);
        for (MissedGroup& group : result.verdict.poorly_covered) {
            group.label = commonest_label(group.rows, options.labels);
        }
    }
    return result;
}

}  // namespace skim
