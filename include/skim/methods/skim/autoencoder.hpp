#pragma once

// Stage 1 of SKIM: train a linear autoencoder and record how each cell's loss falls.

#include <cstdint>

#include "skim/methods/skim/batch_grams.hpp"
#include "skim/methods/skim/linear_model.hpp"
#include "skim/methods/skim/losses.hpp"
#include "skim/methods/skim/training.hpp"
#include "skim/scaling/standardise.hpp"

namespace skim {

/// As below, for cells that are standardised already.
[[nodiscard]] inline RowMatrix<float> record_feedback(const ScaledCells& cells, const AutoencoderOptions& options = {},
                                                      std::uint64_t seed = 0, const Execution& execution = {}) {
    options.check();
    const BatchPlan plan(cells.rows(), options.batches, seed);
    const Trajectory models =
        trains_from_grams(cells.rows(), cells.cols())
            ? train_from_grams(batch_grams(cells, 0, plan, execution), cells.cols(), plan, options, seed, execution)
            : train_from_cells(cells, plan, options, seed, execution);
    return losses(cells, models, execution);
}

/// Trains a linear autoencoder on the standardised cells and returns their *feedback*: one row a cell, holding its
/// mean squared error at the end of every `stride`-th epoch.
///
/// @throws std::invalid_argument if the matrix is empty or not finite, or an option is out of range.
[[nodiscard]] inline RowMatrix<float> record_feedback(const Cells& cells, const AutoencoderOptions& options = {},
                                                      std::uint64_t seed = 0, const Execution& execution = {}) {
    options.check();
    return record_feedback(standardise(cells, execution), options, seed, execution);
}

}  // namespace skim
