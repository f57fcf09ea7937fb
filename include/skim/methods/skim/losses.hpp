#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "skim/core/huge_pages.hpp"
#include "skim/core/parallel.hpp"
#include "skim/methods/skim/training.hpp"
#include "skim/scaling/scaled_reader.hpp"
#include "skim/simd/multiply.hpp"
#include "skim/simd/triangular.hpp"

namespace skim {

namespace detail {

/// Reflects the rows of an n x (n + 1) matrix until it is upper triangular, which changes the length of no M z.
/// Unlike a library's QR, this takes every sum in the same order on every CPU.
inline void triangularise(simd::Matrix<double>& matrix, Index size) {
    std::vector<double> normal(size);
    simd::Matrix<double> projection(1, size + 1);
    for (Index top = 0; top + 1 < size; ++top) {
        const Index rows = size - top;
        const Index left = top - top % simd::padded<double>(1);
        double squares = 0;
        for (Index row = 0; row < rows; ++row) {
            normal[row] = matrix[top + row][top];
            squares = std::fma(normal[row], normal[row], squares);
        }
        if (squares == 0) {
            continue;
        }
        const double length = std::copysign(std::sqrt(squares), normal[0]);
        normal[0] += length;
        const simd::Rows<double> corner = matrix.from(top, left);
        const Index cols = size + 1 - left;
        simd::multiply<double>({1, cols, rows, {normal.data(), 0}, corner, projection});
        const double factor = -1 / (length * normal[0]);
        std::ranges::for_each(normal, [&](double& value) { value *= factor; });
        simd::multiply<double>({.rows = rows,
                                .cols = cols,
                                .depth = 1,
                                .left = {normal.data(), 1},
                                .right = projection,
                                .out = corner,
                                .accumulate = true});
    }
}

/// A model's loss as one triangular factor: the residual is M z, and |M z| = |R z| for M = Q R.
[[nodiscard]] inline simd::TriangularNorm loss_factor(const Autoencoder& model) {
    const Index cols = model.decoder.rows();
    const Index latent = model.encoder.rows();
    simd::Matrix<double> encoder(latent, cols + 1);
    simd::Matrix<double> decoder(cols, latent);
    simd::Matrix<double> residual(cols, cols + 1);
    for (Index unit = 0; unit < latent; ++unit) {
        std::copy_n(&model.encoder(unit, 0), cols + 1, encoder[unit]);
    }
    for (Index col = 0; col < cols; ++col) {
        std::copy_n(&model.decoder(col, 0), latent, decoder[col]);
        residual[col][col] = -1;
        residual[col][cols] = model.decoder(col, latent);
    }
    simd::multiply<double>({.rows = cols,
                            .cols = cols + 1,
                            .depth = latent,
                            .left = decoder,
                            .right = encoder,
                            .out = residual,
                            .accumulate = true});
    triangularise(residual, cols);

    simd::Matrix<> factor(cols, cols + 1);
    const double root = std::sqrt(static_cast<double>(cols));
    for (Index row = 0; row < cols; ++row) {
        std::transform(residual[row], residual[row] + cols + 1, factor[row],
                       [&](double value) { return static_cast<float>(value / root); });
    }
    return {factor, cols};
}

/// Takes a panel's losses by applying the two layers, which is cheaper than a triangular factor for many columns.
class LayerLosses {
public:
    explicit LayerLosses(const Autoencoder& model)
        : hidden_(model.decoder.cols(), simd::panel_cells), output_(band, simd::panel_cells) {
        std::fill_n(hidden_[model.encoder.rows()], simd::panel_cells, 1.0F);
    }

    void apply(const Autoencoder& model, const float* panel, float* losses) {
        constexpr Index cells = simd::panel_cells;
        const Index cols = model.decoder.rows();
        const Index units = model.decoder.cols();
        simd::multiply<float>({units - 1, cells, cols + 1, {model.encoder.data(), cols + 1}, {panel, cells}, hidden_});
        std::fill_n(losses, cells, 0.0F);
        for (Index first = 0; first < cols; first += band) {
            const Index count = std::min(band, cols - first);
            simd::multiply<float>({count, cells, units, {&model.decoder(first, 0), units}, hidden_, output_});
            add_squared_differences(output_[0], panel + first * cells, count, losses);
        }
        std::for_each(losses, losses + cells, [&](float& loss) { loss /= static_cast<float>(cols); });
    }

private:
    static constexpr Index band = 48;

    static void add_squared_differences(const float* a, const float* b, Index rows, float* sums) {
        simd::dispatch([=]<typename Target>(Target) SKIM_KERNEL {
            using V = simd::Vector<Target>;
            for (Index cell = 0; cell < simd::panel_cells; cell += V::lanes) {
                V sum = V::load(sums + cell);
                for (Index at = cell; at < rows * simd::panel_cells; at += simd::panel_cells) {
                    const V difference = V::load(a + at) - V::load(b + at);
                    sum.add_product(difference, difference);
                }
                sum.store(sums + cell);
            }
        });
    }

    simd::Matrix<> hidden_;
    simd::Matrix<> output_;
};

}  // namespace detail

/// Each cell's mean squared error under each model: one row a cell, one column a model. Takes one pass, and a cell's
/// losses do not depend on the rest of the block.
[[nodiscard]] inline RowMatrix<float> losses_pass(const detail::Part& part, const Trajectory& models) {
    const ScaledCells& block = part.cells;
    const Execution& execution = part.execution;
    const Index count = std::ssize(models);
    const bool triangular = count > 0 && block.cols() <= 4 * models[0].encoder.rows();
    std::vector<simd::TriangularNorm> factors(triangular ? count : 0);
    detail::parallel_for(std::ssize(factors), 1, execution.silent(), "", [&](const detail::Chunk& one) {
        factors[one.first] = detail::loss_factor(models[one.first]);
    });

    RowMatrix<float> result = detail::large_matrix(block.rows(), count);
    detail::PerThread<ScaledReader> readers(execution);
    detail::PerThread<detail::LayerLosses> layers(execution);
    detail::parallel_for(block.rows(), tile_rows, execution, "recording losses", [&](const detail::Chunk& tile) {
        ScaledReader& reader = readers.of(tile, block);
        const Block rows = reader.read(tile.first, tile.count);
        simd::Matrix<> by_model(count, simd::panel_cells);
        for (Index first = 0; first < tile.count; first += simd::panel_cells) {
            const Index cells = std::min(simd::panel_cells, tile.count - first);
            const float* panel = reader.panel(rows.slice(first, cells));
            const Index ahead = std::min(simd::panel_cells, tile.count - first - cells);
            for (Index model = 0; model < count; ++model) {
                const Index fetched = ahead * model / count;  // The next panel arrives while this one is worked on.
                simd::prefetch(rows.slice(first + cells + fetched, ahead * (model + 1) / count - fetched));
                if (triangular) {
                    factors[model].apply(panel, by_model[model]);
                } else {
                    layers.of(tile, models[model]).apply(models[model], panel, by_model[model]);
                }
            }
            simd::transpose(by_model, count, cells, {result.data() + (tile.first + first) * count, count});
        }
    });
    return result;
}

}  // namespace skim
