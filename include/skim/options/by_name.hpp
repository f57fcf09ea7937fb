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

/// The method for a user who names none: that of a given option, or else `refined`, or SKIM on many machines.
[[nodiscard]] inline Method default_method(const GivenOptions& given, bool on_one_machine = true) {
    for (const auto& [name, value] : given) {
        if (const std::optional<Method> owner = method_of_option(name)) {
            return *owner;
        }
    }
    return on_one_machine ? Method::refined : Method::skim;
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
    if (options.method == Method::leverage) {  // Its members and its report need PCs of the same genes.
        set_options(options.pca.table(), options_among(given, options.pca.table()), "a PCA");
    }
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
