#pragma once

#include <string>
#include <vector>

#include "skim/core/cells.hpp"
#include "skim/core/execution.hpp"
#include "skim/io/array/names.hpp"
#include "skim/io/system/io_api.hpp"
#include "skim/io/text/text_options.hpp"

namespace skim::io {

/// A matrix from a file, with one row a cell.
struct NamedMatrix {
    Cells cells;                          ///< Owns its values.
    Names cell_names = {};                ///< Empty if the file has none.
    Names column_names = {};              ///< Empty if the file has none.
    std::vector<std::string> notes = {};  ///< What the user should be told of how the file was read.
};

namespace detail {

class TextSource;

[[nodiscard]] SKIM_IO_API NamedMatrix read_text_matrix(TextSource& source, const TextOptions& options,
                                                       const Execution& execution);

}  // namespace detail

/// Reads a CSV, TSV or space-separated matrix, plain or gzip, from `path`, or from standard input for "-".
///
/// Each value is the double nearest to its text. docs/formats.md gives the rules for headers, names and the rest.
/// @throws FileError naming the line and column of a bad field, or the option that settles an ambiguous file.
[[nodiscard]] SKIM_IO_API NamedMatrix read_text_matrix(const std::string& path, const TextOptions& options = {},
                                                       const Execution& execution = {});

}  // namespace skim::io

#if !defined(SKIM_IO_COMPILED)
#include "skim/io/text/text_matrix.ipp"
#endif
