#pragma once

// Writes picked cells as npy.

#include <bit>
#include <span>
#include <string>

#include "skim/io/dataset/picked_rows.hpp"
#include "skim/io/numpy/npy_reader.hpp"
#include "skim/io/system/outputs.hpp"

namespace skim::io::detail {

inline void write_npy_subset(Output& output, const Dataset& input, std::span<const Index> picks,
                             const Execution& execution) {
    constexpr char length = 118;  // With the 10 bytes before it, the header ends at a multiple of 64.
    const Cells cells = dense_matrix(input);
    std::string dict = message("{'descr': '", std::endian::native == std::endian::little ? '<' : '>',
                               holds_floats(cells, picks[0]) ? "f4" : "f8", "', 'fortran_order': False, 'shape': (",
                               picks.size(), ", ", cells.cols(), "), }");
    dict.resize(length - 1, ' ');
    const auto append = [&](Index first, Index count, std::string& bytes) {
        append_dense_rows(cells, picks.subspan(first, count), bytes);
    };
    output.write(
        {message(npy_magic, '\1', '\0', length, '\0', dict, '\n'), std::ssize(picks), step_for(cells.cols()), append},
        execution);
}

}  // namespace skim::io::detail
