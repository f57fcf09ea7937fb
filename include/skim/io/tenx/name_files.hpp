#pragma once

// The barcodes or the features beside a Matrix Market file: a list, a table with or without a header, or BED.

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "skim/io/dataset/cell_matching.hpp"
#include "skim/io/system/paths.hpp"
#include "skim/io/text/table_shape.hpp"

namespace skim::io::detail {

enum class Axis { cells, features };

/// What a file says of the cells or the features of a matrix. Each is empty if it does not say.
struct AxisNames {
    Names ids = {};
    Names symbols = {};
    Names types = {};
};

class NameFile {
public:
    /// An empty `path` stands for no file, which fits any matrix and gives no names.
    NameFile(const std::string& path, Axis axis) {
        if (path.empty()) {
            return;
        }
        TextSource source(path);
        const bool may_differ = source.head().find('\t') == npos && (axis == Axis::features || stem_of(path, {"csv"}));
        source.each_record(may_differ ? guess_separator(source.head(), Content::list) : '\t', [&](const Record& row) {
            constexpr std::size_t most_columns = 16;
            if (row.unclosed) {
                throw FileError(source.name(), "line ", row.line, ": a quote is never closed");
            }
            if (columns_.empty() && is_comment(row)) {
                return;
            }
            if (columns_.empty()) {
                columns_.resize(std::min(row.fields.size(), most_columns));
            }
            short_header_ = short_header_ || (lines() == 1 && row.fields.size() == columns_.size() + 1);
            for (std::size_t column = 0; column < columns_.size(); ++column) {
                columns_[column].push_back(row[column]);
            }
        });
        if (columns_.empty()) {
            throw FileError(source.name(), "the file is empty");
        }
    }

    [[nodiscard]] Index lines() const { return columns_.empty() ? 0 : columns_[0].size(); }

    /// Whether it names `count` things. One line more must be a header: a usual heading, or a plain word above names
    /// that are none.
    [[nodiscard]] bool fits(Index count) const {
        const auto is_word = [&](Index line) {
            return columns_[0][line].find_first_of("0123456789") == npos &&
                   columns_[0][line].find_first_of("aeiouy") != npos;
        };
        return columns_.empty() || lines() == count ||
               (count > 0 && lines() == count + 1 && (is_list_heading(columns_[0][0]) || (is_word(0) && !is_word(1))));
    }

    /// The names of the `count` things that it fits.
    [[nodiscard]] AxisNames names(Index count) && {
        if (lines() > count) {
            return by_headings();
        }
        columns_.resize(3);
        const bool has_symbols = !columns_[1].empty() && !columns_[1][0].empty();
        if (!columns_[2].empty() && all_indices(columns_[1]) && all_indices(columns_[2])) {
            return {regions()};
        }
        return {std::move(columns_[0]), has_symbols ? std::move(columns_[1]) : Names(), std::move(columns_[2])};
    }

private:
    /// The first three columns of BED, as "chr1:100-200".
    [[nodiscard]] Names regions() const {
        Names names;
        for (Index row = 0; row < lines(); ++row) {
            names.push_back(message(columns_[0][row], ':', columns_[1][row], '-', columns_[2][row]));
        }
        return names;
    }

    /// The ids are the first column of text that repeats nothing, or else the first of all.
    [[nodiscard]] AxisNames by_headings() {
        const std::vector<Index> rows = all_rows(lines());
        std::vector<std::string> headings(short_header_ ? 1 : 0);
        for (Names& column : columns_) {
            headings.push_back(folded(column[0]));
            column = column.subset(std::span(rows).subspan(1));
        }
        if (headings.size() > 2 && headings[1].ends_with("start") && columns_.size() > 2 && !short_header_) {
            return {regions()};
        }
        const auto ids = std::ranges::find_if(
            columns_, [](const Names& column) { return is_text(column[0]) && NameIndex(column).is_distinct(); });
        AxisNames names{ids == columns_.end() ? columns_[0] : *ids};
        for (std::size_t column = columns_.size(); column-- > 0;) {
            const auto says = [&](std::string_view word) { return headings[column].find(word) != npos; };
            if (says("type")) {
                names.types = columns_[column];
            } else if ((says("name") || says("symbol")) && !says("unnamed") && !says("seq")) {
                names.symbols = columns_[column];
            }
        }
        return names;
    }

    std::vector<Names> columns_;
    bool short_header_ = false;  ///< R leaves out the heading of the row names.
};

/// Whether a file that happens to lie beside a matrix of these sizes could name one of its axes.
[[nodiscard]] inline bool could_name(const std::string& path, Axis axis, Index rows, Index cols) {
    try {
        const NameFile file(path, axis);
        return file.fits(rows) || file.fits(cols);
    } catch (const FileError&) {
        return false;
    }
}

}  // namespace skim::io::detail
