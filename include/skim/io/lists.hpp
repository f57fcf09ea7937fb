#pragma once

// Sketches, and lists of cells or genes, matched to the input.

#include <string>
#include <string_view>
#include <vector>

#include "skim/io/dataset/dataset.hpp"
#include "skim/io/system/io_api.hpp"

namespace skim::io {

/// A user's list of genes, matched to the columns of the input.
struct GeneList {
    std::vector<Index> genes;            ///< Ascending and distinct.
    std::vector<std::string> absent;     ///< Names that match no column.
    std::vector<std::string> ambiguous;  ///< Names that match several, of which the first was taken.
    std::vector<std::string> notes;      ///< The last two in words, for the user.
};

/// Reads a list of cells, or a sketch, as ascending and distinct rows of the input.
/// @throws FileError if a name is not a cell of the input.
[[nodiscard]] SKIM_IO_API std::vector<Index> read_cell_list(const std::string& path, const Dataset& input);

/// Reads a sketch as `write_sketch()` writes it, or a bare list of names, whose cells then weigh the same.
/// @throws FileError if it is empty, repeats a cell, or was made from another input.
[[nodiscard]] SKIM_IO_API Selection read_sketch(const std::string& path, const Dataset& input);

/// Matches `names`, as ids or as symbols, to the columns of the input. `source` is what messages call the list.
/// @throws FileError if none matches.
[[nodiscard]] SKIM_IO_API GeneList match_genes(const Names& names, const Dataset& input, std::string_view source);

/// Reads a list of genes, one a line, and matches it as `match_genes()` does.
[[nodiscard]] SKIM_IO_API GeneList read_gene_list(const std::string& path, const Dataset& input);

}  // namespace skim::io

#if !defined(SKIM_IO_COMPILED)
#include "skim/io/lists.ipp"
#endif
