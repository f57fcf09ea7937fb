#pragma once

// Opens any input.

#include <string>
#include <vector>

#include "skim/core/execution.hpp"
#include "skim/io/dataset/dataset.hpp"
#include "skim/io/system/file_error.hpp"
#include "skim/io/system/io_api.hpp"

namespace skim::io {

/// Opens an h5ad, a 10x folder or h5 file, Matrix Market, npy or text, or standard input for "-". The format is known
/// by its contents, zipped or not. docs/formats.md says which matrix is read.
///
/// Large matrices stay on disk, so a fault in their values may only be thrown when those are read.
/// @throws FileError naming the fault, or the option that settles an ambiguous file.
[[nodiscard]] SKIM_IO_API Dataset open(const std::string& given, const OpenOptions& options = {},
                                       const Execution& execution = {});

/// Reads another matrix of the h5ad that `input` came from, which may have been a pipe.
[[nodiscard]] SKIM_IO_API Dataset open_beside(const Dataset& input, const OpenOptions& options,
                                              const Execution& execution = {});

/// The files that `open()` would read, so that no output replaces them.
[[nodiscard]] SKIM_IO_API std::vector<std::string> input_files(const std::string& given,
                                                               const OpenOptions& options = {});

}  // namespace skim::io

#if !defined(SKIM_IO_COMPILED)
#include "skim/io/open.ipp"
#endif
