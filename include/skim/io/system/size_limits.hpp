#pragma once

// The limits on size that docs/formats.md states.

#include <cstdint>
#include <limits>
#include <string_view>

#include "skim/io/system/file_error.hpp"

namespace skim::io {

/// The bytes of converted or unpacked values that a reader keeps in memory, unless told otherwise.
inline constexpr std::size_t default_memory_limit = std::size_t{256} << 20U;

namespace detail {

inline constexpr Index max_cells = std::numeric_limits<std::int32_t>::max() - 1;
inline constexpr Index max_columns = 10'000'000;

/// A line this long holds a gene's values in ten million cells. Past it, the file is surely not a table.
inline constexpr std::size_t max_record_bytes = std::size_t{128} << 20U;

/// Dense counts of which 1% are not zero shrink some 150 times. One byte over and over shrinks 1,000 times.
inline constexpr Index max_expansion = 300;

/// The most bytes that `stored` compressed ones may stand for.
[[nodiscard]] constexpr Index max_unpacked(Index stored) {
    return (Index{16} << 20U) + max_expansion * stored;
}

inline void check_shape(Index rows, Index cols, std::string_view source) {
    if (rows < 1 || cols < 1) {
        throw FileError(source, "the matrix has ", rows, " cells and ", cols, " columns");
    }
    if (rows > max_cells || cols > max_columns) {
        throw FileError(source, "the matrix has ", rows, " cells and ", cols, " columns, but the limits are ",
                        max_cells, " and ", max_columns);
    }
}

}  // namespace detail
}  // namespace skim::io
