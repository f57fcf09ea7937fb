#pragma once

// Finds the table in a text file: its separator, its columns and its first row.

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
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

/// "# made by hand" is a comment, but "#12" is a name.
[[nodiscard]] inline bool is_comment(const Record& record) {
    return record[0] == "#" || record[0].starts_with("##") ||
           (record[0].starts_with('#') && record[0].find(' ') != npos);
}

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
        counts[size] += is_comment(record) ? 0 : 1;  // Comments may outnumber the rows of a small table.
        best =
            std::pair(counts[size], size) > std::pair(best.second, best.first) ? std::pair(size, counts[size]) : best;
    }
    return best;
}

/// The separator that yields the most numbers, where numbers are expected, and then the most rows of one width.
[[nodiscard]] inline char guess_separator(std::string_view head, Content content) {
    char best = ',';
    std::pair<Index, Index> best_score;
    for (const char separator : separators) {
        const std::vector<Record> records = first_records(head.find(separator) == npos ? "" : head, separator);
        // Spaces separate text only if nothing else does, and the first words are names and not the "B" of "B cell".
        std::set<std::string_view> seen;
        const auto is_name = [&](const Record& row) { return is_comment(row) || seen.insert(row[0]).second; };
        if (separator == ' ' && content != Content::numbers &&
            (content == Content::list || best_score.second > 0 ||
             (head.find('"') == npos && !std::ranges::all_of(records, is_name)))) {
            continue;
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

/// Whether `rows[0]` is a title, a comment or a note of the export, and so no part of the table. In doubt it is not,
/// since a damaged first cell must be reported rather than skipped.
[[nodiscard]] inline bool is_title(std::span<const Record> rows, const TableShape& shape, Content content) {
    const auto is_full = [&](const Record& row) { return row.filled() == shape.width(); };
    const auto is_header = [&](const Record& row) {
        const auto words = static_cast<std::size_t>(std::ranges::count_if(row.fields, is_text));
        return spans(row, shape) &&
               (is_names_heading(row[shape.first]) || (content == Content::numbers && words == row.filled()));
    };
    const Record& row = rows[0];
    const Record& next = rows[1];
    if (shape.width() == 1 && content == Content::list) {
        return is_comment(row);
    }
    const bool has_corner = is_names_heading(row[shape.first]);
    if (row.unclosed || (spans(row, shape) && has_corner && row.fields.size() >= shape.end)) {
        return false;
    }
    const auto below = std::find_if(rows.begin() + 1, rows.end(), [&](const Record& other) {
        return is_header(other) || (is_full(other) && !is_comment(other));
    });
    const bool header_follows = below != rows.end() && is_header(*below);
    const bool gap = next.line > row.line + 1;
    if (is_comment(row)) {
        return header_follows || !spans(row, shape) || (is_comment(next) && !looks_like_values(row));
    }
    if (header_follows) {
        return !is_full(row) || (gap && shape.width() <= 2);  // In a narrow table a title is as wide as a header.
    }
    if (looks_like_values(row) || (row.filled() > 1 && has_corner)) {
        return false;
    }
    // A row of another width is a header only straight above numbers in as many fields.
    return spans(row, shape) ? gap && !is_full(row)
                             : content != Content::numbers || gap || !looks_like_values(next) ||
                                   row.fields.size() != next.fields.size();
}

[[nodiscard]] inline TableShape find_table(const TextSource& source, std::optional<char> separator, Content content) {
    TableShape shape;
    shape.separator = separator ? *separator : guess_separator(source.head(), content);
    shape.rows = first_records(source.head(), shape.separator);
    if (shape.rows.empty()) {
        throw FileError(source.name(), "the file is empty");
    }
    // The margins are the outer columns that no full row fills.
    const std::size_t size = shape.first = usual_size(shape.rows).first;
    for (const Record& row : shape.rows) {
        for (std::size_t column = 0; column < size && row.fields.size() == size; ++column) {
            if (!row[column].empty() || row.unclosed) {
                shape.first = std::min(shape.first, column);
                shape.end = std::max(shape.end, column + 1);
            }
        }
    }
    while (shape.rows.size() > 1 && is_title(shape.rows, shape, content)) {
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
