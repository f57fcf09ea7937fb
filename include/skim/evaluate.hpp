#pragma once

// How good a sketch is: its distances from all cells, and the types that it kept.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "skim/evaluate/composition.hpp"
#include "skim/evaluate/coverage.hpp"
#include "skim/evaluate/wasserstein.hpp"
#include "skim/methods/uniform.hpp"
#include "skim/scaling/standardise.hpp"

namespace skim {

/// Options for `evaluate()`.
struct EvaluateOptions {
    /// A number for each cell's type, negative where it is missing, or empty for no types.
    std::vector<std::int32_t> labels = {};
    /// Draws the uniform sketch, as `sketch()` would, and the Wasserstein distance's sample.
    std::uint64_t seed = 0;
    /// Threads to use, or 0 for OpenMP's default. The result is the same for any value.
    int threads = 0;
    /// Hears of progress, and can cancel the work.
    ProgressCallback progress = {};
    /// The share of cells, the farthest, that the robust Hausdorff distance sets aside. The default is GeoSketch's.
    double q = 1e-4;
    /// About how many cells the Wasserstein distance transports, or 0 for 6 a pick and at least 30,000.
    /// More take longer, and shrink its slight upward bias.
    Index transport_cells = 0;

    /// @throws std::invalid_argument naming an option that is out of range whatever the cells are.
    void check() const {
        detail::check_range("q", q, 0, 1);
        detail::check_range("the number of cells to transport", transport_cells, 0,
                            std::numeric_limits<std::int32_t>::max());
    }
};

/// How far all cells lie from a sketch: Euclidean distances in the input's units. Smaller is better.
struct Distances {
    double hausdorff = 0;         ///< The largest distance from a cell to its nearest pick.
    double robust_hausdorff = 0;  ///< The same without the farthest `floor(q * cells)` cells.
    double mean = 0;              ///< The mean distance from a cell to its nearest pick.
    /// The 1-Wasserstein distance from all cells to the picks with their weights, if they have any.
    std::optional<double> wasserstein_weighted = {};
    /// The same with equal weights. A sketch that enriches rare types has a large one on purpose.
    double wasserstein_unweighted = 0;
};

/// A sketch beside a uniform one of the same size.
struct Evaluation {
    Index cells = 0;
    Index columns = 0;
    double q = 0;
    Index transport_cells = 0;  ///< About how many cells were transported: `cells` if no sample was needed.
    Selection picks;            ///< The sketch, with its weights, if any, scaled to sum to `cells`.
    Selection uniform_picks;
    Distances sketch;
    Distances uniform;
    std::vector<TypeCount> types;  ///< Empty without labels.

    /// How the Wasserstein distances were computed, in a sentence.
    [[nodiscard]] std::string estimator() const {
        const std::string solver = "optimal transport with Euclidean cost (1-Wasserstein), solved to about 0.1%";
        return transport_cells == cells
                   ? solver + " on all cells"
                   : detail::message(
                         solver, ": the mean distance of all cells to their nearest picks, plus the further",
                         " cost on a sample of about ", transport_cells, " cells stratified by nearest pick");
    }
};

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

/// Fills in the distances of the sketch and of the uniform sketch.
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

/// Measures how well a sketch stands for the cells, beside a uniform sketch of the same size.
/// Takes time in proportion to cells x picks x columns at most, and less where the cells form distinct groups.
///
/// @param sketch Ascending rows. Its weights need only be in proportion, and may be empty.
/// @throws std::invalid_argument if the matrix is empty or not finite, or the sketch or an option does not fit it.
/// @throws Cancelled if the progress callback returns false.
[[nodiscard]] inline Evaluation evaluate(const Cells& cells, const Selection& sketch,
                                         const EvaluateOptions& options = {}) {
    options.check();
    detail::check_shape(cells);
    if (!options.labels.empty() && std::ssize(options.labels) != cells.rows()) {
        throw std::invalid_argument(
            detail::message("there are ", options.labels.size(), " labels for ", cells.rows(), " cells"));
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
    }
    return result;
}

}  // namespace skim
