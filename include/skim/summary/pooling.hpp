#pragma once

// What groups of cells have together: the members of picks for metacells, or samples and types for pseudobulk.

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "skim/core/api.hpp"
#include "skim/core/cells.hpp"
#include "skim/core/counts.hpp"
#include "skim/core/execution.hpp"
#include "skim/core/labels.hpp"
#include "skim/preprocess/pca_options.hpp"
#include "skim/summary/sparse_matrix.hpp"

namespace skim {

/// The expression of groups of cells, one a row. Both matrices have the same entries.
struct PooledExpression {
    /// The sums of the counts. If the values were normalised already there are none, and it has no rows.
    SparseMatrix<double> sums;
    /// The means of the log-normalised values, which suit a classifier of single cells as the logarithms of sums do
    /// not.
    SparseMatrix<float> mean_log;
};

/// Pools each of `count` groups, in one pass and in about twice the memory of the result.
/// @param groups Each cell's, or -1 to leave it out.
/// @throws std::invalid_argument if the sizes disagree, or the values are neither counts nor logarithms.
[[nodiscard]] SKIM_API PooledExpression pool_expression(const Counts& counts, std::span<const std::int32_t> groups,
                                                        Index count, Normalisation normalisation = {},
                                                        const Execution& execution = {});

/// The mean of each group in an embedding.
[[nodiscard]] SKIM_API RowMatrix<float> pool_embedding(const Cells& cells, std::span<const std::int32_t> groups,
                                                       Index count, const Execution& execution = {});

/// Each group's commonest label, and the share of its cells that have it.
struct PooledLabels {
    Labels commonest;  ///< Of labels that tie, the first by its text. Its levels are those in use.
    std::vector<double> purity;
};

[[nodiscard]] SKIM_API PooledLabels pool_labels(const Labels& labels, std::span<const std::int32_t> groups,
                                                Index count);

/// One label for each combination of labels that occurs, in the order of their levels, and named as "a_b". A cell that
/// lacks any of them has none, nor has one of the `dropped` rows.
[[nodiscard]] SKIM_API Labels combine_labels(std::span<const Labels> columns, std::span<const Index> dropped = {});

}  // namespace skim

#if !defined(SKIM_COMPILED)
#include "skim/summary/pooling.ipp"
#endif
