#pragma once

// Decides what the rows and columns of a numeric table mean. Where a file could mean two things, it asks.

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "skim/io/text/table_shape.hpp"
#include "skim/io/text/text_options.hpp"

namespace skim::io::detail {

/// Whether `heading` names an axis of an embedding, like "PC_1" or "harmony3".
[[nodiscard]] inline bool is_component(std::string_view heading) {
    const std::size_t stem = heading.find_last_not_of("0123456789") + 1;
    return stem < heading.size() && is_one_of(heading.substr(0, stem), {"pc", "pca", "xpca", "harmony", "lsi", "scvi",
                                                                        "umap", "tsne", "dim", "comp", "component"});
}

enum class Role : char { value, name, ignored };

struct MatrixLayout {
    TableShape shape;  ///< Its rows are now data only.
    Record header;     ///< Without fields if the file has none.
    char decimal = '.';
    std::vector<Role> roles;          ///< For each column up to `shape.end`.
    std::vector<std::size_t> values;  ///< The columns whose role is `value`.
    std::vector<std::string> notes;   ///< What was left out without the user asking.

    /// Whether most of the columns that hold values are named as components.
    [[nodiscard]] bool is_embedding() const {
        return 2 * std::count_if(header.fields.begin(), header.fields.end(), is_component) >
               std::count(roles.begin(), roles.end(), Role::value);
    }

    /// For messages: "column 3 ('PC2')".
    [[nodiscard]] std::string describe(std::size_t column) const {
        return message("column ", column + 1,
                       header[column].empty() ? "" : message(" (", excerpt(header[column]), ")"));
    }
};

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

/// Whether a first row that counts up is a header. Fractions in all the rows below prove it.
[[nodiscard]] inline bool is_counting_header(const TableShape& shape, std::span<const std::size_t> columns,
                                             std::string_view file) {
    const auto below = std::span(shape.rows).subspan(1);
    std::size_t whole = 0;
    for (const Record& row : below) {
        for (const std::size_t column : columns) {
            whole += row[column].find_first_of(".,eE") == npos ? 1U : 0U;
        }
    }
    const bool is_named = is_text(shape.rows[0][shape.first]);
    const bool fractions = columns.size() > 2 ? 2 * whole < below.size() * columns.size() : whole == 0;
    if (fractions && !is_named && columns.size() > 1 && !below.empty()) {
        return true;
    }
    if (is_named && (columns.size() == 1 || !fractions)) {
        return false;
    }
    throw FileError(file, "line ", shape.rows[0].line, " counts up from ", shape.rows[0][columns[0]],
                    ", so it could be a header or data; say which with `header=true` or `header=false`");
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
    return counts_up(top, columns) && is_counting_header(shape, columns, file);
}

/// Whether `field` could as well be a whole number with a thousands separator, like 1,234.
[[nodiscard]] inline bool could_be_thousands(std::string_view field) {
    field.remove_prefix(field.starts_with('-') ? 1 : 0);
    const std::size_t comma = field.find(',');
    return comma >= 1 && comma <= 3 && field.size() == comma + 4 && field[0] != '0' &&
           is_digits(field.substr(comma + 1));
}

[[nodiscard]] inline char guess_decimal(const MatrixLayout& layout, std::string_view file) {
    Index points = 0;
    Index commas = 0;
    Index doubtful = 0;
    std::string example;
    for (const Record& row : layout.shape.rows) {
        for (const std::size_t column : layout.values) {
            const std::string_view field = row[column];
            points += field.find('.') != npos ? 1 : 0;
            if (field.find(',') != npos && is_number(field)) {
                ++commas;
                if (could_be_thousands(field) && doubtful++ == 0) {
                    example = message("line ", row.line, ", ", layout.describe(column), ": ", excerpt(field));
                }
            }
        }
    }
    if (commas > points && commas == doubtful) {
        throw FileError(file, example, " could have a decimal comma or a thousands separator; ",
                        "give `decimal=comma`, or save the file without thousands separators");
    }
    return commas > points ? ',' : '.';
}

inline void ignore_column(MatrixLayout& layout, const std::string& wanted, std::string_view file) {
    const auto mark = [&](const auto& matches) {
        bool found = false;
        for (std::size_t column = 0; column < layout.roles.size(); ++column) {
            if (matches(column)) {
                layout.roles[column] = Role::ignored;
                found = true;
            }
        }
        return found;
    };
    // A position comes first, as that is what the errors suggest, and pandas' headings are numbers too.
    if (!mark([&](std::size_t column) { return std::to_string(column + 1) == wanted; }) &&
        !mark([&](std::size_t column) { return layout.header[column] == wanted; }) &&
        !mark([&](std::size_t column) { return folded(layout.header[column]) == folded(wanted); })) {
        throw FileError(file, "there is no column ", excerpt(wanted), " to ignore");
    }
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
    const bool has_values =
        is_component(layout.header[first]) || std::any_of(rows.begin(), rows.end(), [&](const Record& row) {
            return row[first].find_first_of(".,") != npos && is_number(row[first]);
        });
    if (told == true || (mostly(rows, first, is_text) && !has_values)) {
        roles[first] = Role::name;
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
inline void ignore_annotations(MatrixLayout& layout) {
    const std::vector<Role> before = layout.roles;
    std::vector<std::string> notes;
    for (std::size_t column = 0; column < layout.roles.size(); ++column) {
        const auto has = [&](bool (*test)(std::string_view)) {
            return std::any_of(layout.shape.rows.begin(), layout.shape.rows.end(),
                               [&](const Record& row) { return test(row[column]); });
        };
        if (layout.roles[column] == Role::value && !is_component(layout.header[column]) && !has(is_number) &&
            has(is_text)) {
            layout.roles[column] = Role::ignored;
            notes.push_back(message("left out ", layout.describe(column), ", which holds text"));
        }
    }
    if (layout.is_embedding()) {
        layout.notes.insert(layout.notes.end(), notes.begin(), notes.end());
    } else {
        layout.roles = before;
    }
}

/// Works out the layout, and leaves `source` at the first row of data.
[[nodiscard]] inline MatrixLayout find_matrix(TextSource& source, const TextOptions& options) {
    const std::string& file = source.name();
    MatrixLayout layout;
    TableShape& shape = layout.shape;
    shape = find_table(source, options.separator, Content::numbers);
    if (options.header ? *options.header : guess_header(shape, file)) {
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
    find_names(layout, options.names);
    ignore_annotations(layout);
    for (std::size_t column = 0; column < shape.end; ++column) {
        if (layout.roles[column] == Role::value) {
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
