// Options as a user gives them, by name, and the rules by which they fill a table.

#pragma once

#include <algorithm>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "skim/core/option_table.hpp"

namespace skim {

using OptionValue = std::variant<bool, Index, double, std::string, std::vector<Index>, std::vector<std::string>>;
using GivenOptions = std::map<std::string, OptionValue, std::less<>>;

/// An option that has no effect where it was given, or a value of the wrong kind.
class WrongOption : public std::invalid_argument {
public:
    using std::invalid_argument::invalid_argument;
};

/// The row of this name, or null.
[[nodiscard]] inline const OptionRow* find_option(const OptionTable& table, std::string_view name) {
    const auto row = std::ranges::find(table, name, &OptionRow::name);
    return row == table.end() ? nullptr : &*row;
}

/// Those of `given` that `table` has a row for.
[[nodiscard]] inline GivenOptions options_among(GivenOptions given, const OptionTable& table) {
    std::erase_if(given, [&](const auto& entry) { return find_option(table, entry.first) == nullptr; });
    return given;
}

namespace detail {

[[nodiscard]] inline std::string comma_list(const std::vector<std::string_view>& words, std::string_view quote = "") {
    std::string list;
    for (const std::string_view word : words) {
        list += message(list.empty() ? "" : ", ", quote, word, quote);
    }
    return list;
}

/// Sets one row's field.
struct FieldSetter {
    const OptionRow& row;
    const OptionValue& value;

    template <typename Value>
    [[nodiscard]] const Value& as(std::string_view kind) const {
        if (!std::holds_alternative<Value>(value)) {
            throw WrongOption(message("`", row.name, "` must be ", kind));
        }
        return std::get<Value>(value);
    }

    void operator()(bool* field) const { *field = as<bool>("true or false"); }
    void operator()(std::optional<bool>* field) const { *field = as<bool>("true or false"); }
    void operator()(Index* field) const { *field = as<Index>("a whole number"); }
    void operator()(std::string* field) const { *field = as<std::string>("text"); }
    void operator()(std::vector<Index>* field) const { *field = as<std::vector<Index>>("a list of positions"); }
    void operator()(std::vector<std::string>* field) const { *field = as<std::vector<std::string>>("a list of names"); }
    void operator()(double* field) const {
        const auto* whole = std::get_if<Index>(&value);
        *field = whole != nullptr ? static_cast<double>(*whole) : as<double>("a number");
    }
    void operator()(int* field) const {
        const Index whole = as<Index>("a whole number");
        check_range(message("`", row.name, "`"), static_cast<double>(whole), row.range.low, row.range.high);
        *field = static_cast<int>(whole);
    }
    void operator()(const OptionWords& field) const {
        const auto& word = as<std::string>("one of " + comma_list(field.words));
        const auto found = std::ranges::find(field.words, word);
        if (found == field.words.end()) {
            throw std::invalid_argument(
                message("`", row.name, "` must be one of ", comma_list(field.words), ", but is '", word, "'"));
        }
        field.set(found - field.words.begin());
    }
};

}  // namespace detail

/// Sets the fields of `table` from `given`.
/// @param what What the table's options tune, such as "a PCA".
/// @throws WrongOption for an option that is not in the table, or whose value is of another kind.
/// @throws std::invalid_argument for a value out of range, or an option that another leaves with no effect.
inline void set_options(const OptionTable& table, const GivenOptions& given, std::string_view what) {
    const auto is_on = [&](std::string_view name) {
        const auto found = given.find(name);
        return found != given.end() && found->second != OptionValue(false);
    };
    for (const auto& [name, value] : given) {
        const OptionRow* row = find_option(table, name);
        if (row == nullptr) {
            std::vector<std::string_view> names(table.size());
            std::ranges::transform(table, names.begin(), &OptionRow::name);
            throw WrongOption(detail::message("`", name, "` is not an option of ", what,
                                              names.empty() ? "" : "; its options are ",
                                              detail::comma_list(names, "`")));
        }
        if (!row->needs.empty() && !is_on(row->needs)) {
            throw WrongOption(detail::message("`", name, "` needs `", row->needs, "`"));
        }
        if (!row->excludes.empty() && is_on(row->excludes)) {
            throw std::invalid_argument(detail::message("`", name, "` does not apply with `", row->excludes, "`"));
        }
        std::visit(detail::FieldSetter{*row, value}, row->field);
    }
    check_ranges(table);
}

}  // namespace skim
