#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "skim/core/random.hpp"
#include "skim/core/types.hpp"
#include "skim/methods/skim/autoencoder_options.hpp"

namespace skim {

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
    BatchPlan() : BatchPlan(1, 1, 0) {}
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
