#pragma once

#include "skim/preprocess/pca_options.hpp"

namespace skim {

/// Options for `leverage()`.
struct LeverageOptions {
    /// A cell's score is its share of this many leading singular vectors. It shrinks to the rank of the matrix.
    Index rank = 50;
    /// For counts: the genes to use. Each group of cells chooses its own, unless there is a list.
    GeneOptions genes = {.count = 2'000};
    /// For counts.
    Normalisation normalisation = {};
    /// Gives instead Seurat's CountSketch estimate of the full-rank scores, which keeps fewer rare cells.
    bool estimate = false;
    /// For the estimate: the rows of the CountSketch (Seurat's `nsketch`). It is raised to twice the columns.
    Index buckets = 5'000;
    /// For the estimate: the distortion that its random projection may add (Seurat's `eps`).
    double distortion = 0.5;

    [[nodiscard]] OptionTable table(bool on_counts = true) {
        const OptionTable own{
            {.name = "rank",
             .field = &rank,
             .range = {1, max_components},
             .help = "Score so many leading singular vectors",
             .excludes = "estimate"},
            {"estimate", &estimate, {}, "Give Seurat's CountSketch estimate of full-rank leverage instead"},
            {.name = "buckets",
             .field = &buckets,
             .range = {1, 100'000},
             .help = "For `estimate`: Seurat's nsketch",
             .needs = "estimate"},
            {.name = "distortion",
             .field = &distortion,
             .range = {0.1, 1},
             .help = "For `estimate`: Seurat's eps",
             .needs = "estimate"}};
        return on_counts ? own + genes.table() + normalisation.table() : own;
    }

    void check() const { check_ranges(*this); }
};

}  // namespace skim
