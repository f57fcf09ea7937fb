#pragma once

#include <optional>
#include <string>
#include <vector>

#include "skim/io/system/size_limits.hpp"

namespace skim::io {

/// How a text matrix is laid out. What is left unset is worked out from the file. Errors name these fields as the
/// command spells them, which is given in brackets.
struct TextOptions {
    /// ',', '\t', ';', or ' ' for any run of spaces (--separator).
    std::optional<char> separator = {};
    /// '.' or ',' (--decimal).
    std::optional<char> decimal = {};
    /// Whether the first row names the columns (--header, --no-header).
    std::optional<bool> header = {};
    /// Whether the first column names the rows (--names, --no-names).
    std::optional<bool> names = {};
    /// Columns to leave out, each by its name or its position from 1 (--ignore-column).
    std::vector<std::string> ignored_columns = {};
    /// Take every column of numbers as data, even one that looks like labels, row numbers or a cell, and every
    /// row as a cell, even if the rows look like genes (--all-columns).
    bool all_columns = false;
    /// The file has one column a cell (--genes-in-rows).
    bool genes_in_rows = false;
    /// Values beyond this many bytes go to a temporary file. It never changes a result.
    std::size_t memory_limit = default_memory_limit;
};

}  // namespace skim::io
