#pragma once

// What a field of text means: a number, a missing value or a usual heading.

#include <fast_float/fast_float.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>

#include "skim/core/types.hpp"
#include "skim/io/system/folding.hpp"

namespace skim::io::detail {

/// Reads the finite number that starts at `first`, correctly rounded. Returns its end, or null if there is none.
[[nodiscard]] inline const char* scan_number(const char* first, const char* last, char decimal, double& value) {
    const auto result = fast_float::from_chars_advanced(
        first, last, value, fast_float::parse_options(fast_float::chars_format::general, decimal));
    return result.ec != std::errc::invalid_argument && std::isfinite(value) ? result.ptr : nullptr;
}

/// The finite number that is the whole of `field`, if it is one.
[[nodiscard]] inline std::optional<double> to_number(std::string_view field, char decimal) {
    // Word processors and typeset tables use the minus sign U+2212.
    if (constexpr std::string_view minus = "\xE2\x88\x92"; field.starts_with(minus)) {
        return to_number(std::string(1, '-').append(field.substr(minus.size())), decimal);
    }
    if (field.starts_with('+') && !field.starts_with("+-")) {
        field.remove_prefix(1);
    }
    double value = 0;
    const char* last = field.data() + field.size();
    return !field.empty() && scan_number(field.data(), last, decimal, value) == last ? std::optional(value)
                                                                                     : std::nullopt;
}

/// The whole number that `field` spells, or -1. R writes 100000 as 1e+05.
[[nodiscard]] inline Index to_index(std::string_view field) {
    const double number = to_number(field, '.').value_or(-1);
    return number >= 0 && number < 1e15 && number == std::floor(number) ? static_cast<Index>(number) : -1;
}

/// Whether `field` is a number with either decimal mark.
[[nodiscard]] inline bool is_number(std::string_view field) {
    return to_number(field, '.') || to_number(field, ',');
}

/// Whether `field` is a number that is not written as a whole one.
[[nodiscard]] inline bool is_fraction(std::string_view field) {
    return field.find_first_of(".,eE") != npos && is_number(field);
}

[[nodiscard]] inline bool is_digits(std::string_view field) {
    return !field.empty() && field.find_first_not_of("0123456789") == npos;
}

/// Whether `field` is how some program writes a missing or infinite value.
[[nodiscard]] inline bool is_missing(std::string_view field) {
    return is_one_of(field, {"", "na", "<na>", "nan", "null", "none", "inf", "+inf", "infinity"});
}

/// Narrower than `is_missing`, since "None" is a fair name for a treatment.
[[nodiscard]] inline bool is_missing_label(std::string_view label) {
    return label.empty() || label == "NA" || label == "N/A" || label == "#N/A" || label == "<NA>" || label == "NaN" ||
           label == "nan";
}

/// Whether `field` is neither a value nor the lack of one.
[[nodiscard]] inline bool is_text(std::string_view field) {
    return !is_number(field) && !is_missing(field);
}

[[nodiscard]] inline bool is_cell_heading(std::string_view heading) {
    return is_one_of(heading, {"cell", "cells", "cellid", "cellindex", "cellname", "cellnames", "cellbarcode",
                               "barcode", "barcodes", "obsnames"});
}

/// Whether `field` is a usual heading for the column of row names. pandas and R leave it empty.
[[nodiscard]] inline bool is_names_heading(std::string_view field) {
    return is_cell_heading(field) || is_one_of(field, {"", "index", "id", "name", "names", "row", "rowname", "rownames",
                                                       "unnamed0", "gene", "genes", "geneid"});
}

/// Whether the first line of a list is a header. R heads a bare vector with "x".
[[nodiscard]] inline bool is_list_heading(std::string_view field) {
    return is_names_heading(field) || field == "x" ||
           is_one_of(field, {"feature", "features", "symbol", "symbols", "genesymbol", "genename", "geneids"});
}

}  // namespace skim::io::detail
