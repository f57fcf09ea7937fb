#pragma once

// A Matrix Market file with its barcodes and features beside it, as Cell Ranger and other pipelines write them.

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

/// `path`, unless it is a folder with no matrix of its own, such as Cell Ranger's `outs`. Then it is the folder or h5
/// file further down that has the filtered matrix, or the only one.
[[nodiscard]] SKIM_IO_API std::string input_at(const std::string& path);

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
