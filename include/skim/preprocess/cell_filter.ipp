#include "skim/preprocess/cell_filter.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "skim/core/parallel.hpp"
#include "skim/preprocess/normalise.hpp"

namespace skim {

namespace detail {

/// A 1 for each mitochondrial gene.
[[nodiscard]] inline std::vector<float> mitochondrial(std::span<const std::string> symbols, Index genes) {
    std::vector<float> flags(genes);
    for (Index gene = 0; gene < std::min(genes, std::ssize(symbols)); ++gene) {
        const std::string& symbol = symbols[gene];
        flags[gene] = static_cast<float>(symbol.size() > 2 && (symbol[0] | 32) == 'm' && (symbol[1] | 32) == 't' &&
                                         symbol[2] == '-');
    }
    if (std::find(flags.begin(), flags.end(), 1.0F) == flags.end()) {
        throw std::invalid_argument("`max_mito` needs genes whose symbols start with MT-, and there are none");
    }
    return flags;
}

/// The depth that parts cells from droplets, or 0 if there seem to be none.
///
/// The barcodes of an unfiltered matrix form two heaps: real cells, and more than half as many droplets that have a
/// fiftieth of a deep cell's depth, with fewer barcodes between the heaps than in either. A shallow panel has one heap.
[[nodiscard]] inline Index droplet_depth(std::vector<float> depths) {
    constexpr float least_deep = 200;
    constexpr float deepest_droplet = 300;
    std::erase(depths, 0.0F);
    if (depths.size() < 100) {
        return 0;
    }
    const auto deep = depths.end() - std::min<Index>(std::ssize(depths) / 100, 300);
    std::nth_element(depths.begin(), deep, depths.end());
    const float low = std::min(*deep / 50, deepest_droplet);
    Index heaps[3] = {};
    for (const float depth : depths) {
        ++heaps[depth < low ? 0 : depth < 5 * low ? 1 : 2];
    }
    const bool is_parted = heaps[1] < std::min(heaps[0], heaps[2]) || heaps[0] > 3 * (heaps[1] + heaps[2]);
    return *deep >= least_deep && 2 * heaps[0] > heaps[1] + heaps[2] && is_parted ? static_cast<Index>(4 * low) : 0;
}

}  // namespace detail

SKIM_API std::vector<Index> failing_cells(const Counts& counts, const CellFilter& filter, bool normalised,
                                          std::span<const std::string> symbols, const Execution& execution) {
    check_ranges(filter);
    detail::check_shape(counts);
    if (normalised && filter.min_counts > 0) {
        throw std::invalid_argument("`min_counts` needs counts, but these are logarithms; use `min_genes`");
    }
    const std::vector<float> mito =
        filter.max_mito < 100 ? detail::mitochondrial(symbols, counts.cols()) : std::vector<float>();
    std::vector<float> depths(counts.rows());  // Counts or, where those are lost, genes.
    std::vector<std::uint8_t> fails(counts.rows());
    detail::PerThread<SparseBuffer> buffers(execution);
    detail::parallel_for(
        counts.rows(), 16 * detail::read_cells, execution, "checking the cells", [&](const detail::Chunk& chunk) {
            Index row = chunk.first;
            detail::each_cell(counts, chunk.first, chunk.count, buffers.of(chunk), [&](auto genes, auto values) {
                const Index seen = std::ssize(values) - std::count(values.begin(), values.end(), 0.0F);
                const double total = normalised ? 0 : detail::cell_sum(values);
                double all = 0;
                double in_mito = 0;
                for (std::size_t at = 0; at < genes.size() && !mito.empty(); ++at) {
                    const double count = normalised ? std::expm1(values[at]) : values[at];
                    all += count;
                    in_mito += count * mito[genes[at]];
                }
                depths[row] = static_cast<float>(normalised ? static_cast<double>(seen) : total);
                fails[row++] = seen < std::max<Index>(filter.min_genes, 1) || total < filter.min_counts ||
                               100 * in_mito > filter.max_mito * all;
            });
        });

    if (const Index depth = filter.min_counts > 0 || filter.min_genes > 0 ? 0 : detail::droplet_depth(depths);
        depth > 0) {
        const auto droplets =
            std::count_if(depths.begin(), depths.end(), [&](float own) { return own < static_cast<float>(depth); });
        throw std::invalid_argument(
            detail::message("the matrix looks unfiltered: ", droplets, " of its ", counts.rows(),
                            " barcodes have under ", depth, normalised ? " genes" : " counts",
                            ", as empty droplets do; use the filtered matrix, or leave them out with `",
                            normalised ? "min_genes=" : "min_counts=", depth, "`"));
    }
    std::vector<Index> rows;
    for (Index row = 0; row < counts.rows(); ++row) {
        if (fails[row] != 0) {
            rows.push_back(row);
        }
    }
    if (std::ssize(rows) == counts.rows()) {
        throw std::invalid_argument(
            detail::message("none of the ", counts.rows(), " cells has counts and passes the filters"));
    }
    return rows;
}

}  // namespace skim
