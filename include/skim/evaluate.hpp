#pragma once

// How good a sketch is: whether it is large enough, its distances from all cells, and the types that it kept.

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "skim/core/api.hpp"
#include "skim/core/cells.hpp"
#include "skim/core/execution.hpp"
#include "skim/core/option_table.hpp"
#include "skim/evaluate/composition.hpp"
#include "skim/evaluate/verdict.hpp"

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
    /// Ascending rows that took no part in the sketch, and take none here.
    std::vector<Index> dropped = {};

    [[nodiscard]] OptionTable table() {
        return {{"robust_q", &q, {0, 1}, "Share of cells that the robust Hausdorff distance ignores"},
                {"transport_cells",
                 &transport_cells,
                 {0, std::numeric_limits<std::int32_t>::max()},
                 "Cells that the Wasserstein distance moves; 0 is 6 a pick, at least 30000"}};
    }

    /// @throws std::invalid_argument naming an option that is out of range whatever the cells are.
    void check() const { check_ranges(*this); }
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
    Verdict verdict;               ///< It depends on the cells and the picks alone, not on weights, labels or the seed.

    std::vector<Index> dropped;  ///< They are not among `cells`, but rows are numbered as in the input.

    /// `skim::composition()` of both sketches, given a label for each of the input's cells.
    [[nodiscard]] SKIM_API std::vector<TypeCount> count_types(std::span<const std::int32_t> labels) const;

    /// The same evaluation as that of an input without the dropped cells.
    [[nodiscard]] SKIM_API Evaluation of_kept() const;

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

/// Measures how well a sketch stands for the cells, beside a uniform sketch of the same size.
/// Takes time in proportion to cells x picks x columns at most, and less where the cells form distinct groups.
///
/// @param sketch Ascending rows. Its weights need only be in proportion, and may be empty.
/// @throws std::invalid_argument if the matrix is empty or not finite, or the sketch or an option does not fit it.
/// @throws Cancelled if the progress callback returns false.
[[nodiscard]] SKIM_API Evaluation evaluate(const Cells& cells, const Selection& sketch,
                                           const EvaluateOptions& options = {});

}  // namespace skim

#if !defined(SKIM_COMPILED)
#include "skim/evaluate/evaluate.ipp"
#endif
