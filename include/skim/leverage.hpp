#pragma once

// Leverage scores: how much of the leading structure of the data rests on each cell.

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "skim/core/counts_in_memory.hpp"
#include "skim/core/groups.hpp"
#include "skim/leverage/dense_leverage.hpp"
#include "skim/leverage/draw_by_score.hpp"
#include "skim/leverage/estimated_leverage.hpp"
#include "skim/leverage/exact_leverage.hpp"
#include "skim/leverage/leverage_options.hpp"
#include "skim/preprocess/expression.hpp"
#include "skim/preprocess/variable_genes.hpp"

namespace skim {

namespace detail {

[[nodiscard]] inline std::vector<double> leverage_of(const RowSource& source, const LeverageOptions& options,
                                                     std::uint64_t seed, const Execution& execution) {
    if (source.cols == 0) {
        return std::vector<double>(source.rows);
    }
    return options.estimate ? estimated_leverage(source, options, seed, execution)
                            : exact_leverage(source, options.rank, execution);
}

}  // namespace detail

/// The leverage of each cell in the log-normalised, uncentred expression of its variable genes, as in Seurat.
///
/// The exact scores lie from 0 to 1 and sum to the rank. They stream, and mean the same at every number of cells.
/// @param groups A label for each cell, as in `GroupOptions`, to score each group on its own; or empty.
/// @param seed Matters only to the estimate.
/// @throws std::invalid_argument if the matrix is empty, a count is negative or an option is out of range.
[[nodiscard]] inline std::vector<double> leverage(const Counts& counts, const LeverageOptions& options = {},
                                                  const Execution& execution = {},
                                                  std::span<const std::int32_t> groups = {}, std::uint64_t seed = 0) {
    options.check();
    detail::check_shape(counts);
    Normalisation normalisation = options.normalisation;
    const Counts judged = detail::judge_values(counts, normalisation);
    std::vector<double> scores(counts.rows());
    const std::vector<Group> parts = split_groups(counts.rows(), {.labels = {groups.begin(), groups.end()}});
    std::vector<Index> sizes(parts.size());
    std::ranges::transform(parts, sizes.begin(), &Group::size);
    detail::parallel_jobs(sizes, execution, "scoring the groups", [&](Index at, const Execution& inner) {
        const std::vector<Index>& rows = parts[at].candidates;
        const Counts part = subset_cells(judged, rows);
        const std::vector<Index> genes = choose_genes(part, options.genes, inner);
        const std::vector<double> found = detail::leverage_of(detail::expression_of(part, genes, normalisation),
                                                              options, detail::Random(seed, "group").bits(at), inner);
        for (std::size_t cell = 0; cell < rows.size(); ++cell) {
            scores[rows[cell]] = found[cell];
        }
    });
    return scores;
}

/// The leverage of each cell in the columns of an embedding, as they are given: in any units, and not centred.
/// @throws std::invalid_argument if the matrix is empty or not finite, or an option is out of range.
[[nodiscard]] inline std::vector<double> leverage(const Cells& cells, const LeverageOptions& options = {},
                                                  const Execution& execution = {}, std::uint64_t seed = 0) {
    options.check();
    const detail::DenseRows dense(cells, moments(cells, 0, execution),
                                  options.estimate || options.rank >= cells.cols());
    if (!options.estimate && cells.cols() <= detail::max_dense_columns) {
        return detail::dense_leverage(dense, options.rank, execution);
    }
    detail::check_range("the number of columns", cells.cols(), 1, max_genes);
    return detail::leverage_of(dense.compressed(), options, seed, execution);
}

}  // namespace skim
