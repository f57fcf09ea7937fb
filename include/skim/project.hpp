#pragma once

// Carries labels, values and a UMAP from a sketch to every cell.

#include <span>

#include "skim/core/api.hpp"
#include "skim/preprocess/sketch_pca.hpp"
#include "skim/project/projector.hpp"

namespace skim {

/// Projects the analysis of a sketch, the ascending `rows` of `cells`, onto all the cells.
///
/// Takes time in proportion to cells x sketch x columns at most, and no memory beyond the sketch and the result.
/// @throws std::invalid_argument if sizes disagree, a value is not finite or an option is out of range.
[[nodiscard]] SKIM_API Projection project(const Cells& cells, std::span<const Index> rows, SketchAnalysis analysis,
                                          const ProjectOptions& options = {}, const Execution& execution = {});

/// The same from counts, in the sketch's own PCA, as Seurat's ProjectData. The PCs of all cells, from `pca()`, give
/// better labels. The counts are streamed, and each cell's components held. To project blocks apart, join
/// `fit_sketch_pca()`, `project_pca()` and a `Projector`.
[[nodiscard]] SKIM_API Projection project(const Counts& counts, std::span<const Index> rows, SketchAnalysis analysis,
                                          const ProjectOptions& options = {},
                                          PcaOptions pca_options = sketch_pca_options(),
                                          const Execution& execution = {});

}  // namespace skim

#if !defined(SKIM_COMPILED)
#include "skim/project/project.ipp"
#endif
