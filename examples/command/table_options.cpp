#include "table_options.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "options.hpp"

namespace skim::cli {
namespace {

/// Makes the flags of one row, by the type of its field.
struct FlagMaker {
    const OptionRow& row;
    GivenOptions& given;
    const std::string& prefix;
    std::string help = prefix + std::string(row.help);

    template <typename Parse>
    [[nodiscard]] Option make(std::string_view name, std::string value_name, std::string text, Parse parse) const {
        return {
            flag_of(name), std::move(value_name), std::move(text),
            [&all = given, key = std::string(row.name), parse](const std::string& value) { parse(all, key, value); }};
    }

    [[nodiscard]] Option switch_to(bool state) const {
        const std::string text = prefix + std::string(state ? row.help : row.opposite_help);
        Option option = make(state ? row.name : row.opposite, "", text, [state](auto& all, auto& key, auto& /*value*/) {
            refuse_if(all.try_emplace(key, state).first->second != OptionValue(state), "its opposite was also given");
        });
        option.keyword = message(row.name, state ? "=true" : "=false");
        return option;
    }

    std::vector<Option> operator()(const bool* field) const { return {switch_to(!*field)}; }
    std::vector<Option> operator()(const std::optional<bool>* /*field*/) const {
        return row.opposite.empty() ? std::vector{switch_to(true)} : std::vector{switch_to(true), switch_to(false)};
    }
    std::vector<Option> operator()(const int* field) const { return number<Index>("N", *field); }
    std::vector<Option> operator()(const Index* field) const { return number<Index>("N", *field); }
    std::vector<Option> operator()(const double* field) const { return number<double>("X", *field); }
    std::vector<Option> operator()(const std::vector<Index>* /*field*/) const { return {}; }

    std::vector<Option> operator()(const std::string* /*field*/) const {
        return {make(row.name, "TEXT", help, [](auto& all, auto& key, auto& value) {
            refuse_if(value.empty(), "the value is empty");
            all[key] = value;
        })};
    }

    std::vector<Option> operator()(const std::vector<std::string>* /*field*/) const {
        using Texts = std::vector<std::string>;
        Option option = make(row.name, "TEXT", help + "; may be repeated", [](auto& all, auto& key, auto& value) {
            refuse_if(value.empty(), "the value is empty");
            std::get<Texts>(all.try_emplace(key, Texts()).first->second).push_back(value);
        });
        option.repeatable = true;
        return {option};
    }

    std::vector<Option> operator()(const OptionWords& field) const {
        const std::string usual =
            field.current < field.words.size() ? message(" [", field.words[field.current], "]") : "";
        return {make(row.name, "NAME", message(help, ": ", detail::comma_list(field.words), usual),
                     [](auto& all, auto& key, auto& value) { all[key] = io::detail::folded(value); })};
    }

    template <typename Number>
    [[nodiscard]] std::vector<Option> number(std::string value_name, Number usual) const {
        return {make(row.name, std::move(value_name), message(help, " [", usual, "]"),
                     [](auto& all, auto& key, auto& value) { all[key] = parse_number<Number>(value); })};
    }
};

}  // namespace

std::vector<Option> options_of(const OptionTable& table, GivenOptions& given, const std::string& prefix) {
    std::vector<Option> options;
    for (const OptionRow& row : table) {
        if (row.in_shell) {
            std::ranges::move(std::visit(FlagMaker{row, given, prefix}, row.field), std::back_inserter(options));
        }
    }
    return options;
}

}  // namespace skim::cli
