#pragma once

#include "skim/core/option_table.hpp"

namespace skim {

/// Options for `record_feedback()`. The defaults are the paper's, where it gives one.
struct AutoencoderOptions {
    /// Units in the bottleneck. The method also works when this exceeds the number of columns.
    int latent = 32;
    /// Passes over the cells. The method reads the early course of training, not a converged model.
    int epochs = 15;
    /// Losses are recorded after every `stride`-th epoch.
    int stride = 1;
    /// Mini-batches in an epoch, however many cells there are, so that training goes equally far on any input.
    int batches = 32;
    double learning_rate = 1e-3;  ///< Adam's step size.
    double beta1 = 0.9;           ///< Adam's decay of the mean gradient.
    double beta2 = 0.999;         ///< Adam's decay of the mean squared gradient.
    double epsilon = 1e-8;        ///< Adam's guard against division by zero.

    [[nodiscard]] OptionTable table() {
        return {{"latent", &latent, {1, 1024}, "Units in the autoencoder's bottleneck"},
                {"epochs", &epochs, {1, 10'000}, "Passes of training"},
                {"stride", &stride, {1, 10'000}, "Record losses after every N-th epoch"},
                {"batches", &batches, {1, 1024}, "Mini-batches in an epoch"},
                {"learning_rate", &learning_rate, {1e-12, 1}, "Adam's step size"},
                {"beta1", &beta1, {0, 0.999999}, "Adam's decay of the mean gradient"},
                {"beta2", &beta2, {0, 0.999999}, "Adam's decay of the mean squared gradient"},
                {"epsilon", &epsilon, {1e-20, 1}, "Adam's guard against division by zero"}};
    }

    /// @throws std::invalid_argument naming an option that is out of range.
    void check() const {
        check_ranges(*this);
        detail::check_range("`stride`", stride, 1, epochs);
    }
};

}  // namespace skim
