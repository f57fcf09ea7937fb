#pragma once

#include <cmath>
#include <limits>
#include <optional>
#include <vector>

#include "skim/core/checks.hpp"
#include "skim/core/types.hpp"

namespace skim {

/// The most genes that a PCA or leverage scores can use. The matrix may hold any number.
inline constexpr Index max_genes = 65'535;

/// The most principal components, and the highest rank of leverage scores.
inline constexpr Index max_components = 2'000;

/// How counts become expression: `ln(1 + total * count / the cell's sum over all genes)`, as in Seurat and scanpy.
struct Normalisation {
    /// What each cell's counts are scaled to sum to.
    double total = 10'000;
    /// Whether the values are normalised already, and so are used as they are. If unset, they tell: whole numbers
    /// are counts, small fractions are logarithms, and anything else is refused.
    std::optional<bool> done = {};

    void check() const { detail::check_range("the total to normalise to", total, 1e-30, 1e30); }
};

/// Which genes to use.
struct GeneOptions {
    /// How many of the most variable genes to take, or all that vary if there are fewer.
    Index count = 3'000;
    /// Columns to use instead, in this order. A repeat counts once.
    std::vector<Index> list = {};
    /// The share of the genes in each local fit of variance on mean.
    double span = 0.3;

    void check() const {
        detail::check_range("the number of genes", count, 1, max_genes);
        detail::check_range("the span", span, 0.01, 1);
    }
};

/// Options for `pca()` and `fit_pca()`.
struct PcaOptions {
    /// Shrinks to the rank of the scaled matrix.
    Index components = 50;
    GeneOptions genes = {};
    Normalisation normalisation = {};
    /// Scaled expression is cut off this many deviations above the gene's mean. Infinity is no clip.
    double clip = 10;

    void check() const {
        detail::check_range("the number of components", components, 1, max_components);
        genes.check();
        normalisation.check();
        detail::check_range("the clip", clip, 1e-3, std::numeric_limits<double>::infinity());
    }
};

}  // namespace skim
