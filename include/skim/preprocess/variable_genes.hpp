#pragma once

// Seurat's "vst": genes ranked by their variance over that of other genes with the same mean.

#include <vector>

#include "skim/core/api.hpp"
#include "skim/core/counts.hpp"
#include "skim/core/execution.hpp"
#include "skim/preprocess/pca_options.hpp"

namespace skim {

/// One value for each gene of the matrix.
struct GeneVariances {
    std::vector<double> means;
    std::vector<double> variances;
    std::vector<double> expected;  ///< The trend of variance on mean, or 0 for a constant gene.
    std::vector<double> scores;    ///< The variance after dividing by the trend, with outlying cells clipped.

    /// The `count` genes that score highest, highest first, and of equal ones the earlier. None is constant.
    [[nodiscard]] SKIM_API std::vector<Index> top(Index count) const;
};

/// Scores every gene as Seurat's `FindVariableFeatures` does, in at most two passes.
///
/// A matrix with negative values has been centred or corrected, so it has no trend, and its scores are its variances.
/// @throws std::invalid_argument if the matrix is empty.
[[nodiscard]] SKIM_API GeneVariances gene_variances(const Counts& counts, double span = GeneOptions{}.span,
                                                    const Execution& execution = {});

/// The columns that `options` asks for: its list, or the most variable genes. It is empty if no gene varies.
/// @throws std::invalid_argument if the matrix is empty, or the list is too long or out of range.
[[nodiscard]] SKIM_API std::vector<Index> choose_genes(const Counts& counts, const GeneOptions& options = {},
                                                       const Execution& execution = {});

}  // namespace skim

#if !defined(SKIM_COMPILED)
#include "skim/preprocess/variable_genes.ipp"
#endif
