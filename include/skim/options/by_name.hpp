#pragma once

// The library's options from those that a user of the command or a binding gave by name.

#include "skim/core/given_options.hpp"
#include "skim/options.hpp"

namespace skim {

/// The options that `options.method` takes, on counts or on an embedding.
[[nodiscard]] inline OptionTable option_table(SketchOptions& options, bool on_counts) {
    if (options.method == Method::leverage) {
        return options.leverage.table(on_counts);
    }
    return method_entry(options.method).table(options) + (on_counts ? options.pca.table() : OptionTable());
}

/// @throws WrongOption, std::invalid_argument as `set_options()` does.
[[nodiscard]] inline SketchOptions sketch_options(Method method, const GivenOptions& given, bool on_counts) {
    SketchOptions options{.method = method};
    set_options(option_table(options, on_counts), given,
                detail::message("the method ", method_entry(method).name, on_counts ? "" : " on an embedding"));
    options.check();
    return options;
}

[[nodiscard]] inline PcaOptions pca_options(const GivenOptions& given, PcaOptions defaults = {}) {
    set_options(defaults.table(), given, "a PCA");
    return defaults;
}

[[nodiscard]] inline LeverageOptions leverage_options(const GivenOptions& given, bool on_counts) {
    LeverageOptions options;
    set_options(options.table(on_counts), given, on_counts ? "leverage" : "leverage on an embedding");
    return options;
}

}  // namespace skim
