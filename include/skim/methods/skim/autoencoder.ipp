#include "skim/methods/skim/autoencoder.hpp"

#include <cstdint>

#include "skim/methods/skim/batch_grams.hpp"
#include "skim/methods/skim/linear_model.hpp"
#include "skim/methods/skim/losses.hpp"
#include "skim/methods/skim/training.hpp"

namespace skim {

namespace detail {

[[nodiscard]] inline Trajectory train_autoencoder(const ScaledCells& cells, const AutoencoderOptions& options,
                                                  std::uint64_t seed, const Execution& execution) {
    options.check();
    const BatchPlan plan(cells.rows(), options.batches, seed);
    if (!trains_from_grams(cells.rows(), cells.cols())) {
        return train_from_cells(cells, plan, options, seed, execution);
    }
    const BatchGrams grams = run_pass(batch_grams_pass, {cells, execution}, plan);
    return train_from_grams(grams, cells.cols(), plan, options, seed, execution);
}

}  // namespace detail

SKIM_API Cells autoencoder_feedback(const ScaledCells& cells, const AutoencoderOptions& options, std::uint64_t seed,
                                    const Execution& execution) {
    const Trajectory models = detail::train_autoencoder(cells, options, seed, execution);
    return detail::keep_pass(losses_pass, {cells, execution}, std::ssize(models), models);
}

SKIM_API RowMatrix<float> record_feedback(const ScaledCells& cells, const AutoencoderOptions& options,
                                          std::uint64_t seed, const Execution& execution) {
    return detail::run_pass(losses_pass, {cells, execution},
                            detail::train_autoencoder(cells, options, seed, execution));
}

SKIM_API RowMatrix<float> record_feedback(const Cells& cells, const AutoencoderOptions& options, std::uint64_t seed,
                                          const Execution& execution) {
    options.check();
    return record_feedback(standardise(cells, execution), options, seed, execution);
}

}  // namespace skim
