#pragma once

#include <span>

#include "skim/core/api.hpp"
#include "skim/core/counts_in_memory.hpp"
#include "skim/preprocess/pca.hpp"

namespace skim {

/// Seurat's choice for the PCA of a sketch: 30 components of 2,000 genes.
[[nodiscard]] inline PcaOptions sketch_pca_options() {
    return {.components = 30, .genes = {.count = 2'000}};
}

/// Fits a PCA on the ascending `rows` of `counts` alone. `project_pca()` places all cells in it.
/// @throws std::invalid_argument as `fit_pca()` does.
[[nodiscard]] SKIM_API PcaModel fit_sketch_pca(const Counts& counts, std::span<const Index> rows,
                                               const PcaOptions& options = sketch_pca_options(),
                                               const Execution& execution = {});

}  // namespace skim

#if !defined(SKIM_COMPILED)
#include "skim/preprocess/sketch_pca.ipp"
#endif
