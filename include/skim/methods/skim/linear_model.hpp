#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "skim/core/checks.hpp"
#include "skim/core/random.hpp"
#include "skim/core/types.hpp"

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

    /// @throws std::invalid_argument naming an option that is out of range.
    void check() const {
        detail::check_range("the latent size", latent, 1, 1024);
        detail::check_range("the number of epochs", epochs, 1, 10'000);
        detail::check_range("the stride", stride, 1, epochs);
        detail::check_range("the number of batches", batches, 1, 1024);
        detail::check_range("the learning rate", learning_rate, 1e-12, 1);
        detail::check_range("beta1", beta1, 0, 0.999999);
        detail::check_range("beta2", beta2, 0, 0.999999);
        detail::check_range("epsilon", epsilon, 1e-20, 1);
    }
};

/// A linear autoencoder. Each layer has a row for each of its outputs: the weights, then the bias.
struct Autoencoder {
    RowMatrix<float> encoder;  ///< latent x (columns + 1).
    RowMatrix<float> decoder;  ///< columns x (latent + 1).

    /// Untrained weights, uniform within 1 / sqrt(the layer's inputs) as in PyTorch.
    [[nodiscard]] static Autoencoder random(Index cols, Index latent, std::uint64_t seed) {
        const auto layer = [](Index inputs, Index outputs, const detail::Random& random) {
            RowMatrix<float> weights(outputs, inputs + 1);
            const double root = std::sqrt(static_cast<double>(inputs));
            for (Index at = 0; at < weights.size(); ++at) {
                weights.data()[at] = static_cast<float>((2 * random.uniform(at) - 1) / root);
            }
            return weights;
        };
        return {layer(cols, latent, {seed, "encoder"}), layer(latent, cols, {seed, "decoder"})};
    }
};

/// Which cells form each mini-batch, and the order in which each epoch takes the batches.
///
/// Each run of `batches()` rows gives one cell to every batch, starting from a random one. Batches are thus equal in
/// size and well mixed even when the rows are sorted by sample or type.
class BatchPlan {
public:
    BatchPlan(Index cells, int batches, std::uint64_t seed)
        : cells_(cells), batches_(std::min<Index>(batches, cells)), start_(seed, "batch"), order_(seed, "order") {}

    [[nodiscard]] Index cells() const { return cells_; }
    [[nodiscard]] Index batches() const { return batches_; }

    [[nodiscard]] Index batch_of(Index row) const { return (row + start_.below(row / batches_, batches_)) % batches_; }

    /// The rows of a batch, ascending.
    [[nodiscard]] std::vector<Index> members(Index batch) const {
        std::vector<Index> rows;
        for (Index first = 0; first < cells_; first += batches_) {
            if (const Index row = first + (batch + batches_ - batch_of(first)) % batches_; row < cells_) {
                rows.push_back(row);
            }
        }
        return rows;
    }

    [[nodiscard]] std::vector<Index> order(Index epoch) const {
        std::vector<Index> batches = all_rows(batches_);
        order_.fork(epoch).shuffle(std::span(batches));
        return batches;
    }

private:
    Index cells_;
    Index batches_;
    detail::Random start_;
    detail::Random order_;
};

}  // namespace skim
