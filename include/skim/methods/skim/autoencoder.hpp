#pragma once

// Stage 1 of SKIM: train a linear autoencoder and record how each cell's loss falls.

#include <cstdint>

#include "skim/core/api.hpp"
#include "skim/methods/skim/autoencoder_options.hpp"
#include "skim/scaling/standardise.hpp"

namespace skim {

/// `record_feedback()` of cells that are standardised already. The result owns its values, which stay on the machines
/// that hold the cells.
[[nodiscard]] SKIM_API Cells autoencoder_feedback(const ScaledCells& cells, const AutoencoderOptions& options = {},
                                                  std::uint64_t seed = 0, const Execution& execution = {});

/// As below, for cells that are standardised already.
[[nodiscard]] SKIM_API RowMatrix<float> record_feedback(const ScaledCells& cells,
                                                        const AutoencoderOptions& options = {}, std::uint64_t seed = 0,
                                                        const Execution& execution = {});

/// Trains a linear autoencoder on the standardised cells and returns their *feedback*: one row a cell, holding its
/// mean squared error at the end of every `stride`-th epoch.
///
/// @throws std::invalid_argument if the matrix is empty or not finite, or an option is out of range.
[[nodiscard]] SKIM_API RowMatrix<float> record_feedback(const Cells& cells, const AutoencoderOptions& options = {},
                                                        std::uint64_t seed = 0, const Execution& execution = {});

}  // namespace skim

#if !defined(SKIM_COMPILED)
#include "skim/methods/skim/autoencoder.ipp"
#endif
