#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "skim/io/array/names.hpp"
#include "skim/io/text/table_shape.hpp"

namespace skim::io {

namespace detail {

[[nodiscard]] inline std::optional<std::size_t> find_place(std::string_view wanted,
                                                           std::span<const std::string> headings,
                                                           std::string_view file) {
    std::optional<std::size_t> found;
    for (const bool exact : {true, false}) {
        for (std::size_t at = 0; at < headings.size(); ++at) {
            if ((exact ? headings[at] == wanted : folded(headings[at]) == folded(wanted)) && std::exchange(found, at)) {
                throw FileError(file, "more than one column is called ", excerpt(wanted));
            }
        }
        if (found) {
            break;
        }
    }
    return found;
}

[[nodiscard]] inline std::size_t place_of(std::string_view wanted, std::span<const std::string> headings,
                                          std::string_view file) {
    if (const std::optional<std::size_t> place = find_place(wanted, headings, file)) {
        return *place;
    }
    throw FileError(file, "there is no column ", excerpt(wanted), "; it has ", listing(headings));
}

}  // namespace detail

/// A table of strings, such as the labels of cells.
struct TextTable {
    std::string file;                   ///< What messages call it.
    std::vector<std::string> headings;  ///< One a column, and empty where the file gives none.
    std::vector<Names> columns;         ///< At least one, all of one length.

    [[nodiscard]] Index rows() const { return columns.front().size(); }

    /// The column with this heading, or else the only one that differs just in case, spaces or punctuation.
    [[nodiscard]] const Names* find(std::string_view heading) const {
        const std::optional<std::size_t> place = detail::find_place(heading, headings, file);
        return place ? &columns[*place] : nullptr;
    }

    /// Like `find()`, but throws a `FileError` that lists the headings if there is no such column.
    [[nodiscard]] const Names& column(std::string_view heading) const {
        return columns[detail::place_of(heading, headings, file)];
    }
};

namespace detail {

/// Columns after the first whose heading is not `wanted` are left empty, which spares their memory.
[[nodiscard]] inline TextTable read_strings(const std::string& path, Content content,
                                            const std::function<bool(std::string_view heading)>& wanted = {}) {
    TextSource source(path);
    TableShape shape = find_table(source, {}, content);
    Record header;
    const std::vector<std::string>& top = shape.rows[0].fields;
    if (content == Content::strings || is_list_heading(shape.rows[0][shape.first]) ||
        std::any_of(top.begin(), top.end(), is_cell_heading) || shape.has_short_header()) {
        header = take_header(shape, source);
    } else {
        source.skip_to(shape.rows[0].line);
    }
    TextTable table{source.name(), {}, std::vector<Names>(shape.width())};
    std::vector<std::size_t> kept;
    for (std::size_t column = shape.first; column < shape.end; ++column) {
        table.headings.emplace_back(header[column]);
        if (kept.empty() || !wanted || wanted(header[column])) {
            kept.push_back(column);
        }
    }
    source.each_record(shape.separator, [&](const Record& record) {
        shape.check(record, table.file);
        for (const std::size_t column : kept) {
            table.columns[column - shape.first].push_back(record[column]);
        }
    });
    return table;
}

}  // namespace detail

/// Reads a table with a header, by the same rules of separators, quotes and titles as `read_text_matrix()`.
[[nodiscard]] inline TextTable read_text_table(const std::string& path) {
    return detail::read_strings(path, detail::Content::strings);
}

/// Reads a list of names, one a line, which may hold spaces and may have further columns beside them.
/// The first line is a header only if it starts with a usual heading, such as "cell", "gene", "index" or nothing.
[[nodiscard]] inline TextTable read_text_list(const std::string& path) {
    return detail::read_strings(path, detail::Content::list);
}

}  // namespace skim::io
