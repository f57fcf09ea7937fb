#pragma once

// Finds the table in a text file: its separator, its columns and its first row.

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "skim/io/text/text_source.hpp"

namespace skim::io::detail {

/// What a table should hold, which guides the guesses.
enum class Content { numbers, strings, list };

/// Where a table lies in its file, judged by the first rows.
struct TableShape {
    char separator = ',';
    std::size_t first = 0;     ///< Columns before this one are an empty margin.
    std::size_t end = 0;       ///< And so are those from this one on.
    std::vector<Record> rows;  ///< The first rows that are not blank, from the header on if there is one.
    Index title_lines = 0;     ///< How many rows of text stood above the table.

    [[nodiscard]] std::size_t width() const { return end - first; }

    /// R leaves out the heading of the row names, so its header is one field short.
    [[nodiscard]] bool has_short_header() const {
        return rows.size() > 1 && width() > 1 && !rows[0][first].empty() && rows[0].filled() == width() - 1 &&
               rows[0].fields.size() + 1 == rows[1].fields.size();
    }

    /// Throws unless `record` has the table's columns and nothing in its margins.
    void check(const Record& record, std::string_view file) const {
        if (record.unclosed) {
            throw FileError(file, "line ", record.line, ", column ", record.fields.size(), ": a quote is never closed");
        }
        bool fits = record.fields.size() >= end;
        for (std::size_t column = 0; column < record.fields.size(); ++column) {
            fits = fits && (record[column].empty() || (column >= first && column < end));
        }
        if (!fits) {
            throw FileError(file, "line ", record.line, ": expected ", width(), " columns as in the other rows, found ",
                            record.fields.size() < end ? record.fields.size() : std::max(record.filled(), end + 1));
        }
    }
};

[[nodiscard]] inline std::vector<Record> first_records(std::string_view head, char separator) {
    constexpr std::size_t most = 100;
    std::vector<Record> records;
    RecordCursor cursor{head, separator};
    while (!cursor.text.empty() && records.size() < most) {
        Record record;
        cursor.read(record);
        const bool is_excel_hint = record.line == 1 && head.starts_with("sep=");
        if (!is_excel_hint && (record.filled() > 0 || (record.unclosed && records.empty()))) {
            records.push_back(std::move(record));
        }
    }
    return records;
}

/// The commonest number of fields, or the larger of two equally common, and how many records have it.
[[nodiscard]] inline std::pair<std::size_t, Index> usual_size(std::span<const Record> records) {
    std::map<std::size_t, Index> counts;
    std::pair<std::size_t, Index> best;
    for (const Record& record : records) {
        const std::size_t size = record.fields.size();
        // Comments may outnumber the rows of a small table.
        const Index count = counts[size] += record[0].starts_with('#') ? 0 : 1;
        if (std::tie(count, size) > std::tie(best.second, best.first)) {
            best = {size, count};
        }
    }
    return best;
}

/// Whether the first fields all differ, as the names of cells do.
[[nodiscard]] inline bool start_with_names(std::span<const Record> records) {
    std::set<std::string_view> seen;
    return std::ranges::all_of(
        records, [&](const Record& record) { return record[0].starts_with('#') || seen.insert(record[0]).second; });
}

/// The separator that yields the most numbers, where numbers are expected, and then the most rows of one width.
[[nodiscard]] inline char guess_separator(std::string_view head, Content content) {
    char best = ',';
    std::pair<Index, Index> best_score;
    for (const char separator : separators) {
        // Names and labels hold spaces far more often than spaces separate them.
        const bool unlikely =
            separator == ' ' && content != Content::numbers && (content == Content::list || best_score.second > 0);
        if (unlikely || head.find(separator) == npos) {
            continue;
        }
        const std::vector<Record> records = first_records(head, separator);
        if (separator == ' ' && content == Content::strings && head.find('"') == npos && !start_with_names(records)) {
            continue;  // One column of labels such as "B cell".
        }
        const auto [size, agreeing] = usual_size(records);
        std::pair<Index, Index> score = {0, agreeing};
        for (const Record& record : records) {
            if (content == Content::numbers && record.fields.size() == size) {
                score.first += std::count_if(record.fields.begin(), record.fields.end(), is_number);
            }
        }
        if (size > 1 && score > best_score) {
            best = separator;
            best_score = score;
        }
    }
    return best;
}

/// Whether the fields after the name are numbers, or a lone field is.
[[nodiscard]] inline bool looks_like_values(const Record& record) {
    const auto numbers = static_cast<std::size_t>(std::count_if(record.fields.begin(), record.fields.end(), is_number));
    return numbers > 0 && numbers + 1 >= record.filled();
}

/// Whether `record` is about as wide as the table.
[[nodiscard]] inline bool spans(const Record& record, const TableShape& shape) {
    return record.filled() + 1 >= shape.width() && record.filled() <= shape.width() &&
           record.fields.size() + 1 >= shape.end;
}

/// Whether `rows` reach something that is surely a header before any other full row.
[[nodiscard]] inline bool header_follows(std::span<const Record> rows, const TableShape& shape, Content content) {
    for (const Record& row : rows) {
        const auto words = static_cast<std::size_t>(std::count_if(row.fields.begin(), row.fields.end(), is_text));
        if (spans(row, shape) &&
            (is_names_heading(row[shape.first]) || (content == Content::numbers && words == row.filled()))) {
            return true;
        }
        if (row.filled() == shape.width() && !row[0].starts_with('#')) {
            break;
        }
    }
    return false;
}

/// Whether `rows[0]` is a title, a comment or a note of the export, and so no part of the table. In doubt it is not,
/// since a damaged first cell must be reported rather than skipped.
[[nodiscard]] inline bool is_title(std::span<const Record> rows, const TableShape& shape, Content content) {
    if (rows.size() < 2 || rows[0].unclosed) {
        return false;
    }
    const Record& row = rows[0];
    const Record& next = rows[1];
    const bool is_comment = row[0].starts_with('#');
    const bool is_full = row.filled() == shape.width();
    const bool gap = next.line > row.line + 1;
    if (shape.width() == 1 && content == Content::list) {
        return is_comment;
    }
    const bool is_header = is_names_heading(row[shape.first]) && row.fields.size() >= shape.end;
    if (spans(row, shape) && (is_header || (is_full && shape.width() > 2 && !is_comment))) {
        return false;
    }
    if (header_follows(rows.subspan(1), shape, content)) {
        return is_comment || gap || !is_full;
    }
    if (is_comment) {
        return !spans(row, shape) || next[0].starts_with('#');
    }
    if (looks_like_values(row) || (row.filled() > 1 && is_names_heading(row[shape.first]))) {
        return false;
    }
    if (spans(row, shape)) {
        return gap && !is_full;  // In a narrow table a title is as wide as a header.
    }
    // What is left is narrower or wider than the table. It is a header only straight above numbers in as many fields.
    const bool is_above_numbers = content == Content::numbers && !gap && looks_like_values(next);
    const bool heads_them = is_above_numbers && row.fields.size() == next.fields.size();
    return !heads_them;
}

/// Sets the margins, which are the outer columns that no full row fills.
inline void find_margins(TableShape& shape) {
    const std::size_t size = usual_size(shape.rows).first;
    shape.first = size;
    for (const Record& row : shape.rows) {
        for (std::size_t column = 0; column < size && row.fields.size() == size; ++column) {
            if (!row[column].empty() || row.unclosed) {
                shape.first = std::min(shape.first, column);
                shape.end = std::max(shape.end, column + 1);
            }
        }
    }
}

[[nodiscard]] inline TableShape find_table(const TextSource& source, std::optional<char> separator, Content content) {
    TableShape shape;
    shape.separator = separator ? *separator : guess_separator(source.head(), content);
    shape.rows = first_records(source.head(), shape.separator);
    if (shape.rows.empty()) {
        throw FileError(source.name(), "the file is empty");
    }
    find_margins(shape);
    while (is_title(shape.rows, shape, content)) {
        shape.rows.erase(shape.rows.begin());
        ++shape.title_lines;
    }
    if (shape.rows[0].unclosed) {
        shape.check(shape.rows[0], source.name());
    }
    return shape;
}

/// Removes the header from the table's rows and from `source`, and returns it with a field for every column.
inline Record take_header(TableShape& shape, TextSource& source) {
    const bool is_short = shape.has_short_header();
    Record header = std::move(shape.rows[0]);
    shape.rows.erase(shape.rows.begin());
    if (is_short) {
        header.fields.emplace(header.fields.begin() + static_cast<std::ptrdiff_t>(shape.first));
    }
    shape.check(header, source.name());
    Index next_line = header.line + 1;
    for (const std::string& field : header.fields) {
        next_line += count_lines(field);
    }
    source.skip_to(next_line);
    return header;
}

}  // namespace skim::io::detail
