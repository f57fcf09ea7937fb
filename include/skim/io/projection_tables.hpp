#pragma once

// A sketch's analysis from the user's tables, and its projection as a table.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "skim/core/execution.hpp"
#include "skim/io/array/names.hpp"
#include "skim/io/dataset/annotation.hpp"
#include "skim/io/system/io_api.hpp"
#include "skim/io/system/outputs.hpp"

namespace skim {
struct Projection;
}

namespace skim::io {

/// What each column of a `SketchAnalysis` is called.
struct AnalysisHeadings {
    std::vector<std::string> labels = {};
    std::vector<std::string> values = {};
    std::vector<std::string> umap = {};
};

/// The labels of `cells`, which are empty where missing.
/// @throws FileError, naming `file`, if all are.
[[nodiscard]] SKIM_IO_API std::vector<std::string> labels_of(const Annotation& column, std::span<const Index> cells,
                                                             std::string_view file);

/// Writes `cell,label,score`, or `cell,NAME,NAME_score,...` for several labels, and then the values, the UMAP and, with
/// labels, the `distance`.
/// A heading that would repeat gets a number, as in pandas.
SKIM_IO_API void write_projection(Output& output, const Projection& projection, const AnalysisHeadings& headings,
                                  Index cells, const Names& names, const Execution& execution = {});

}  // namespace skim::io

#if !defined(SKIM_IO_COMPILED)
#include "skim/io/projection_tables.ipp"
#endif
