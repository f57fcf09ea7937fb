#pragma once

// Chooses the matrix of an h5ad to use, and finds its names.

#include <string>

#include "skim/core/execution.hpp"
#include "skim/io/dataset/dataset.hpp"
#include "skim/io/system/io_api.hpp"

namespace skim::io::detail {

struct H5Node;

[[nodiscard]] SKIM_IO_API Dataset read_h5ad(const H5Node& root, const OpenOptions& options, const Execution& execution);

/// The path of the principal components, or nothing.
[[nodiscard]] SKIM_IO_API std::string path_of_pcs(const H5Node& root);

}  // namespace skim::io::detail

#if !defined(SKIM_IO_COMPILED)
#include "skim/io/anndata/h5ad_reader.ipp"
#endif
