#pragma once

#include <vector>

#include "skim/core/types.hpp"
#include "skim/preprocess/pca_options.hpp"

namespace skim {

/// A fitted PCA. A cell lies at the sum over `genes` of `min(clip, (expression - mean) / deviation) * loadings`.
struct PcaModel {
    Index matrix_genes = 0;    ///< The number of columns of the counts that it was fitted on.
    std::vector<Index> genes;  ///< The columns that it uses.
    Normalisation normalisation;
    double clip = 10;
    std::vector<double> means;       ///< Of each gene's expression.
    std::vector<double> deviations;  ///< Of each gene's expression. A constant gene has 0, and loadings of 0.
    RowMatrix<double> loadings;      ///< Genes by components. The largest loading of each component is positive.
    std::vector<double> component_deviations;  ///< Largest first.

    [[nodiscard]] Index components() const { return loadings.cols(); }
};

/// A PCA, and the cells that it was fitted on.
struct PcaResult {
    PcaModel model;
    RowMatrix<float> embedding;  ///< Cells by components.
};

}  // namespace skim
