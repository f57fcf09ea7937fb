#pragma once

// A spreadsheet runs a field such as =A1 as a formula, even in quotes. A leading apostrophe keeps it text.

#include <string_view>

namespace skim::io::detail {

/// Whether `text`, after any apostrophes, would be computed. Labels such as -LPS or +ve call nothing, and are not.
[[nodiscard]] inline bool is_formula(std::string_view text) {
    const std::size_t start = text.find_first_not_of('\'');
    if (start == std::string_view::npos) {
        return false;
    }
    const char first = text[start];
    return first == '=' ||
           ((first == '+' || first == '-' || first == '@') && text.find_first_of("(|!") != std::string_view::npos);
}

/// Takes off the apostrophe that `CsvWriter` puts before a formula.
[[nodiscard]] inline std::string_view unguarded(std::string_view text) {
    return text.starts_with('\'') && is_formula(text) ? text.substr(1) : text;
}

}  // namespace skim::io::detail
