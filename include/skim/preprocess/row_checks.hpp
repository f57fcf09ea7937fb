#pragma once

// Whether the rows of a matrix are cells, and its columns what they are taken for.

#include "skim/core/api.hpp"
#include "skim/core/cells.hpp"
#include "skim/core/counts.hpp"
#include "skim/preprocess/refusal.hpp"

namespace skim::detail {

/// A wider matrix may be counts, and one with more rows is no embedding on its side.
inline constexpr Index widest_embedding = 200;

/// R and Cell Ranger keep genes in rows, and scanpy cells. Where nothing says which, the values can: some genes are
/// seen in every cell and others in almost none, whereas cells differ far less.
/// @throws Refusal if the rows look like genes.
SKIM_API void check_cells_in_rows(const Counts& counts);

/// What the user or the format says of a dense matrix.
struct Stated {
    bool embedding = false;
    bool cells_in_rows = false;
};

/// @throws Refusal if a matrix that is taken as an embedding is filled out with rows of zeros, or unless `stated`
/// rules it out, holds counts or lies the other way round.
SKIM_API void check_embedding(const Cells& cells, Stated stated);

}  // namespace skim::detail

#if !defined(SKIM_COMPILED)
#include "skim/preprocess/row_checks.ipp"
#endif
