#pragma once

// The library's rules about data, applied to a file.

#include <string_view>

#include "skim/io/system/file_error.hpp"
#include "skim/preprocess/row_checks.hpp"

namespace skim::io::detail {

/// What `rule` returns. A `Refusal` becomes a `FileError`.
template <typename Rule>
auto naming_file(std::string_view file, const Rule& rule) {
    try {
        return rule();
    } catch (const Refusal& refusal) {
        throw FileError(file, refusal.what());
    }
}

inline void refuse_genes_as_cells(const Counts& counts, std::string_view file) {
    naming_file(file, [&] { skim::detail::check_cells_in_rows(counts); });
}

}  // namespace skim::io::detail
