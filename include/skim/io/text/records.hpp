#pragma once

// The grammar of delimited text: records and their quoted fields.

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "skim/io/text/fields.hpp"
#include "skim/io/text/formulas.hpp"

namespace skim::io::detail {

/// In order of preference. A space stands for any run of spaces.
inline constexpr std::string_view separators = "\t;, ";

/// One row of a table, without its quotes and the spaces around its fields.
struct Record {
    std::vector<std::string> fields;
    std::vector<bool> quoted = {};  ///< For each field, as it was read.
    Index line = 0;                 ///< Where it starts, from 1.
    bool unclosed = false;          ///< The text ended inside the quotes of its last field.

    [[nodiscard]] std::size_t filled() const {
        return static_cast<std::size_t>(
            std::count_if(fields.begin(), fields.end(), [](const std::string& field) { return !field.empty(); }));
    }

    [[nodiscard]] bool all_quoted() const { return std::find(quoted.begin(), quoted.end(), false) == quoted.end(); }

    [[nodiscard]] bool is_blank() const { return !unclosed && std::ranges::all_of(fields, &std::string::empty); }

    /// A field, or nothing where the record is too short.
    [[nodiscard]] std::string_view operator[](std::size_t column) const {
        return column < fields.size() ? std::string_view(fields[column]) : std::string_view();
    }
};

[[nodiscard]] constexpr bool is_space(char letter) {
    return letter == ' ' || letter == '\t' || letter == '\r';
}

[[nodiscard]] inline Index count_letter(std::string_view text, char wanted) {
    // Counting in a byte lets the compiler use vectors, which matters for the short lines of Matrix Market.
    constexpr std::size_t stretch = 240;
    Index total = 0;
    for (std::size_t at = 0; at < text.size(); at += stretch) {
        unsigned char count = 0;
        for (const char letter : text.substr(at, stretch)) {
            count += letter == wanted ? 1 : 0;
        }
        total += count;
    }
    return total;
}

[[nodiscard]] inline Index count_lines(std::string_view text) {
    return count_letter(text, '\n');
}

/// The quote that closes the one at `opening`, or `npos`. Two quotes together stand for one.
[[nodiscard]] inline std::size_t closing_quote(std::string_view text, std::size_t opening) {
    std::size_t at = text.find('"', opening + 1);
    while (at != npos && at + 1 < text.size() && text[at + 1] == '"') {
        at = text.find('"', at + 2);
    }
    return at;
}

/// A quote is special only at the start of a field. Elsewhere it is a letter like any other.
[[nodiscard]] inline bool opens_field(std::string_view text, std::size_t quote, char separator) {
    while (quote > 0 && text[quote - 1] != separator && is_space(text[quote - 1])) {
        --quote;
    }
    return quote == 0 || text[quote - 1] == separator || text[quote - 1] == '\n';
}

/// The length of the whole records that `text` starts with.
[[nodiscard]] inline std::size_t whole_records(std::string_view text, char separator) {
    std::size_t length = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const std::size_t quote = text.find('"', at);
        if (const std::size_t end = text.substr(at, quote - at).rfind('\n'); end != npos) {
            length = at + end + 1;
        }
        at = quote != npos && opens_field(text, quote, separator) ? closing_quote(text, quote) : quote;
        if (at == npos) {
            break;
        }
    }
    return length;
}

/// Walks through the records of a text that ends with a line break.
struct RecordCursor {
    std::string_view text;  ///< What is still to be read.
    char separator = ',';
    Index line = 1;

    /// Reads the next record, blank or not, reusing the memory of `record`. The text must not be empty.
    void read(Record& record) {
        record.line = line;
        record.unclosed = false;
        record.quoted.clear();
        std::size_t count = 0;
        for (bool more = true; more; ++count) {
            if (count == record.fields.size()) {
                record.fields.emplace_back();
            }
            skip_spaces();
            record.quoted.push_back(text.starts_with('"'));
            record.unclosed = !read_field(record.fields[count]);
            more = !text.empty() && text.front() != '\n';
            text.remove_prefix(text.empty() ? 0 : 1);
        }
        record.fields.resize(count);
        ++line;
    }

private:
    void skip_spaces() {
        while (!text.empty() && is_space(text.front()) && (separator == ' ' || text.front() != separator)) {
            text.remove_prefix(1);
        }
    }

    /// Stops at the separator or line break after the field. Returns false if a quote is never closed.
    bool read_field(std::string& field) {
        field.clear();
        if (text.starts_with('"') && !read_quoted(field)) {
            return false;
        }
        std::size_t end = 0;
        while (end < text.size() && text[end] != separator && text[end] != '\n') {
            ++end;
        }
        std::size_t length = end;
        while (length > 0 && is_space(text[length - 1])) {
            --length;
        }
        field += text.substr(0, length);
        field.erase(0, field.size() - unguarded(field).size());
        text.remove_prefix(end);
        if (const std::size_t next = separator == ' ' ? text.find_first_not_of(" \t\r") : npos;
            next != npos && text[next] == '\n') {
            text.remove_prefix(next);  // Spaces that end a line start no new field.
        }
        return true;
    }

    bool read_quoted(std::string& field) {
        const std::size_t closing = closing_quote(text, 0);
        if (closing == npos) {
            text = {};
            return false;
        }
        for (std::size_t at = 1; at < closing; at += text[at] == '"' ? 2U : 1U) {
            field += text[at];
        }
        line += count_lines(field);
        text.remove_prefix(closing + 1);
        return true;
    }
};

}  // namespace skim::io::detail
