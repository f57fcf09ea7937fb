#pragma once

// Keyword arguments as the library's `GivenOptions`, whose tables have the names, ranges, help and defaults.

#include <string>
#include <variant>

#include "binding.hpp"
#include "skim/options/by_name.hpp"

namespace skim::python {

/// None stands for the default.
[[nodiscard]] inline GivenOptions given_options(const nb::dict& keywords) {
    GivenOptions given;
    for (const auto& [key, value] : keywords) {
        const auto name = nb::cast<std::string>(key);
        if (Index whole = 0; nb::isinstance<nb::bool_>(value)) {
            given[name] = nb::cast<bool>(value);
        } else if (nb::isinstance<nb::int_>(value) && nb::try_cast(value, whole)) {
            given[name] = whole;
        } else if (nb::isinstance<nb::float_>(value) || nb::isinstance<nb::int_>(value)) {
            given[name] = nb::cast<double>(value);
        } else if (nb::isinstance<nb::str>(value)) {
            given[name] = nb::cast<std::string>(value);
        } else if (Vector<Index> rows; nb::try_cast(value, rows, /*convert=*/false)) {
            given[name] = vector_of<Index>(value);
        } else if (!value.is_none()) {
            given[name] = std::vector<std::string>();  // Fits no option.
        }
    }
    return given;
}

/// For each row, its name, its help, and its default or None.
[[nodiscard]] inline nb::list describe(const OptionTable& table) {
    const auto usual = []<typename Field>(const Field& field) -> nb::object {
        if constexpr (std::is_same_v<Field, OptionWords>) {
            return nb::cast(field.words.at(field.current));
        } else if constexpr (std::is_arithmetic_v<std::remove_pointer_t<Field>>) {
            return nb::cast(*field);
        } else {
            return nb::none();
        }
    };
    nb::list rows;
    for (const OptionRow& row : table) {
        rows.append(nb::make_tuple(row.name, row.help, std::visit(usual, row.field)));
    }
    return rows;
}

}  // namespace skim::python
