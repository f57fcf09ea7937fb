#pragma once

// Writes the data of the picked cells.

#include <string>
#include <vector>

#include "skim/core/execution.hpp"
#include "skim/io/dataset/dataset.hpp"
#include "skim/io/open.hpp"
#include "skim/io/system/io_api.hpp"
#include "skim/io/system/outputs.hpp"
#include "skim/summary/slots.hpp"

namespace skim::io {

enum class SubsetFormat { h5ad, tenx_folder, npy, table };

/// The format that the ending of `path` says. A name with no ending, or with a slash at its end, is a folder.
/// @throws std::invalid_argument for another ending.
[[nodiscard]] SKIM_IO_API SubsetFormat subset_format(const std::string& path);

/// How to add a subset to `Outputs`.
[[nodiscard]] SKIM_IO_API OutputKind output_kind(SubsetFormat format);

/// The counts for a 10x folder, from the h5ad whose embedding is `input`.
/// @throws FileError if there are none.
[[nodiscard]] SKIM_IO_API Dataset counts_beside(const Dataset& input, const Execution& execution = {});

/// Streams the cells of `sketch` to `output`, in the format that its name says. An h5ad from an h5ad has all that the
/// input knows of those cells, and every other subset has the matrix that was read. An h5ad also gets the `slots`,
/// such as those of `subset_slots()`. Returns notes for the user.
SKIM_IO_API std::vector<std::string> write_subset(Output& output, const Dataset& input, const Selection& sketch,
                                                  const Execution& execution = {}, const Slots& slots = {});

/// Writes metacells or pseudobulk as an h5ad: the `slots`, with a row for each of `names` and the genes of `counts`.
SKIM_IO_API void write_pooled(Output& output, const Dataset& counts, const Names& names, const Slots& slots);

}  // namespace skim::io

#if !defined(SKIM_IO_COMPILED)
#include "skim/io/subset.ipp"
#endif
