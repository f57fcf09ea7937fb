#pragma once

#include <cstdint>
#include <vector>

#include "skim/core/execution.hpp"
#include "skim/core/groups.hpp"
#include "skim/core/sketch_result.hpp"
#include "skim/leverage/leverage_options.hpp"
#include "skim/methods/refined.hpp"
#include "skim/methods/scsampler.hpp"
#include "skim/methods/skim/filter.hpp"
#include "skim/methods/skim/kmeans.hpp"
#include "skim/methods/skim/linear_model.hpp"
#include "skim/methods/treehopper.hpp"
#include "skim/preprocess/pca_options.hpp"

namespace skim {

/// The ways to pick cells.
enum class Method { skim, refined, uniform, leverage, geosketch, hopper, treehopper, scsampler, sphetcher };

/// Options for `sketch()`.
struct SketchOptions {
    Method method = Method::skim;
    /// The same cells, options and seed always give the same sketch.
    std::uint64_t seed = 0;
    /// Threads to use, or 0 for OpenMP's default. The result is the same for any value.
    int threads = 0;
    /// Hears of progress, and can cancel the work.
    ProgressCallback progress = {};
    AutoencoderOptions autoencoder = {};
    FilterOptions filter = {};
    KmeansOptions kmeans = {};
    /// Whether to return the feedback matrix, 60 bytes a cell by default.
    bool keep_feedback = false;
    GroupOptions groups = {};
    RefinedOptions refined = {};
    LeverageOptions leverage = {};
    TreehopperOptions treehopper = {};
    ScSamplerOptions scsampler = {};
    /// How counts are reduced to principal components.
    PcaOptions pca = {};

    [[nodiscard]] Execution execution() const { return {threads, progress}; }

    /// @throws std::invalid_argument naming an option that is out of range whatever the cells are.
    void check() const {
        detail::check_range("threads", threads, 0, detail::max_threads);
        autoencoder.check();
        filter.check();
        kmeans.check();
        groups.check();
        refined.check();
        leverage.check();
        treehopper.check();
        scsampler.check();
        pca.check();
    }
};

}  // namespace skim
