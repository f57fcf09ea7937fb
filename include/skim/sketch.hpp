#pragma once

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "skim/methods/geosketch.hpp"
#include "skim/methods/hopper.hpp"
#include "skim/methods/leverage.hpp"
#include "skim/methods/select.hpp"
#include "skim/methods/skim.hpp"
#include "skim/methods/sphetcher.hpp"
#include "skim/methods/uniform.hpp"
#include "skim/options.hpp"
#include "skim/scaling/standardise.hpp"

namespace skim {

/// A method, its name in the command and in Python, and its code.
struct MethodEntry {
    Method method;
    std::string_view name;
    /// Does the work that needs all cells, and returns what picks from each group. The arguments outlive that.
    Picker (*prepare)(const ScaledCells&, const SketchOptions&, SketchDetails&);
};

namespace detail {

/// For a method that does all its work within each group: `Pick(cells, task, options.*Options...)`.
template <auto Pick, auto... Options>
[[nodiscard]] Picker picker_for(const ScaledCells& cells, const SketchOptions& options, SketchDetails& /*details*/) {
    return [&](const Task& task) { return Pick(cells, task, options.*Options...); };
}

[[nodiscard]] inline Picker embedding_leverage_picker(const ScaledCells& cells, const SketchOptions& options,
                                                      SketchDetails& details) {
    return leverage_picker(cells.cells, options.leverage, options.seed, options.execution(), details.leverage);
}

}  // namespace detail

/// Every method. A new one needs its header and a line here.
[[nodiscard]] inline std::vector<MethodEntry> methods() {
    return {
        {Method::skim, "skim", detail::skim_picker},
        {Method::refined, "refined", detail::picker_for<refined, &SketchOptions::refined>},
        {Method::uniform, "uniform", [](const auto&, const auto&, auto&) -> Picker { return uniform; }},
        {Method::leverage, "leverage", detail::embedding_leverage_picker},
        {Method::geosketch, "geosketch", detail::picker_for<geosketch>},
        {Method::hopper, "hopper", detail::picker_for<hopper>},
        {Method::treehopper, "treehopper", detail::picker_for<treehopper, &SketchOptions::treehopper>},
        {Method::scsampler, "scsampler", detail::picker_for<scsampler, &SketchOptions::scsampler>},
        {Method::sphetcher, "sphetcher", detail::picker_for<sphetcher>},
    };
}

[[nodiscard]] inline MethodEntry method_entry(Method method) {
    for (const MethodEntry& entry : methods()) {
        if (entry.method == method) {
            return entry;
        }
    }
    throw std::invalid_argument("the method is none of skim::Method's");
}

/// @throws std::invalid_argument listing the names, if no method has this one.
[[nodiscard]] inline Method method_named(std::string_view name) {
    std::string names;
    for (const MethodEntry& entry : methods()) {
        if (entry.name == name) {
            return entry.method;
        }
        names += detail::message(names.empty() ? "" : ", ", entry.name);
    }
    throw std::invalid_argument(detail::message("the method must be one of ", names, ", but is '", name, "'"));
}

/// The size of a sketch that holds `fraction` of `cells`: the nearest whole number, and at least 1.
[[nodiscard]] inline Index size_for_fraction(double fraction, Index cells) {
    if (!(fraction > 0 && fraction <= 1)) {
        throw std::invalid_argument(detail::message("the fraction must be above 0 and at most 1, but is ", fraction));
    }
    return std::max<Index>(1, std::llround(fraction * static_cast<double>(cells)));
}

/// Picks exactly `size` distinct cells, keeping rare types. The default method is SKIM, in methods/skim.hpp.
///
/// @param cells One row a cell, normally 50 principal components: any dense Eigen matrix, Map or Block.
/// @throws std::invalid_argument if the matrix is empty or not finite, or `size` or an option is out of range.
/// @throws Cancelled if the progress callback returns false.
[[nodiscard]] inline SketchResult sketch(const Cells& cells, Index size, const SketchOptions& options = {}) {
    options.check();
    detail::check_shape(cells);
    const std::vector<Group> groups = plan_groups(cells.rows(), size, options.groups);

    const ScaledCells scaled = standardise(cells, options.execution());
    SketchResult result;
    const Picker pick = method_entry(options.method).prepare(scaled, options, result);
    static_cast<Selection&>(result) = select(groups, pick, options.seed, options.execution());
    if (!options.keep_feedback) {
        result.feedback.resize(0, 0);
    }
    return result;
}

}  // namespace skim
