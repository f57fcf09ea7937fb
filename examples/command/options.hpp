#pragma once

// The kinds of option. Each refers to its target, which must outlive it.

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "command.hpp"
#include "skim/core/checks.hpp"
#include "skim/io/text/fields.hpp"

namespace skim::cli {

using detail::message;

/// Refuses the call for `reason` if it is `wrong`.
inline void refuse_if(bool wrong, const std::string& reason) {
    if (wrong) {
        throw UsageError(reason);
    }
}

/// Reads a number in base ten. CLI11 would take 010 as octal, and -1 as a large unsigned number.
template <typename Number>
[[nodiscard]] Number parse_number(const std::string& text) {
    if constexpr (std::is_floating_point_v<Number>) {
        if (const auto number = io::detail::to_number(text, '.')) {
            return *number;
        }
        throw UsageError(message("'", text, "' is not a number such as 0.05"));
    } else {
        Number number = 0;
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
        if (error != std::errc() || end != text.data() + text.size()) {
            throw UsageError(message("'", text, "' is not a whole number in the range of this option"));
        }
        return number;
    }
}

/// A number whose default, shown in the help, is what `target` holds now.
template <typename Number>
[[nodiscard]] Option number(std::string names, std::string value_name, Number& target, const std::string& help) {
    return {std::move(names), std::move(value_name), message(help, " [", target, "]"),
            [&target](const std::string& text) { target = parse_number<Number>(text); }};
}

/// A number with no default.
template <typename Number>
[[nodiscard]] Option number(std::string names, std::string value_name, std::optional<Number>& target,
                            std::string help) {
    return {std::move(names), std::move(value_name), std::move(help),
            [&target](const std::string& text) { target = parse_number<Number>(text); }};
}

/// Text that may not be empty, so that an unset shell variable does not pass for an option left out.
[[nodiscard]] inline Option text(std::string names, std::string value_name, std::string& target, std::string help) {
    return {std::move(names), std::move(value_name), std::move(help), [&target](const std::string& value) {
                refuse_if(value.empty(), "the value is empty");
                target = value;
            }};
}

/// A file that is read, and so one that no output may replace.
[[nodiscard]] inline Option input_file(std::string names, std::string value_name, std::string& target,
                                       std::string help) {
    Option option = text(std::move(names), std::move(value_name), target, std::move(help));
    option.set = [set = option.set](const std::string& path) {
        set(path);
        call().inputs.push_back(path);
        if (const std::size_t key = path.rfind(".h5ad:"); key != std::string::npos) {
            call().inputs.push_back(path.substr(0, path.find(':', key)));
        }
    };
    return option;
}

/// Text that may be given several times.
[[nodiscard]] inline Option texts(std::string names, std::string value_name, std::vector<std::string>& target,
                                  std::string help) {
    return {std::move(names), std::move(value_name), std::move(help),
            [&target](const std::string& value) {
                refuse_if(value.empty(), "the value is empty");
                target.push_back(value);
            },
            true};
}

[[nodiscard]] inline Option flag(std::string names, bool& target, std::string help) {
    return {std::move(names), "", std::move(help), [&target](const std::string& /*value*/) { target = true; }};
}

/// One of a pair of flags, such as --header and --no-header.
[[nodiscard]] inline Option flag(std::string names, std::optional<bool>& target, bool value, std::string help) {
    return {std::move(names), "", std::move(help), [&target, value](const std::string& /*value*/) {
                refuse_if(target == !value, "its opposite was also given");
                target = value;
            }};
}

/// One of several words, in any letter case. The help lists them.
template <typename Value, typename Target>
[[nodiscard]] Option choice(std::string names, std::string value_name, Target& target,
                            const std::vector<std::pair<std::string, Value>>& choices, const std::string& help) {
    std::string words;
    for (const auto& entry : choices) {
        words += (words.empty() ? "" : ", ") + entry.first;
    }
    return {std::move(names), std::move(value_name), help + ": " + words,
            [&target, choices, words](const std::string& value) {
                for (const auto& [word, meaning] : choices) {
                    if (word == io::detail::folded(value)) {
                        target = meaning;
                        return;
                    }
                }
                throw UsageError(message("'", value, "' is not one of ", words));
            }};
}

/// Runs the library's own checks of options before any input is read, and makes a failure a wrong call.
template <typename Check>
auto check_usage(const Check& check) {
    try {
        return check();
    } catch (const std::invalid_argument& error) {
        throw UsageError(error.what());
    }
}

}  // namespace skim::cli
