#include "skim/leverage.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <vector>

#include "skim/core/counts_in_memory.hpp"
#include "skim/core/groups.hpp"
#include "skim/leverage/dense_leverage.hpp"
#include "skim/leverage/estimated_leverage.hpp"
#include "skim/leverage/exact_leverage.hpp"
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

SKIM_API std::vector<double> leverage(const Counts& counts, const LeverageOptions& options, const Execution& execution,
                                      std::span<const std::int32_t> groups, std::uint64_t seed) {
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

SKIM_API std::vector<double> leverage(const Cells& cells, const LeverageOptions& options, const Execution& execution,
                                      std::uint64_t seed) {
    options.check();
    constexpr Index widest_remote = 256;  // Each tile sends a matrix of columns by columns.
    if (cells.remote() != nullptr && (options.estimate || cells.cols() > widest_remote)) {
        throw std::invalid_argument(detail::message("estimated leverage, and leverage of more than ", widest_remote,
                                                    " columns, need all cells on one machine"));
    }
    const bool each_column = options.estimate || options.rank >= cells.cols();
    const ScaledCells scaled{cells, detail::leverage_scaling(moments(cells, execution), each_column)};
    if (!options.estimate && cells.cols() <= detail::max_dense_columns) {
        return detail::dense_leverage(scaled, options.rank, execution);
    }
    detail::check_range("the number of columns", cells.cols(), 1, max_genes);
    return detail::leverage_of(detail::DenseRows(scaled).compressed(), options, seed, execution);
}

}  // namespace skim
