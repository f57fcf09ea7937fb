#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "skim/io/array/names.hpp"
#include "skim/io/system/file_error.hpp"
#include "skim/io/system/io_api.hpp"

namespace skim::io {

namespace detail {

/// The place of a heading, by the rule of `TextTable::find()`.
[[nodiscard]] SKIM_IO_API std::optional<std::size_t> find_place(std::string_view wanted,
                                                                std::span<const std::string> headings,
                                                                std::string_view file);

/// Like `find_place()`, but throws if there is none.
[[nodiscard]] SKIM_IO_API std::size_t place_of(std::string_view wanted, std::span<const std::string> headings,
                                               std::string_view file);

}  // namespace detail

/// A table of strings, such as the labels of cells.
struct TextTable {
    std::string file;                   ///< What messages call it.
    std::vector<std::string> headings;  ///< One a column, and empty where the file gives none.
    std::vector<Names> columns;         ///< At least one, all of one length.
    /// The column and row of each "NA" or the like that is text and no missing label, as it stood in quotes while
    /// other fields of its row did not.
    std::set<std::pair<std::size_t, Index>> literal = {};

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

/// Reads a table with a header, by the same rules of separators, quotes and titles as `read_text_matrix()`.
/// @param wanted If given, columns after the first that it refuses are left empty, which spares their memory.
[[nodiscard]] SKIM_IO_API TextTable read_text_table(const std::string& path,
                                                    const std::function<bool(std::string_view heading)>& wanted = {});

/// Reads a list of names, one a line, which may hold spaces and may have further columns beside them.
/// The first line is a header only if it starts with a usual heading, such as "cell", "gene", "index" or nothing.
[[nodiscard]] SKIM_IO_API TextTable read_text_list(const std::string& path);

}  // namespace skim::io

#if !defined(SKIM_IO_COMPILED)
#include "skim/io/text/text_table.ipp"
#endif
