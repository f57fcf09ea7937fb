#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "skim/io/array/names.hpp"
#include "skim/io/system/outputs.hpp"
#include "skim/io/text/fields.hpp"
#include "skim/io/text/formulas.hpp"

namespace skim::io {

namespace detail {

/// Appends `number` in the fewest digits that read back as the same value.
template <typename Number>
void append_number(std::string& text, Number number) {
    if (number == 0) {
        text += '0';  // Counts are mostly zeros, which print far faster so.
        return;
    }
    std::array<char, 32> digits;
    text.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr - digits.data());
}

}  // namespace detail

/// Appends the fields and rows of a table to a text.
class CsvWriter {
public:
    CsvWriter(std::string& text, char separator) : text_(&text), separator_(separator) {}

    /// Adds text, in quotes if a reader could otherwise split it, trim it or take it for missing, and after an
    /// apostrophe if a spreadsheet would run it.
    void add(std::string_view field) {
        separate();
        const std::string_view guard = detail::is_formula(field) ? "'" : "";
        const auto is_special = [](char letter) {
            return letter == ',' || letter == '"' || letter == ';' || letter == '\t' || letter == '\n' ||
                   letter == '\r';
        };
        if (std::none_of(field.begin(), field.end(), is_special) && !field.starts_with(' ') && !field.ends_with(' ') &&
            (field.empty() || !detail::is_missing_label(field))) {
            text_->append(guard).append(field);
            return;
        }
        text_->append(1, '"').append(guard);
        for (const char letter : field) {
            text_->append(letter == '"' ? 2 : 1, letter);
        }
        *text_ += '"';
    }

    /// Adds a number, or an empty field for NaN.
    template <typename Number>
    requires std::is_arithmetic_v<Number>
    void add(Number number) {
        separate();
        if (!std::isnan(number)) {
            detail::append_number(*text_, number);
        }
    }

    void end_row() {
        *text_ += '\n';
        row_started_ = false;
    }

private:
    void separate() {
        if (std::exchange(row_started_, true)) {
            *text_ += separator_;
        }
    }

    std::string* text_;
    char separator_;
    bool row_started_ = false;
};

/// Writes a table as CSV, or as TSV if the output's name ends in .tsv. A further .gz compresses it.
/// @param add_rows Adds and ends `count` rows from row `first`. Several threads call it at once.
inline void write_rows(Output& output, const std::vector<std::string>& headings, Index rows,
                       const std::function<void(CsvWriter&, Index first, Index count)>& add_rows,
                       const Execution& execution = {}) {
    const char separator = detail::stem_of(output.path(), {"tsv"}) ? '\t' : ',';
    std::string head;
    CsvWriter header(head, separator);
    std::ranges::for_each(headings, [&](const std::string& heading) { header.add(heading); });
    header.end_row();
    const auto append = [&](Index first, Index count, std::string& text) {
        CsvWriter csv(text, separator);
        add_rows(csv, first, count);
    };
    output.write({head, rows, detail::step_for(std::ssize(headings)), append}, execution);
}

/// A column of a table that is to be written.
struct Column {
    std::string heading;
    std::function<void(CsvWriter&, Index row)> add;
};

/// The column of the texts or numbers `value_of(row)`.
template <typename ValueOf>
[[nodiscard]] Column column(std::string heading, ValueOf value_of) {
    return {std::move(heading), [value_of](CsvWriter& csv, Index row) { csv.add(value_of(row)); }};
}

namespace detail {

/// Adds a name to the row, or its index where there are no names.
inline void add_name(CsvWriter& csv, const Names& names, Index index) {
    names.empty() ? csv.add(index) : csv.add(names[index]);
}

/// The names of `rows`, or of all rows if that is empty.
[[nodiscard]] inline Column name_column(std::string heading, const Names& names, std::span<const Index> rows = {}) {
    return {std::move(heading),
            [&names, rows](CsvWriter& csv, Index row) { add_name(csv, names, rows.empty() ? row : rows[row]); }};
}

}  // namespace detail

/// Writes `columns` as `write_rows()` does.
inline void write_table(Output& output, const std::vector<Column>& columns, Index rows,
                        const Execution& execution = {}) {
    std::vector<std::string> headings(columns.size());
    std::ranges::transform(columns, headings.begin(), &Column::heading);
    const auto add_rows = [&](CsvWriter& csv, Index first, Index count) {
        for (Index row = first; row < first + count; ++row) {
            for (const Column& one : columns) {
                one.add(csv, row);
            }
            csv.end_row();
        }
    };
    write_rows(output, headings, rows, add_rows, execution);
}

}  // namespace skim::io
