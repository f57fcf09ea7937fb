#pragma once

// Tables with a row for some or all of the input's cells. docs/formats.md gives the rules of matching.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "skim/io/dataset/dataset.hpp"
#include "skim/io/system/io_api.hpp"

namespace skim::io {

/// What a table must have. The labels of its cells may still be missing.
struct Required {
    std::span<const Index> cells = {};
    bool all = false;
    /// Columns that must be in the table itself, as an older one in the input would be the wrong one.
    std::vector<std::string> columns = {};
};

/// Numbers for some cells, such as a sketch's UMAP.
struct CellValues {
    std::vector<std::string> columns;  ///< The headings.
    RowMatrix<double> values;          ///< A row for each cell that was asked for, in that order.
};

/// Reads `columns` of an h5ad's `obs` as labels.
/// @throws FileError if the input has no such column, listing those that it has.
[[nodiscard]] SKIM_IO_API std::vector<Annotation> read_annotations(const Dataset& input,
                                                                   const std::vector<std::string>& columns);

/// Reads `columns` of the table at `path`, or of the `obs` of an h5ad, as labels of the input's cells. A cell that has
/// no row has no label. A column that the table lacks is taken from the input's `obs`, unless it is required.
/// @throws FileError if a column or a required cell is absent, or a name is repeated.
[[nodiscard]] SKIM_IO_API std::vector<Annotation> read_annotations(const std::string& path, const Dataset& input,
                                                                   const std::vector<std::string>& columns,
                                                                   const Required& required = {});

/// Every column of an h5ad's `obs` that is categorical or holds text, and none for another input.
[[nodiscard]] SKIM_IO_API std::vector<Annotation> read_label_columns(const Dataset& input);

/// The principal components in the h5ad that `input` came from, if it has any.
[[nodiscard]] SKIM_IO_API std::optional<Cells> pcs_beside(const Dataset& input);

/// Reads the rows for `cells` from a table of numbers with a header. Its other rows may hold anything.
/// "FILE.h5ad:KEY" names a column of its `obs` or an entry of its `obsm`; without a key, the one entry that is no PCA
/// and no UMAP.
/// With `allow_missing`, an empty field, NA, Inf and their like become NaN.
/// @throws FileError if one of `cells` has no row, or a value that is not a finite number.
[[nodiscard]] SKIM_IO_API CellValues read_cell_values(const std::string& path, const Dataset& input,
                                                      std::span<const Index> cells, bool allow_missing = false);

/// Reads the rows for `cells` from a table of two or three coordinates, or from the `X_umap` of an h5ad.
[[nodiscard]] SKIM_IO_API CellValues read_umap(const std::string& path, const Dataset& input,
                                               std::span<const Index> cells);

}  // namespace skim::io

#if !defined(SKIM_IO_COMPILED)
#include "skim/io/cell_tables.ipp"
#endif
