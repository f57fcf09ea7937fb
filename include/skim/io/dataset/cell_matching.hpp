#pragma once

// Matches the rows of a table to the cells of the input.

#include <algorithm>
#include <charconv>
#include <span>
#include <string>
#include <vector>

#include "skim/core/selections.hpp"
#include "skim/io/array/name_index.hpp"
#include "skim/io/dataset/dataset.hpp"
#include "skim/io/text/fields.hpp"
#include "skim/io/text/text_table.hpp"

namespace skim::io::detail {

[[nodiscard]] inline bool all_indices(const Names& column) {
    Index row = 0;
    while (row < column.size() && to_index(column[row]) >= 0) {
        ++row;
    }
    return row == column.size();
}

/// Whether `column` reads 0, 1, 2... or 1, 2, 3...
[[nodiscard]] inline bool is_row_numbers(const Names& column) {
    const Index start = !column.empty() && column[0] == "1" ? 1 : 0;
    Index row = 0;
    while (row < column.size() && to_index(column[row]) == start + row) {
        ++row;
    }
    return row == column.size();
}

/// If `column` holds each row number once, from 0 as in pandas or from 1 as in R, those numbers from 0. Else none.
[[nodiscard]] inline std::vector<Index> as_row_numbers(const Names& column) {
    std::vector<Index> numbers;
    for (Index row = 0; row < column.size() && (row == 0 || numbers.back() >= 0); ++row) {
        numbers.push_back(to_index(column[row]));
    }
    const Index start = std::ranges::count(numbers, 0) > 0 ? 0 : 1;
    std::vector<bool> seen(static_cast<std::size_t>(column.size()));
    for (Index& number : numbers) {
        number -= start;
        if (number < 0 || number >= column.size() || seen[number]) {
            return {};
        }
        seen[number] = true;
    }
    return numbers;
}

/// For messages: a cell's name in quotes, or its index.
[[nodiscard]] inline std::string describe_cell(const Names& names, Index cell) {
    return names.empty() ? std::to_string(cell) : excerpt(names[cell]);
}

/// The cell that each of `names` stands for, or -1. Where the input has no names, its indices serve.
[[nodiscard]] inline std::vector<Index> find_cells(const Names& names, const Dataset& input) {
    if (!input.cell_names.empty()) {
        const NameIndex index(input.cell_names);
        index.require_distinct(input.file);
        return names == input.cell_names ? all_rows(names.size()) : index.find_all(names);
    }
    std::vector<Index> cells(static_cast<std::size_t>(names.size()));
    for (Index row = 0; row < names.size(); ++row) {
        const Index cell = to_index(names[row]);
        cells[row] = cell < input.rows() ? cell : -1;
    }
    return cells;
}

/// The column that names cells: the first, unless that only numbers the rows or has none of the input's cells, and a
/// later one is headed like `cell`.
[[nodiscard]] inline std::size_t names_column(const TextTable& table, const Dataset& input) {
    const auto named = std::find_if(table.headings.begin(), table.headings.end(), is_cell_heading);
    if (named == table.headings.begin() || named == table.headings.end()) {
        return 0;
    }
    // Row numbers may well match by chance, since anndata names cells "0", "1"... by default.
    if (!is_names_heading(table.headings[0]) || !all_indices(table.columns[0])) {
        const std::vector<Index> cells = find_cells(table.columns[0], input);
        if (std::any_of(cells.begin(), cells.end(), [](Index cell) { return cell >= 0; })) {
            return 0;
        }
    }
    return static_cast<std::size_t>(named - table.headings.begin());
}

/// For messages: how the input calls its cells.
[[nodiscard]] inline std::string naming_of(const Dataset& input) {
    return input.cell_names.empty()
               ? message(input.file, ", whose cells have no names but the indices 0 to ", input.rows() - 1)
               : message(input.file, ", whose names are like ", excerpt(input.cell_names[0]));
}

/// The cell of each row of `table`, or -1. No cell occurs twice, and at least one occurs.
[[nodiscard]] inline std::vector<Index> match_rows(const TextTable& table, const Dataset& input,
                                                   std::span<const Index> required) {
    const std::size_t column = names_column(table, input);
    const Names& names = table.columns[column];
    if (table.rows() == 0) {
        throw FileError(table.file, "there are no rows below the header");
    }
    // A table that was sorted still has the numbers of its rows in the input, or in the sketch.
    const bool unnamed = input.cell_names.empty();
    const bool is_whole = table.rows() == input.rows();
    const bool by_position = unnamed && (is_whole || table.rows() == std::ssize(required));
    const bool has_indices = is_names_heading(table.headings[column]) && all_indices(names);
    if (by_position || (is_whole && has_indices && is_row_numbers(input.cell_names))) {
        const std::size_t numbering = has_indices ? column : 0;
        std::vector<Index> rows = as_row_numbers(table.columns[numbering]);
        if (!is_names_heading(table.headings[numbering])) {
            if (table.columns.size() > 1 && !std::ranges::is_sorted(rows)) {
                throw FileError(table.file,
                                "column 1 could be the numbers of sorted rows; head it 'index' to match by "
                                "them, or move it to the right to match by position");
            }
            rows.clear();
        }
        if (rows.empty() && unnamed && (is_whole || !has_indices)) {
            rows = all_rows(table.rows());
        }
        if (!rows.empty()) {
            return is_whole ? rows : skim::detail::rows_at(required, rows);
        }
    } else if (unnamed && (!has_indices || is_row_numbers(names))) {
        throw FileError(table.file, "there are ", table.rows(), " rows for the ", input.rows(), " cells of ",
                        input.file, ", which has no names, so rows are matched by position");
    }
    std::vector<Index> cells = find_cells(names, input);
    std::vector<bool> seen(static_cast<std::size_t>(input.rows()));
    Index matched = 0;
    for (const Index cell : cells) {
        if (cell >= 0 && !seen[cell]) {
            seen[cell] = true;
            ++matched;
        }
    }
    if (matched == 0) {
        throw FileError(table.file, "no name in column ", column + 1, ", such as ", excerpt(names[0]),
                        ", is a cell of ", naming_of(input));
    }
    if (matched < table.rows()) {
        NameIndex(names).require_distinct(table.file);
    }
    return cells;
}

/// Throws unless the `cells` of a table's rows include the `required` ones, or all of the input's.
inline void require_cells(std::span<const Index> cells, std::span<const Index> required, bool all, const Dataset& input,
                          std::string_view file) {
    std::vector<bool> absent(static_cast<std::size_t>(input.rows()), all);
    for (const Index cell : required) {
        absent.at(cell) = true;
    }
    for (const Index cell : cells) {
        if (cell >= 0) {
            absent[cell] = false;
        }
    }
    if (const auto first = std::find(absent.begin(), absent.end(), true); first != absent.end()) {
        const auto others = std::count(first, absent.end(), true) - 1;
        throw FileError(file, "there is no row for cell ", describe_cell(input.cell_names, first - absent.begin()),
                        " of ", input.file, others > 0 ? message(", nor for ", others, " more") : "");
    }
}

}  // namespace skim::io::detail
