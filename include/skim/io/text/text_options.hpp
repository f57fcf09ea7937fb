#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "skim/core/option_table.hpp"
#include "skim/io/system/size_limits.hpp"

namespace skim::io {
namespace detail {

/// A character as a field of a table, with a word for each of `marks`.
[[nodiscard]] inline OptionWords words_for_marks(std::optional<char>& field, std::string_view marks,
                                                 std::vector<std::string_view> words) {
    return {std::move(words), [&field, marks](std::size_t place) { field = marks[place]; },
            field ? marks.find(*field) : marks.size()};
}

}  // namespace detail

/// How a text matrix is laid out. What is left unset is worked out from the file. Errors name these fields in
/// backquotes, as `table()` does.
struct TextOptions {
    /// ',', '\t', ';', or ' ' for any run of spaces.
    std::optional<char> separator = {};
    /// '.' or ','.
    std::optional<char> decimal = {};
    /// Whether the first row names the columns.
    std::optional<bool> header = {};
    /// Whether the first column names the rows.
    std::optional<bool> names = {};
    /// Columns to leave out, each by its name or its position from 1: `ignore_column`.
    std::vector<std::string> ignored_columns = {};
    /// Take every column of numbers as data, even one that looks like labels, row numbers or a cell, and every
    /// row as a cell, even if the rows look like genes.
    bool all_columns = false;
    /// The file has one column a cell.
    bool genes_in_rows = false;
    /// Values beyond this many bytes go to a temporary file. It never changes a result.
    std::size_t memory_limit = default_memory_limit;

    [[nodiscard]] OptionTable table() {
        return {
            {"separator",
             detail::words_for_marks(separator, ",\t; ", {"comma", "tab", "semicolon", "space"}),
             {},
             "Between fields"},
            {"decimal", detail::words_for_marks(decimal, ".,", {"point", "comma"}), {}, "The decimal mark"},
            {.name = "header",
             .field = &header,
             .range = {},
             .help = "The first row names the columns",
             .opposite = "no_header",
             .opposite_help = "The first row is data"},
            {.name = "names",
             .field = &names,
             .range = {},
             .help = "The first column names the rows",
             .opposite = "no_names",
             .opposite_help = "The first column is data"},
            {"ignore_column", &ignored_columns, {}, "Leave out a column, by name or position from 1"},
            {"all_columns",
             &all_columns,
             {},
             "Keep columns that look like labels or cells, and rows that look like genes"},
            {"genes_in_rows", &genes_in_rows, {}, "The file has one column a cell"},
        };
    }
};

}  // namespace skim::io
