#pragma once

#include <cmath>
#include <limits>
#include <optional>
#include <vector>

#include "skim/core/option_table.hpp"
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

    [[nodiscard]] OptionTable table() {
        return {{"total", &total, {1e-30, 1e30}, "What a cell's counts are scaled to"},
                {.name = "normalised",
                 .field = &done,
                 .range = {},
                 .help = "Whether the values are log-normalised already; by default they tell",
                 .in_shell = false}};
    }

    void check() const { check_ranges(*this); }
};

/// Which genes to use.
struct GeneOptions {
    /// How many of the most variable genes to take, or all that vary if there are fewer.
    Index count = 3'000;
    /// Columns to use instead, in this order. A repeat counts once.
    std::vector<Index> list = {};
    /// The share of the genes in each local fit of variance on mean.
    double span = 0.3;

    [[nodiscard]] OptionTable table() {
        return {{.name = "genes",
                 .field = &count,
                 .range = {1, max_genes},
                 .help = "How many variable genes to use",
                 .excludes = "features"},
                {.name = "features", .field = &list, .range = {}, .help = "Or use these genes", .in_shell = false},
                {.name = "span",
                 .field = &span,
                 .range = {0.01, 1},
                 .help = "Smoothing of the trend of gene variance",
                 .excludes = "features"}};
    }

    void check() const { check_ranges(*this); }
};

/// Options for `pca()` and `fit_pca()`.
struct PcaOptions {
    /// Shrinks to the rank of the scaled matrix.
    Index components = 50;
    GeneOptions genes = {};
    Normalisation normalisation = {};
    /// Scaled expression is cut off this many deviations above the gene's mean. Infinity is no clip.
    double clip = 10;

    [[nodiscard]] OptionTable table() {
        return genes.table() + normalisation.table() +
               OptionTable{{"components", &components, {1, max_components}, "Principal components"},
                           {"clip", &clip, {.low = 1e-3}, "The most deviations above a gene's mean"}};
    }

    void check() const { check_ranges(*this); }
};

}  // namespace skim
