#pragma once

#include <span>
#include <string>
#include <vector>

#include "skim/core/api.hpp"
#include "skim/core/counts.hpp"
#include "skim/core/execution.hpp"
#include "skim/core/option_table.hpp"

namespace skim {

/// What a cell must have to take part. A sketch favours whatever is odd, and so would fill up with droplets and debris.
struct CellFilter {
    double min_counts = 0;
    Index min_genes = 0;
    double max_mito = 100;  ///< The percentage of its counts in genes whose symbol starts with "MT-", in either case.

    [[nodiscard]] OptionTable table() {
        return {{"min_counts", &min_counts, {.low = 0}, "Leave out cells with fewer counts"},
                {"min_genes", &min_genes, {.low = 0}, "Leave out cells with fewer genes"},
                {"max_mito", &max_mito, {0, 100}, "Leave out cells with a higher percentage of counts in MT- genes"}};
    }
};

/// The ascending rows that fail a filter, as every cell with no counts does. Takes one pass.
///
/// @param normalised Whether the values are logarithms.
/// @param symbols One for each gene. Only `max_mito` needs them.
/// @throws std::invalid_argument if no cell passes or a filter cannot be applied; or if there is no filter on counts or
/// genes, and most rows are nearly empty droplets.
[[nodiscard]] SKIM_API std::vector<Index> failing_cells(const Counts& counts, const CellFilter& filter = {},
                                                        bool normalised = false,
                                                        std::span<const std::string> symbols = {},
                                                        const Execution& execution = {});

}  // namespace skim

#if !defined(SKIM_COMPILED)
#include "skim/preprocess/cell_filter.ipp"
#endif
