#pragma once

// The methods, and the options of a sketch. A new method needs a header of its own, and its lines here.

#include <cstdint>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "skim/core/groups.hpp"
#include "skim/leverage.hpp"
#include "skim/methods/geosketch.hpp"
#include "skim/methods/hopper.hpp"
#include "skim/methods/refined.hpp"
#include "skim/methods/scsampler.hpp"
#include "skim/methods/sketch_result.hpp"
#include "skim/methods/skim/autoencoder_options.hpp"
#include "skim/methods/skim/filter.hpp"
#include "skim/methods/skim/kmeans.hpp"
#include "skim/methods/sphetcher.hpp"
#include "skim/methods/treehopper.hpp"
#include "skim/methods/uniform.hpp"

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
    /// Whether any method gives `members`. Unless it forms them itself, that takes a search of cells x picks.
    bool find_members = false;

    [[nodiscard]] Execution execution() const { return {threads, progress}; }

    /// @throws std::invalid_argument naming an option that is out of range whatever the cells are.
    SKIM_API void check() const;
};

/// A method, its name in the command and the bindings, its options and its code.
struct MethodEntry {
    Method method;
    std::string_view name;
    /// Does the work that needs all cells, and returns what picks from each group. The arguments outlive that.
    /// It is null for SKIM, which sketch.hpp composes.
    Picker (*prepare)(const ScaledCells&, const SketchOptions&, SketchDetails&);
    /// The options that it takes on an embedding.
    OptionTable (*table)(SketchOptions&) = [](SketchOptions& /*options*/) { return OptionTable(); };
    /// Whether it reaches the cells only through passes, and so runs on many machines.
    bool distributed = false;
    /// Whether it sets `Task::owners`. Its weights are then the numbers of members.
    bool forms_members = false;
};

namespace detail {

/// The entry of a method that does all its work within each group: `Pick(cells, task, options.*Options...)`.
template <auto Pick, auto... Options>
[[nodiscard]] MethodEntry entry_for(Method method, std::string_view name, bool forms_members = false) {
    return {method,
            name,
            [](const ScaledCells& cells, const SketchOptions& options, SketchDetails& /*details*/) -> Picker {
                return [&](const Task& task) { return Pick(cells, task, options.*Options...); };
            },
            []([[maybe_unused]] SketchOptions& options) { return (OptionTable() + ... + (options.*Options).table()); },
            false,
            forms_members};
}

[[nodiscard]] inline OptionTable skim_table(SketchOptions& options) {
    const OptionRow keep{.name = "keep_feedback",
                         .field = &options.keep_feedback,
                         .range = {},
                         .help = "Return each cell's losses",
                         .in_shell = false};
    return options.kmeans.table() + options.filter.table() + options.autoencoder.table() + OptionTable{keep};
}

/// Draws in proportion to `scores`, which must outlive the picker.
[[nodiscard]] inline Picker score_picker(const std::vector<double>& scores) {
    return [&scores](const Task& task) { return sample_by_score(scores, task); };
}

/// Scores an embedding as it is given, and all groups together.
[[nodiscard]] inline Picker leverage_picker(const ScaledCells& cells, const SketchOptions& options,
                                            SketchDetails& details) {
    details.leverage = leverage(cells.cells, options.leverage, options.execution(), options.seed);
    return score_picker(details.leverage);
}

}  // namespace detail

/// Every method.
[[nodiscard]] inline std::vector<MethodEntry> methods() {
    return {
        {Method::skim, "skim", nullptr, detail::skim_table, true},
        detail::entry_for<refined, &SketchOptions::refined>(Method::refined, "refined", /*forms_members=*/true),
        {.method = Method::uniform,
         .name = "uniform",
         .prepare = [](const auto&, const auto&, auto&) -> Picker { return uniform; },
         .distributed = true},
        {Method::leverage, "leverage", detail::leverage_picker,
         [](SketchOptions& options) { return options.leverage.table(false); }, true},
        detail::entry_for<geosketch>(Method::geosketch, "geosketch"),
        detail::entry_for<hopper>(Method::hopper, "hopper"),
        detail::entry_for<treehopper, &SketchOptions::treehopper>(Method::treehopper, "treehopper"),
        detail::entry_for<scsampler, &SketchOptions::scsampler>(Method::scsampler, "scsampler"),
        detail::entry_for<sphetcher>(Method::sphetcher, "sphetcher"),
    };
}

[[nodiscard]] SKIM_API MethodEntry method_entry(Method method);

/// @throws std::invalid_argument listing the names, if no method has this one.
[[nodiscard]] SKIM_API Method method_named(std::string_view name);

}  // namespace skim

#if !defined(SKIM_COMPILED)
#include "skim/options/options.ipp"
#endif
