#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "skim/core/cells.hpp"

namespace skim {

/// A label for every cell, such as its type or its sample. It refers to the caller's memory.
struct ReportLabels {
    std::string name;                     ///< What the labels are, such as their column's heading.
    std::span<const std::int32_t> codes;  ///< For each cell, a place in `levels`, or negative if it has no label.
    std::span<const std::string> levels;
};

/// What a report shows besides an evaluation. All of it is optional, and all text is escaped.
struct ReportOptions {
    std::string input = {};    ///< The name of the data.
    std::string method = {};   ///< The name of the method.
    std::string command = {};  ///< The call that made the report.
    /// Each gets a table of composition. The first also colours the map.
    std::vector<ReportLabels> labels = {};
    /// A row for each cell, whose first two columns place it on the map. By default the cells' own first two do.
    std::optional<Cells> map = {};
    /// The names of the map's two axes.
    std::string x_name = "Column 1";
    std::string y_name = "Column 2";
    /// `SketchDetails::filtered`, to mark those cells.
    std::span<const std::uint8_t> filtered = {};
    /// `SketchDetails::feedback`, to draw loss curves, and the epochs from one of its columns to the next.
    std::optional<Cells> feedback = {};
    int stride = 1;
    /// The name of each typical cell in `Verdict::poorly_covered`. Without them, their rows are shown.
    std::vector<std::string> typical_names = {};
};

}  // namespace skim
