#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "skim/core/counts.hpp"
#include "skim/core/sum_tiles.hpp"

namespace skim::detail {

/// What one pass finds out about every gene.
struct GeneSums {
    struct Gene {
        Eigen::Array2d sums = {0, 0};  ///< Of the values, and of their squares.
        float largest = 0;
    };
    std::vector<Gene> genes;
    float least = 0;

    void operator+=(const GeneSums& other) {
        for (std::size_t gene = 0; gene < genes.size(); ++gene) {
            genes[gene].sums += other.genes[gene].sums;
            genes[gene].largest = std::max(genes[gene].largest, other.genes[gene].largest);
        }
        least = std::min(least, other.least);
    }
};

[[nodiscard]] inline GeneSums sum_genes(const Counts& counts, const Execution& execution) {
    const GeneSums none{std::vector<GeneSums::Gene>(counts.cols())};
    PerThread<SparseBuffer> buffers(execution);
    return sum_tiles(counts.rows(), none, execution, "measuring the genes", [&](const Chunk& tile) {
        GeneSums part = none;
        each_cell(counts, tile.first, tile.count, buffers.of(tile), [&](auto genes, auto values) {
            GeneSums::Gene* const all = part.genes.data();
            float least = 0;
            for (std::size_t at = 0; at < genes.size(); ++at) {
                GeneSums::Gene& gene = all[genes[at]];
                const float value = values[at];
                gene.sums += Eigen::Array2d(value, double{value} * value);
                gene.largest = std::max(gene.largest, value);
                least = std::min(least, value);
            }
            part.least = std::min(part.least, least);
        });
        return part;
    });
}

}  // namespace skim::detail
