#pragma once

// The library's options from those that a user of the command or a binding gave by name.

#include "skim/core/given_options.hpp"
#include "skim/options.hpp"

#include <optional>
#include <string_view>

namespace skim {

/// The options that `options.method` takes, on counts or on an embedding.
[[nodiscard]] inline OptionTable option_table(SketchOptions& options, bool on_counts) {
    if (options.method == Method::leverage) {
        return options.leverage.table(on_counts);
    }
    return method_entry(options.method).table(options) + (on_counts ? options.pca.table() : OptionTable());
}

/// The method that this option tunes, if it belongs to one.
[[nodiscard]] inline std::optional<Method> method_of_option(std::string_view name) {
    SketchOptions options;
    for (const MethodEntry& entry : methods()) {
        if (find_option(entry.table(options), name) != nullptr) {
            return entry.method;
        }
    }
    return std::nullopt;
}

/// @throws WrongOption, std::invalid_argument as `set_options()` does.
[[nodiscard]] inline SketchOptions sketch_options(Method method, const GivenOptions& given, bool on_counts) {
    SketchOptions options{.method = method};
    for (const auto& [name, value] : given) {
        if (const Method owner = method_of_option(name).value_or(method); owner != method) {
            throw WrongOption(detail::message("`", name, "` is not an option of the method ", method_entry(method).name,
                                              ": it tunes another method, ", method_entry(owner).name));
        }
    }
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
