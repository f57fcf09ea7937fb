#pragma once

// Decides what the rows and columns of a numeric table mean. Where a file could mean two things, it asks.

#include <algorithm>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "skim/io/text/table_shape.hpp"
#include "skim/io/text/text_options.hpp"

namespace skim::io::detail {

enum class Role : char { value, name, ignored };

struct MatrixLayout {
    TableShape shape;  ///< Its rows are now data only.
    Record header;     ///< Without fields if the file has none.
    char decimal = '.';
    std::vector<Role> roles;          ///< For each column up to `shape.end`.
    std::vector<std::size_t> values;  ///< The columns whose role is `value`.
    std::vector<std::size_t> series;  ///< The columns that are numbered like components, ascending.
    std::vector<std::string> notes;   ///< What was left out without the user asking.

    [[nodiscard]] bool in_series(std::size_t column) const { return std::ranges::binary_search(series, column); }

    /// Whether a word vouches for the column, as in "PC1", and not only a program's "V1" or "1".
    [[nodiscard]] bool is_component(std::size_t column) const {
        return in_series(column) && folded(header[column]).find_first_of("0123456789") > 1;
    }

    /// For messages: "column 3 ('PC2')".
    [[nodiscard]] std::string describe(std::size_t column) const {
        return message("column ", column + 1,
                       header[column].empty() ? "" : message(" (", excerpt(header[column]), ")"));
    }
};

/// The most columns whose headings differ only in a small number at the end, if they are at least a third of all.
[[nodiscard]] inline std::vector<std::size_t> find_series(const Record& header) {
    std::map<std::string, std::vector<std::size_t>> by_stem;
    const auto stem_size = [&](std::size_t column) { return header[column].find_last_not_of("0123456789") + 1; };
    const auto number = [&](std::size_t column) { return to_index(header[column].substr(stem_size(column))); };
    for (std::size_t column = 0; column < header.fields.size(); ++column) {
        if (number(column) >= 0) {
            by_stem[folded(header[column].substr(0, stem_size(column)))].push_back(column);
        }
    }
    std::vector<std::size_t> best;
    for (const auto& [stem, columns] : by_stem) {
        const auto is_small = [&, most = 2 * std::ssize(columns)](std::size_t column) {
            return number(column) <= most;
        };
        best = columns.size() > best.size() && std::ranges::all_of(columns, is_small) ? columns : best;
    }
    return best.size() > 1 && 3 * best.size() + 1 >= header.filled() ? best : std::vector<std::size_t>();
}

/// Whether `test` holds for more than half of a column.
[[nodiscard]] inline bool mostly(std::span<const Record> rows, std::size_t column, bool (*test)(std::string_view)) {
    const auto count = std::count_if(rows.begin(), rows.end(), [&](const Record& row) { return test(row[column]); });
    return 2 * static_cast<std::size_t>(count) > rows.size();
}

/// Whether `columns` of `row` read 0, 1, 2... or 1, 2, 3..., as the headings that pandas and others make up do.
[[nodiscard]] inline bool counts_up(const Record& row, std::span<const std::size_t> columns) {
    std::size_t expected = !columns.empty() && row[columns[0]] == "1" ? 1 : 0;
    return !columns.empty() && std::all_of(columns.begin(), columns.end(), [&](std::size_t column) {
        return row[column] == std::to_string(expected++);
    });
}

[[nodiscard]] inline bool guess_header(const TableShape& shape, std::string_view file) {
    const Record& top = shape.rows[0];
    const auto below = std::span(shape.rows).subspan(1);
    std::vector<std::size_t> columns;  // Those with numbers below, which alone can tell a heading from a value.
    for (std::size_t column = shape.first; column < std::min(shape.end, top.fields.size()); ++column) {
        if (shape.has_short_header() || !mostly(below, column, is_text)) {
            columns.push_back(column);
        }
    }
    const bool numbers_first = !columns.empty() && columns[0] == shape.first;
    const auto rest = std::span(columns).subspan(numbers_first && columns.size() > 1 ? 1 : 0);
    if (std::all_of(rest.begin(), rest.end(), [&](std::size_t column) { return is_text(top[column]); })) {
        return true;
    }
    if (shape.has_short_header()) {
        return counts_up(top, columns);
    }
    if (is_names_heading(top[shape.first]) && !below.empty()) {
        // An empty corner above fractions is a missing value instead.
        return !top[shape.first].empty() || !numbers_first || counts_up(top, rest);
    }
    if (!counts_up(top, columns)) {
        return false;
    }
    // Fractions in the rows below prove that a row which counts up is a header, unless it has a name as they do.
    const auto has_fractions = [&](std::size_t column) { return mostly(below, column, is_fraction); };
    const bool fractions =
        2 * std::ranges::count_if(columns, has_fractions) > std::ssize(columns) && columns.size() > 1;
    if (fractions == is_text(top[shape.first])) {
        throw FileError(file, "line ", top.line, " counts up from ", top[columns[0]],
                        ", so it could be a header or data; say which with `header=true` or `header=false`");
    }
    return fractions;
}

/// Whether `field` could as well be a whole number with a thousands separator, like 1,234.
[[nodiscard]] inline bool could_be_thousands(std::string_view field) {
    field.remove_prefix(field.starts_with('-') ? 1 : 0);
    const std::size_t comma = field.find(',');
    return comma >= 1 && comma <= 3 && field.size() == comma + 4 && field[0] != '0' &&
           is_digits(field.substr(comma + 1));
}

[[nodiscard]] inline char guess_decimal(const MatrixLayout& layout, std::string_view file) {
    Index commas = 0;  // More than points.
    bool is_sure = false;
    std::string doubt;
    for (const Record& row : layout.shape.rows) {
        for (const std::size_t column : layout.values) {
            const bool has_comma = row[column].find(',') != npos && is_number(row[column]);
            commas += has_comma ? 1 : row[column].find('.') != npos ? -1 : 0;
            is_sure = is_sure || (has_comma && !could_be_thousands(row[column]));
            if (has_comma && doubt.empty()) {
                doubt = message("line ", row.line, ", ", layout.describe(column), ": ", excerpt(row[column]));
            }
        }
    }
    if (commas > 0 && !is_sure) {
        throw FileError(file, doubt, " could have a decimal comma or a thousands separator; ",
                        "give `decimal=comma`, or save the file without thousands separators");
    }
    return commas > 0 ? ',' : '.';
}

/// A position comes first, as that is what the errors suggest, and pandas' headings are numbers too.
inline void ignore_column(MatrixLayout& layout, const std::string& wanted, std::string_view file) {
    for (int attempt = 0; attempt < 3; ++attempt) {
        bool found = false;
        for (std::size_t column = 0; column < layout.roles.size(); ++column) {
            const std::string name = attempt == 0 ? std::to_string(column + 1) : std::string(layout.header[column]);
            if (attempt < 2 ? name == wanted : folded(name) == folded(wanted)) {
                layout.roles[column] = Role::ignored;
                found = true;
            }
        }
        if (found) {
            return;
        }
    }
    throw FileError(file, "there is no column ", excerpt(wanted), " to ignore");
}

/// Gives one column the role of naming the rows, if any does.
inline void find_names(MatrixLayout& layout, std::optional<bool> told) {
    auto& roles = layout.roles;
    const auto first = static_cast<std::size_t>(std::find(roles.begin(), roles.end(), Role::value) - roles.begin());
    if (first == roles.size() || told == false) {
        return;
    }
    const auto& rows = layout.shape.rows;
    const auto headed = [&](std::size_t column) {
        return !layout.header.fields.empty() && is_names_heading(layout.header[column]);
    };
    // A column of oddly written values is mostly text too, and must be reported instead.
    const bool has_values = layout.is_component(first) || std::ranges::any_of(rows, [&](const Record& row) {
                                return row[first].find_first_of(".,") != npos && is_number(row[first]);
                            });
    if (told == true || (mostly(rows, first, is_text) && !has_values)) {
        const bool all_empty = has_values && first > 0 && first == layout.shape.first;  // And so taken for a margin.
        roles[all_empty ? 0 : first] = Role::name;
        return;
    }
    roles[first] = headed(first) ? Role::name : Role::value;
    // A data frame whose names are an ordinary column is saved with row numbers in front, or with the names further on.
    for (std::size_t column = first + 1; column < roles.size(); ++column) {
        if (roles[column] == Role::value && headed(column) && mostly(rows, column, is_text)) {
            roles[first] = headed(first) ? Role::ignored : Role::value;
            roles[column] = Role::name;
            return;
        }
    }
}

/// Text beside named components is surely an annotation. Anywhere else it could be damaged data, and is an error.
[[nodiscard]] inline bool is_annotation(const MatrixLayout& layout, std::size_t column) {
    const auto has = [&](bool (*test)(std::string_view)) {
        return std::ranges::any_of(layout.shape.rows, [&](const Record& row) { return test(row[column]); });
    };
    return !layout.series.empty() && layout.is_component(layout.series[0]) && !layout.in_series(column) &&
           !has(is_number) && has(is_text);
}

/// Works out the layout, and leaves `source` at the first row of data.
[[nodiscard]] inline MatrixLayout find_matrix(TextSource& source, const TextOptions& options) {
    const std::string& file = source.name();
    MatrixLayout layout;
    TableShape& shape = layout.shape;
    shape = find_table(source, options.separator, Content::numbers);
    // NumPy writes its header as a comment, which has been skipped.
    const bool past_header = shape.title_lines > 0 && std::ranges::any_of(shape.rows[0].fields, is_fraction);
    if (options.header ? *options.header && !past_header : guess_header(shape, file)) {
        layout.header = take_header(shape, source);
    } else {
        source.skip_to(shape.rows[0].line);
    }
    if (shape.rows.empty()) {
        throw FileError(file, "there are no rows of numbers");
    }
    if (const Index lines = shape.title_lines; lines > 0) {
        layout.notes.push_back(message("skipped ", lines, lines == 1 ? " line" : " lines", " above the table"));
    }

    layout.roles.assign(shape.first, Role::ignored);
    layout.roles.resize(shape.end, Role::value);
    for (const std::string& column : options.ignored_columns) {
        ignore_column(layout, column, file);
    }
    layout.series = find_series(layout.header);
    find_names(layout, options.names);
    for (std::size_t column = 0; column < shape.end; ++column) {
        if (layout.roles[column] == Role::value && is_annotation(layout, column)) {
            layout.roles[column] = Role::ignored;
            layout.notes.push_back(message("left out ", layout.describe(column), ", which holds text"));
        } else if (layout.roles[column] == Role::value) {
            layout.values.push_back(column);
        }
    }
    if (layout.values.empty()) {
        throw FileError(file, "there are no columns of numbers; line ", shape.rows[0].line, " starts with ",
                        excerpt(shape.rows[0][shape.first]));
    }
    layout.decimal = options.decimal ? *options.decimal : guess_decimal(layout, file);
    return layout;
}

}  // namespace skim::io::detail
