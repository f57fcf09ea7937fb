#include "skim/preprocess/variable_genes.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <vector>

#include "skim/core/smallest.hpp"
#include "skim/preprocess/gene_sums.hpp"
#include "skim/preprocess/loess.hpp"

namespace skim {

namespace detail {

[[nodiscard]] inline std::vector<double> variance_trend(const GeneVariances& genes, double span,
                                                        const Execution& execution) {
    std::vector<double> x;
    std::vector<double> y;
    for (std::size_t gene = 0; gene < genes.means.size(); ++gene) {
        if (genes.variances[gene] > 0) {
            x.push_back(std::log10(genes.means[gene]));
            y.push_back(std::log10(genes.variances[gene]));
        }
    }
    const std::vector<double> fitted = loess(x, y, span, execution);
    std::vector<double> expected(genes.means.size());
    for (std::size_t gene = 0, at = 0; gene < expected.size(); ++gene) {
        if (genes.variances[gene] > 0) {
            expected[gene] = std::pow(10.0, std::clamp(fitted[at++], -100.0, 100.0));
        }
    }
    return expected;
}

/// For each gene, how much of its sum of squared deviations lies beyond the clip of √cells expected deviations.
[[nodiscard]] inline Eigen::ArrayXd clipped_squares(const Counts& counts, const GeneSums& sums,
                                                    const GeneVariances& genes, const Execution& execution) {
    const auto cells = static_cast<double>(counts.rows());
    constexpr float never = std::numeric_limits<float>::infinity();
    std::vector<float> limits(counts.cols(), never);  // Rounded down, as a quick first test.
    for (Index gene = 0; gene < counts.cols(); ++gene) {
        const double limit = genes.means[gene] + std::sqrt(cells * genes.expected[gene]);
        if (genes.expected[gene] > 0 && sums.genes[gene].largest > limit) {
            limits[gene] = std::nextafter(static_cast<float>(limit), 0.0F);
        }
    }
    Eigen::ArrayXd none = Eigen::ArrayXd::Zero(counts.cols());
    if (std::ranges::min(limits) == never) {
        return none;
    }
    PerThread<SparseBuffer> buffers(execution);
    return sum_tiles(counts.rows(), none, execution, "ranking the genes", [&](const Chunk& tile) {
        Eigen::ArrayXd excess = none;
        each_cell(counts, tile.first, tile.count, buffers.of(tile), [&](auto columns, auto values) {
            for (std::size_t at = 0; at < columns.size(); ++at) {
                if (const Index gene = columns[at]; values[at] > limits[gene]) {
                    const double deviation = values[at] - genes.means[gene];
                    excess[gene] += std::max(0.0, deviation * deviation - cells * genes.expected[gene]);
                }
            }
        });
        return excess;
    });
}

}  // namespace detail

SKIM_API std::vector<Index> GeneVariances::top(Index count) const {
    const Index varying = std::ranges::count_if(scores, [](double score) { return score > 0; });
    return detail::smallest_first(std::ssize(scores), std::min(count, varying), [&](Index at) { return -scores[at]; });
}

SKIM_API GeneVariances gene_variances(const Counts& counts, double span, const Execution& execution) {
    detail::check_shape(counts);
    GeneOptions{.span = span}.check();
    const detail::GeneSums sums = detail::sum_genes(counts, execution);
    const auto cells = static_cast<double>(counts.rows());
    GeneVariances genes;
    for (const detail::GeneSums::Gene& gene : sums.genes) {
        genes.means.push_back(gene.sums[0] / cells);
        genes.variances.push_back(detail::variance_of(gene.sums[0], gene.sums[1], counts.rows()));
    }
    genes.scores = genes.variances;
    if (sums.least < 0) {
        genes.expected.resize(counts.cols());
        std::ranges::transform(genes.variances, genes.expected.begin(), [](double value) { return value > 0; });
        return genes;
    }
    genes.expected = detail::variance_trend(genes, span, execution);
    const Eigen::ArrayXd clipped = detail::clipped_squares(counts, sums, genes, execution);
    for (Index gene = 0; gene < counts.cols(); ++gene) {
        if (genes.expected[gene] > 0) {
            genes.scores[gene] = (genes.variances[gene] - clipped[gene] / (cells - 1)) / genes.expected[gene];
        }
    }
    return genes;
}

SKIM_API std::vector<Index> choose_genes(const Counts& counts, const GeneOptions& options, const Execution& execution) {
    detail::check_shape(counts);
    options.check();
    if (options.list.empty()) {
        return gene_variances(counts, options.span, execution).top(options.count);
    }
    std::vector<Index> genes;
    std::vector<bool> seen(counts.cols());
    for (const Index gene : options.list) {
        detail::check_range("a listed gene", gene, 0, counts.cols() - 1);
        if (!seen[gene]) {
            seen[gene] = true;
            genes.push_back(gene);
        }
    }
    detail::check_range("the number of listed genes", std::ssize(genes), 1, max_genes);
    return genes;
}

}  // namespace skim
