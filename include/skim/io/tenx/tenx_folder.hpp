#pragma once

// A Matrix Market file with its barcodes and features beside it, under Cell Ranger's names or GEO's.

#include <string>

#include "skim/core/execution.hpp"
#include "skim/io/dataset/dataset.hpp"
#include "skim/io/system/io_api.hpp"

namespace skim::io::detail {

class TextSource;

/// The paths of a 10x set. The last two are empty for a bare matrix.
struct MarketFiles {
    std::string matrix;
    std::string barcodes;
    std::string features;
};

/// The one matrix in `folder`.
[[nodiscard]] SKIM_IO_API std::string matrix_in(const std::string& folder);

/// The set that `path`, a folder or a matrix, stands for.
[[nodiscard]] SKIM_IO_API MarketFiles market_files(const std::string& path, const OpenOptions& options);

/// Reads the matrix in `source`, and puts the names that go with it into `dataset`.
[[nodiscard]] SKIM_IO_API Counts read_market(TextSource& source, const MarketFiles& files, const OpenOptions& options,
                                             const Execution& execution, Dataset& dataset);

}  // namespace skim::io::detail

#if !defined(SKIM_IO_COMPILED)
#include "skim/io/tenx/tenx_folder.ipp"
#endif
