#include "skim/io/cell_tables.hpp"

#include <cstddef>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "skim/io/dataset/cell_matching.hpp"
#include "skim/io/system/input_stream.hpp"
#include "skim/io/text/matrix_layout.hpp"

namespace skim::io {

namespace detail {

/// The decimal mark of `columns`: a comma if one occurs in a number that cannot be a count of thousands.
[[nodiscard]] inline char decimal_of(const TextTable& table, std::span<const std::size_t> columns) {
    for (const std::size_t column : columns) {
        for (Index row = 0; row < table.rows(); ++row) {
            const std::string_view field = table.columns[column][row];
            if (field.find(',') != npos && is_number(field) && !could_be_thousands(field)) {
                return ',';
            }
        }
    }
    return '.';
}

}  // namespace detail

SKIM_IO_API std::vector<Annotation> read_annotations(const Dataset& input, const std::vector<std::string>& columns) {
    const std::string source = input.file + " (obs)";
    std::vector<Annotation> annotations;
    for (const std::string& column : columns) {
        if (!input.read_obs) {
            throw FileError(input.file, "it has no table of cells to take ", detail::excerpt(column),
                            " from; give the path of one");
        }
        annotations.push_back(input.read_obs(input.obs_columns[detail::place_of(column, input.obs_columns, source)]));
    }
    return annotations;
}

SKIM_IO_API std::vector<Annotation> read_annotations(const std::string& path, const Dataset& input,
                                                     const std::vector<std::string>& columns,
                                                     const Required& required) {
    const TextTable table = read_text_table(path, [&](std::string_view heading) {
        return detail::is_cell_heading(heading) || std::any_of(columns.begin(), columns.end(), [&](const auto& column) {
                   return detail::folded(column) == detail::folded(heading);
               });
    });
    const std::vector<Index> cells = detail::match_rows(table, input, required.cells);
    std::vector<Annotation> annotations;
    for (const std::string& column : columns) {
        if (table.find(column) == nullptr && detail::find_place(column, input.obs_columns, input.file)) {
            annotations.push_back(std::move(read_annotations(input, {column})[0]));
            continue;
        }
        const std::size_t place = detail::place_of(column, table.headings, table.file);
        detail::require_cells(cells, required.cells, required.all, input, table.file);
        annotations.push_back(detail::annotate(table.columns[place], cells, input.rows()));
        annotations.back().name = table.headings[place];
    }
    return annotations;
}

SKIM_IO_API CellValues read_cell_values(const std::string& path, const Dataset& input, std::span<const Index> cells,
                                        bool allow_missing) {
    const TextTable table = read_text_table(path);
    const std::vector<Index> matched = detail::match_rows(table, input, cells);
    detail::require_cells(matched, cells, false, input, table.file);
    std::vector<Index> row_of(static_cast<std::size_t>(input.rows()));
    for (Index row = 0; row < table.rows(); ++row) {
        if (matched[row] >= 0) {
            row_of[matched[row]] = row;
        }
    }

    CellValues result;
    const std::size_t names = detail::names_column(table, input);
    const bool has_names = !input.cell_names.empty() || detail::is_names_heading(table.headings[names]) ||
                           detail::is_text(table.columns[names][0]);
    std::vector<std::size_t> columns;
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        if (!has_names || (column != names && (column > 0 || !detail::is_names_heading(table.headings[0])))) {
            columns.push_back(column);
            result.columns.push_back(table.headings[column]);
        }
    }
    if (columns.empty()) {
        throw FileError(table.file, "there are no columns of numbers beside the names");
    }
    const char decimal = detail::decimal_of(table, columns);
    result.values.resize(std::ssize(cells), std::ssize(columns));
    for (Index col = 0; col < result.values.cols(); ++col) {
        for (Index row = 0; row < result.values.rows(); ++row) {
            const std::string_view field = table.columns[columns[col]][row_of[cells[row]]];
            const std::optional<double> number = detail::to_number(field, decimal);
            if (!number && !(allow_missing && detail::is_missing_label(field))) {
                throw FileError(table.file, "cell ", detail::describe_cell(input.cell_names, cells[row]), ", column ",
                                detail::excerpt(result.columns[col]), ": ", detail::excerpt(field),
                                " is not a finite number with a decimal ", decimal == '.' ? "point" : "comma");
            }
            result.values(row, col) = number.value_or(std::numeric_limits<double>::quiet_NaN());
        }
    }
    return result;
}

SKIM_IO_API CellValues read_umap(const std::string& path, const Dataset& input, std::span<const Index> cells) {
    CellValues table = read_cell_values(path, input, cells);
    if (table.values.cols() != 2 && table.values.cols() != 3) {
        throw FileError(input_name(path), "a UMAP has 2 or 3 columns beside the names, but this has ",
                        table.values.cols(), ": ", detail::listing(table.columns));
    }
    return table;
}

}  // namespace skim::io
