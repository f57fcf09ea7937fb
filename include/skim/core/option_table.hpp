// Options as a table, from which the command and the bindings take names, ranges and help.
//
// A struct of options lists its rows in `table()`. A message names an option in backquotes, as `genes` or
// `header=false`, and each interface may spell that in its own way.

#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "skim/core/checks.hpp"

namespace skim {

/// A field that takes one of some words.
struct OptionWords {
    std::vector<std::string_view> words;
    std::function<void(std::size_t place)> set;
    std::size_t current = 0;  ///< The place of the field's value, or past the end if it has none.
};

/// An enumeration as a field of a table. The words are those of its enumerators, in order.
template <typename Enum>
[[nodiscard]] OptionWords words_for(Enum& field, std::vector<std::string_view> words) {
    return {std::move(words), [&field](std::size_t place) { field = static_cast<Enum>(place); },
            static_cast<std::size_t>(field)};
}

/// One option. It refers to a field, which must outlive it.
struct OptionRow {
    using Field = std::variant<bool*, std::optional<bool>*, int*, Index*, double*, std::string*, std::vector<Index>*,
                               std::vector<std::string>*, OptionWords>;
    struct Range {
        double low = -std::numeric_limits<double>::infinity();
        double high = std::numeric_limits<double>::infinity();
    };

    std::string_view name;  ///< The keyword. The command writes it with hyphens.
    Field field;
    Range range;  ///< For a number.
    std::string_view help;
    std::string_view needs = {};     ///< An option without which this one has no effect.
    std::string_view excludes = {};  ///< An option with which it has none.
    std::string_view opposite = {};  ///< For a switch, the flag that turns it off in a shell.
    std::string_view opposite_help = {};
    bool in_shell = true;  ///< False for what a shell has no use for, or gives in another way.
};

using OptionTable = std::vector<OptionRow>;

/// The rows of `first`, and then those of `second`.
[[nodiscard]] inline OptionTable operator+(OptionTable first, const OptionTable& second) {
    for (const OptionRow& row : second) {
        first.push_back(row);
    }
    return first;
}

/// @throws std::invalid_argument naming the first number that is out of its range.
[[gnu::noinline]] inline void check_ranges(const OptionTable& table) {
    for (const OptionRow& row : table) {
        double value = 0;
        if (const auto* const* real = std::get_if<double*>(&row.field)) {
            value = **real;
        } else if (const auto* const* whole = std::get_if<Index*>(&row.field)) {
            value = static_cast<double>(**whole);
        } else if (const auto* const* narrow = std::get_if<int*>(&row.field)) {
            value = **narrow;
        } else {
            continue;
        }
        if (!(value >= row.range.low && value <= row.range.high)) {
            detail::throw_out_of_range(detail::message("`", row.name, "`"), value, row.range.low, row.range.high);
        }
    }
}

/// The same for a struct of options.
template <typename Options>
void check_ranges(const Options& options) {
    check_ranges(const_cast<Options&>(options).table());  // Only read, though a table could write.
}

}  // namespace skim
