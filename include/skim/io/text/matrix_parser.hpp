#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "skim/io/array/names.hpp"
#include "skim/io/text/matrix_layout.hpp"

namespace skim::io::detail {

/// Turns one chunk of text after another into names and values. Each thread needs its own.
class MatrixParser {
public:
    MatrixParser(const MatrixLayout& layout, std::string_view file) : layout_(&layout), file_(file) {}

    void parse(const TextChunk& chunk) {
        const std::size_t cols = layout_->values.size();
        names_.clear();
        size_ = 0;
        RecordCursor cursor{chunk.text, layout_->shape.separator, chunk.line};
        while (!cursor.text.empty()) {
            values_.resize(std::max(values_.size(), size_ + cols));
            if (read_plain_row(cursor) || read_any_row(cursor)) {
                size_ += cols;
            }
        }
    }

    [[nodiscard]] std::span<const double> values() const { return std::span(values_).first(size_); }
    [[nodiscard]] const Names& names() const { return names_; }

private:
    /// The fast path, for a row as programs write it. On anything else it returns false and leaves `cursor` as it was.
    [[gnu::flatten]] bool read_plain_row(RecordCursor& cursor) {
        const char separator = cursor.separator;
        const char decimal = layout_->decimal;
        if (separator == decimal || layout_->shape.first > 0) {
            return false;
        }
        const char* const last = cursor.text.data() + cursor.text.size();
        const char* at = cursor.text.data();
        double* value = values_.data() + size_;
        std::optional<std::string_view> name;
        std::size_t remaining = layout_->roles.size();
        for (const Role role : layout_->roles) {
            if (role == Role::value) {
                at = scan_number(at, last, decimal, *value++);
            } else {
                std::string_view text;
                at = scan_text(at, separator, text);
                name = role == Role::name ? text : name;
            }
            if (at == nullptr || (--remaining > 0 && *at++ != separator)) {
                return false;
            }
        }
        at += *at == separator ? 1 : 0;
        at += *at == '\r' ? 1 : 0;
        if (*at != '\n') {
            return false;
        }
        if (name) {
            names_.push_back(unguarded(*name));
        }
        cursor.text = {at + 1, last};
        ++cursor.line;
        return true;
    }

    /// Reads a field that needs no trimming or unescaping. Returns its end, or null.
    static const char* scan_text(const char* first, char separator, std::string_view& text) {
        const bool quoted = *first == '"';
        first += quoted ? 1 : 0;
        const char stop = quoted ? '"' : separator;
        const char* end = first;
        while (*end != stop && *end != '\n' && *end != '\r') {
            ++end;
        }
        text = {first, end};
        if (quoted) {
            return *end == '"' ? end + 1 : nullptr;
        }
        return text.empty() || is_space(text.front()) || is_space(text.back()) ? nullptr : end;
    }

    /// Returns false for a blank row.
    bool read_any_row(RecordCursor& cursor) {
        cursor.read(record_);
        if (record_.is_blank()) {
            return false;
        }
        layout_->shape.check(record_, file_);
        double* value = values_.data() + size_;
        for (std::size_t column = 0; column < layout_->roles.size(); ++column) {
            if (layout_->roles[column] == Role::name) {
                names_.push_back(record_[column]);
            } else if (layout_->roles[column] == Role::value) {
                const std::optional<double> number = to_number(record_[column], layout_->decimal);
                if (!number) {
                    throw FileError(file_, "line ", record_.line, ", ", layout_->describe(column), ": ", fault(column));
                }
                *value++ = *number;
            }
        }
        return true;
    }

    /// Why a field is no value, and what may help.
    [[nodiscard]] std::string fault(std::size_t column) const {
        const std::string_view field = record_[column];
        const auto& rows = layout_->shape.rows;
        if (field.empty()) {
            return "the field is empty, and every value must be a finite number";
        }
        std::string hint;
        if (is_number(field)) {
            hint = message(" with a decimal ", layout_->decimal == '.' ? "point" : "comma", "; see `decimal`");
        } else if (rows.size() > 1 && mostly(rows, column, is_text)) {
            hint = message("; if the column holds labels, leave it out with `ignore_column=", column + 1, "`");
        } else if (is_text(field) && layout_->header.fields.empty() && record_.line == rows[0].line) {
            hint = "; if this line is a header, give `header=true`";
        } else if (is_text(field) && column == layout_->shape.first) {
            hint = "; if the column holds names, give `names=true`";
        }
        return message(excerpt(field), " is not a finite number", hint);
    }

    const MatrixLayout* layout_;
    std::string_view file_;
    Record record_;
    Names names_;
    std::vector<double> values_;  ///< Never shrinks, so it is zeroed only once.
    std::size_t size_ = 0;
};

}  // namespace skim::io::detail
