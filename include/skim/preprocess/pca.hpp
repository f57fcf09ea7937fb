#pragma once

// PCA of scaled expression, as Seurat's ScaleData and RunPCA compute it, without ever making the matrix dense.

#include "skim/core/api.hpp"
#include "skim/core/counts.hpp"
#include "skim/core/execution.hpp"
#include "skim/preprocess/pca_model.hpp"

#include <span>

namespace skim {

/// Chooses genes, normalises, scales and finds the leading components, each to a relative residual of 1e-9.
///
/// It streams: memory is that of a genes x genes matrix and a cache of at most 256 MiB, however many cells there are.
/// @throws std::invalid_argument if the matrix is empty, a count is negative or an option is out of range.
[[nodiscard]] SKIM_API PcaModel fit_pca(const Counts& counts, const PcaOptions& options = {},
                                        const Execution& execution = {});

/// Places cells in a fitted PCA, in one pass. They need the same genes in the same order as the cells of the fit.
[[nodiscard]] SKIM_API RowMatrix<float> project_pca(const PcaModel& model, const Counts& counts,
                                                    const Execution& execution = {});

/// The summed variance of the model's genes once they are scaled and clipped, of which each component has a share.
[[nodiscard]] SKIM_API double total_variance(const PcaModel& model, const Counts& counts,
                                             const Execution& execution = {});

/// `fit_pca` without the ascending rows `dropped`, and `project_pca` of all cells.
[[nodiscard]] SKIM_API PcaResult pca_without(const Counts& counts, std::span<const Index> dropped,
                                             const PcaOptions& options = {}, const Execution& execution = {});

/// `fit_pca` and `project_pca` on the same cells, which is faster than the two apart.
[[nodiscard]] SKIM_API PcaResult pca(const Counts& counts, const PcaOptions& options = {},
                                     const Execution& execution = {});

}  // namespace skim

#if !defined(SKIM_COMPILED)
#include "skim/preprocess/pca.ipp"
#endif
