#pragma once

// One self-contained web page that shows whether a sketch is good. It has no scripts and loads nothing.

#include <string>

#include "skim/core/api.hpp"
#include "skim/evaluate.hpp"
#include "skim/report/content.hpp"

namespace skim {

/// The most sets of labels in one report.
inline constexpr Index max_report_labels = 16;

/// The page, as HTML in UTF-8. It stays under 5 MB for any number of cells and labels.
///
/// @param evaluation What `evaluate()` found for these `cells`.
/// @throws std::invalid_argument if the evaluation or an option does not fit the cells.
[[nodiscard]] SKIM_API std::string report(const Cells& cells, const Evaluation& evaluation,
                                          const ReportOptions& options = {});

}  // namespace skim

#if !defined(SKIM_COMPILED)
#include "skim/report/report.ipp"
#endif
