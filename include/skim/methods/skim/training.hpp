#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <vector>

#include "skim/methods/skim/adam.hpp"
#include "skim/methods/skim/batch_grams.hpp"
#include "skim/methods/skim/linear_model.hpp"
#include "skim/simd/multiply.hpp"
#include "skim/simd/transpose.hpp"

namespace skim {

/// The model at each epoch after which losses are recorded.
using Trajectory = std::vector<Autoencoder>;

namespace detail {

/// Trains a linear autoencoder without looking at single cells.
///
/// With U = [W1 b1; 0 1] and V = [W2 b2; 0 0], the residual of z = (x, 1) is V U z - x. A batch enters the gradient
/// only through G, which is 2 / columns times its mean of z z':
///
///     dU = (V'V)(U G) - V'G        dV' = (U G U') V' - U G
class Trainer {
public:
    /// Sets `out` to the first `rows` rows of `weights` times the G of a batch.
    using TimesGram = FunctionRef<void(Index batch, const simd::Matrix<>& weights, Index rows, simd::Matrix<>& out)>;

    Trainer(const Autoencoder& start, const AutoencoderOptions& options)
        : width_(start.encoder.cols()),
          units_(start.decoder.cols()),
          weights_(2 * units_, width_),
          times_gram_(2 * units_, width_),
          gradient_(2 * units_, width_),
          transposed_(width_, units_),
          small_(units_, units_),
          adam_(weights_.size(), options) {
        for (Index unit = 0; unit + 1 < units_; ++unit) {
            std::copy_n(&start.encoder(unit, 0), width_, weights_[unit]);
        }
        weights_[units_ - 1][width_ - 1] = 1;
        simd::transpose({start.decoder.data(), units_}, width_ - 1, units_, weights_.from(units_));
    }

    void step(Index batch, const TimesGram& times_gram) {
        times_gram(batch, weights_, 2 * units_, times_gram_);
        const simd::Rows<const float> u = weights_.from(0);
        const simd::Rows<const float> v = weights_.from(units_);
        const simd::Rows<const float> ug = times_gram_.from(0);
        const simd::Rows<const float> vg = times_gram_.from(units_);
        gradient_term(v, v, ug, vg, gradient_.from(0));
        gradient_term(ug, u, v, ug, gradient_.from(units_));

        // The last row of U and of V is constant.
        std::fill_n(gradient_[units_ - 1], width_, 0.0F);
        for (Index unit = 0; unit < units_; ++unit) {
            gradient_[units_ + unit][width_ - 1] = 0;
        }
        adam_.step(weights_, gradient_);
    }

    [[nodiscard]] Autoencoder model() const {
        Autoencoder model{RowMatrix<float>(units_ - 1, width_), RowMatrix<float>(width_ - 1, units_)};
        for (Index unit = 0; unit + 1 < units_; ++unit) {
            std::copy_n(weights_[unit], width_, &model.encoder(unit, 0));
        }
        simd::transpose(weights_.from(units_), units_, width_ - 1, {model.decoder.data(), units_});
        return model;
    }

private:
    /// out = (a b') c - d
    void gradient_term(simd::Rows<const float> a, simd::Rows<const float> b, simd::Rows<const float> c,
                       simd::Rows<const float> d, simd::Rows<float> out) {
        simd::transpose(b, units_, width_, transposed_);
        simd::multiply<float>({units_, units_, width_, a, transposed_, small_});
        simd::multiply<float>({units_, width_, units_, small_, c, out});
        simd::dispatch([=, size = units_ * out.stride]<typename Target>(Target) SKIM_KERNEL {
            using V = simd::Vector<Target>;
            for (Index at = 0; at < size; at += V::lanes) {
                (V::load(out.data + at) - V::load(d.data + at)).store(out.data + at);
            }
        });
    }

    Index width_;             ///< Columns + 1.
    Index units_;             ///< Latent units + 1.
    simd::Matrix<> weights_;  ///< U above V'.
    simd::Matrix<> times_gram_;
    simd::Matrix<> gradient_;
    simd::Matrix<> transposed_;
    simd::Matrix<> small_;
    Adam adam_;
};

[[nodiscard]] inline Trajectory train(Index cols, const BatchPlan& plan, const Trainer::TimesGram& times_gram,
                                      const AutoencoderOptions& options, std::uint64_t seed,
                                      const Execution& execution) {
    options.check();
    Trainer trainer(Autoencoder::random(cols, options.latent, seed), options);
    Trajectory trajectory;
    const Index epochs = options.epochs - options.epochs % options.stride;
    const Index steps = epochs * plan.batches();
    for (Index epoch = 0, step = 0; epoch < epochs; ++epoch) {
        for (const Index batch : plan.order(epoch)) {
            execution.report("training", step++, steps);
            trainer.step(batch, times_gram);
        }
        if ((epoch + 1) % options.stride == 0) {
            trajectory.push_back(trainer.model());
        }
    }
    execution.report("training", steps, steps);
    return trajectory;
}

}  // namespace detail

/// Trains from the batches' Gram matrices, in a time that does not depend on the number of cells.
[[nodiscard]] inline Trajectory train_from_grams(const BatchGrams& grams, Index cols, const BatchPlan& plan,
                                                 const AutoencoderOptions& options, std::uint64_t seed,
                                                 const Execution& execution = {}) {
    const Index width = cols + 1;
    // A step on few columns is over before another thread could start.
    constexpr Index widest_alone = 192;
    const Execution shared{width > widest_alone ? execution.threads : 1};
    std::vector<simd::Matrix<>> means(plan.batches());
    detail::parallel_for(plan.batches(), 1, shared, "", [&](const detail::Chunk& one) {
        const Index batch = one.first;
        const double* sum = &grams.sums(batch, 0);
        const double factor = 2 / (static_cast<double>(cols) * sum[grams.sums.cols() - 1]);
        const simd::Rows<float> mean = means[batch] = simd::Matrix<>(width, width);
        for (Index row = 0; row < width; ++row) {
            for (Index col = 0; col <= row; ++col) {
                mean[row][col] = mean[col][row] = static_cast<float>(*sum++ * factor);
            }
        }
    });
    const auto times_gram = [&](Index batch, const simd::Matrix<>& weights, Index rows, simd::Matrix<>& out) {
        detail::parallel_for(width, simd::panel_cells, shared, "", [&](const detail::Chunk& strip) {
            simd::multiply<float>(
                {rows, strip.count, width, weights, means[batch].from(0, strip.first), out.from(0, strip.first)});
        });
    };
    return detail::train(cols, plan, times_gram, options, seed, execution);
}

/// Trains by reading each batch anew at every step, for matrices too wide for Gram matrices.
[[nodiscard]] inline Trajectory train_from_cells(const ScaledCells& cells, const BatchPlan& plan,
                                                 const AutoencoderOptions& options, std::uint64_t seed,
                                                 const Execution& execution = {}) {
    struct Scratch {
        Scratch(const ScaledCells& source, Index rows)
            : reader(source), batch(simd::panel_cells, source.cols() + 1), hidden(simd::panel_cells, rows) {
            for (Index row = 0; row < simd::panel_cells; ++row) {
                batch[row][source.cols()] = 1;
            }
        }
        ScaledReader reader;
        simd::Matrix<> batch;
        simd::Matrix<> hidden;
    };
    constexpr Index max_slices = 16;  // A batch is summed in fixed slices, whatever the number of threads.
    const Index width = cells.cols() + 1;
    detail::PerThread<Scratch> scratch(execution);
    std::vector<simd::Matrix<>> slices(max_slices);

    const auto times_gram = [&](Index batch, const simd::Matrix<>& weights, Index rows, simd::Matrix<>& out) {
        const std::vector<Index> members = plan.members(batch);
        const Index size = std::ssize(members);
        const Index slice_size = std::max(simd::panel_cells, detail::ceil_div(size, max_slices));
        simd::Matrix<> transposed(width, rows);
        simd::transpose(weights, rows, width, transposed);
        detail::parallel_for(size, slice_size, execution.silent(), "", [&](const detail::Chunk& slice) {
            auto& [reader, z, hidden] = scratch.of(slice, cells, rows);
            simd::Matrix<>& sum = slices[slice.first / slice_size] = simd::Matrix<>(rows, width);
            for (Index first = 0; first < slice.count; first += simd::panel_cells) {
                const Index count = std::min(simd::panel_cells, slice.count - first);
                for (Index row = 0; row < count; ++row) {
                    reader.scale(reader.read(members[slice.first + first + row], 1), z.from(row));
                }
                simd::multiply<float>({count, rows, width, z, transposed, hidden});
                simd::multiply<float>(
                    {rows, width, count, hidden, z, sum, /*left_transposed=*/true, /*accumulate=*/true});
            }
        });
        for (Index slice = 1; slice * slice_size < size; ++slice) {
            std::transform(slices[0][0], slices[0][rows], slices[slice][0], slices[0][0], std::plus<>());
        }
        const auto factor = static_cast<float>(2 / static_cast<double>(cells.cols() * size));
        std::transform(slices[0][0], slices[0][rows], out[0], [&](float sum) { return sum * factor; });
    };
    return detail::train(cells.cols(), plan, times_gram, options, seed, execution);
}

/// Whether Gram matrices are the cheaper way to train. They take memory and time by the square of the columns.
[[nodiscard]] inline bool trains_from_grams(Index rows, Index cols) {
    return cols <= 128 || (cols <= 1024 && rows >= 16 * cols);
}

}  // namespace skim
