#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "skim/io/system/input_stream.hpp"
#include "skim/io/system/utf8.hpp"
#include "skim/io/text/records.hpp"

namespace skim::io::detail {

/// Whole records, ending with a line break.
struct TextChunk {
    std::string text;
    Index line = 1;  ///< Of its first record.
};

/// Cuts a text file into chunks that can be parsed independently, after a look at its start.
class TextSource {
public:
    explicit TextSource(const std::string& path) : TextSource(InputStream(path)) {}

    explicit TextSource(InputStream stream) : stream_(std::move(stream)) {
        fill(pending_, head_bytes);
        if (pending_.find('\0') != npos) {
            throw FileError(name(), "this is not UTF-8 text: it may be UTF-16, a spreadsheet or another binary file; ",
                            "save it as CSV in UTF-8");
        }
        if (pending_.starts_with("\xEF\xBB\xBF")) {
            pending_.erase(0, 3);
        }
        // Excel for Mac ends lines with a bare carriage return.
        if (pending_.find('\n') >= pending_.size() - 1 && pending_.find('\r') != npos) {
            bare_returns_ = true;
            std::replace(pending_.begin(), pending_.end(), '\r', '\n');
        }
        while (!ended_ && count_lines(pending_) < (pending_.size() < long_head_bytes ? head_lines : 3)) {
            grow(pending_);
        }
    }

    [[nodiscard]] const std::string& name() const { return stream_.name(); }
    [[nodiscard]] const InputStream& stream() const { return stream_; }

    /// The first lines of the file, until `next()` is called.
    [[nodiscard]] std::string_view head() const {
        return std::string_view(pending_).substr(0, pending_.rfind('\n') + 1);
    }

    /// Drops the lines before `line`, which lie within `head()`.
    void skip_to(Index line) {
        std::size_t length = 0;
        for (Index next = line_; next < line; ++next) {
            length = pending_.find('\n', length) + 1;
        }
        pass(std::string_view(pending_).substr(0, length));
        pending_.erase(0, length);
    }

    /// Fills `chunk`, reusing its memory. At the end of the file it is left empty, and the result is false.
    bool next(TextChunk& chunk, char separator) {
        std::string& text = chunk.text;
        // Copying over the old text spares `resize` from zeroing it.
        text.resize(std::max(text.size(), pending_.size()));
        std::copy(pending_.begin(), pending_.end(), text.begin());
        fill_from(text, pending_.size(), chunk_bytes);
        std::size_t length = whole_records(text, separator);
        while (length == 0 && !ended_) {
            grow(text);
            length = whole_records(text, separator);
        }
        length = ended_ ? text.size() : length;
        pending_.assign(text, length);
        text.resize(length);
        chunk.line = line_;
        pass(text);
        return length > 0;
    }

    /// Calls `visit` on each of the remaining records that is not blank.
    template <typename Visit>
    void each_record(char separator, const Visit& visit) {
        Record record;
        for (TextChunk chunk; next(chunk, separator);) {
            for (RecordCursor cursor{chunk.text, separator, chunk.line}; !cursor.text.empty();) {
                cursor.read(record);
                if (!record.is_blank()) {
                    visit(record);
                }
            }
        }
    }

private:
    static constexpr std::size_t head_bytes = 128U << 10U;
    static constexpr std::size_t long_head_bytes = 4U << 20U;
    static constexpr std::size_t chunk_bytes = 256U << 10U;
    static constexpr Index head_lines = 40;

    /// Counts the next lines, which must be UTF-8, as h5ad and JSON can hold nothing else.
    void pass(std::string_view text) {
        const std::size_t sound = utf8_length(text);
        line_ += count_lines(text.substr(0, sound));
        if (sound < text.size()) {
            throw FileError(name(), "line ", line_,
                            " is not UTF-8 text; save the file in UTF-8, or convert it by iconv");
        }
    }

    /// Reads up to `count` bytes, to follow the first `kept` of `text`.
    void fill_from(std::string& text, std::size_t kept, std::size_t count) {
        if (ended_) {
            text.resize(kept);
            return;
        }
        text.resize(kept + count);
        text.resize(kept + stream_.read(std::span(text).subspan(kept)));
        if (bare_returns_) {
            std::replace(text.begin(), text.end(), '\r', '\n');
        }
        ended_ = text.size() < kept + count;
        if (ended_ && !text.ends_with('\n')) {
            text += '\n';
        }
    }

    void fill(std::string& text, std::size_t count) { fill_from(text, text.size(), count); }

    void grow(std::string& text) {
        if (text.size() >= max_record_bytes) {
            throw FileError(name(), "line ", line_, ": the row is longer than the limit of ", max_record_bytes >> 20U,
                            " MB, or a quote is never closed");
        }
        fill(text, std::min(text.size(), max_record_bytes - text.size()));
        // A field costs far more memory than its separator does, so they are counted before any is made.
        Index line = line_;
        for (std::string_view rest = text; std::ssize(rest) > max_columns; ++line) {
            const std::string_view row = rest.substr(0, rest.find('\n'));
            if (std::ssize(row) > max_columns &&
                std::ranges::any_of(separators, [&](char mark) { return count_letter(row, mark) > max_columns; })) {
                throw FileError(name(), "line ", line, ": the row has more than the limit of ", max_columns,
                                " columns");
            }
            rest.remove_prefix(std::min(row.size() + 1, rest.size()));
        }
    }

    InputStream stream_;
    std::string pending_;
    Index line_ = 1;
    bool ended_ = false;
    bool bare_returns_ = false;
};

}  // namespace skim::io::detail
