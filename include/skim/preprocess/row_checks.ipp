#include "skim/preprocess/row_checks.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "skim/core/counts_in_memory.hpp"
#include "skim/preprocess/moments.hpp"
#include "skim/preprocess/value_kind.hpp"

namespace skim::detail {

/// Calls `visit(first, count)` on stretches of rows spread evenly through a matrix, which cover a small one.
template <typename Visit>
void each_stretch(Index rows, Index cols, const Visit& visit) {
    constexpr Index stretches = 32;
    const Index gap = (rows + stretches - 1) / stretches;
    const Index length = std::min(gap, std::clamp<Index>(100'000 / std::max<Index>(cols, 1), 12, 64));
    for (Index first = 0; first < rows; first += gap) {
        visit(first, std::min(length, rows - first));
    }
}

/// Sums of the sampled rows, and of the columns over them.
struct Margins {
    std::vector<double> rows;
    std::vector<double> columns;

    void add(Index column, double value) {
        rows.back() += value;
        columns[column] += value;
    }

    /// Whether the rows are as uneven as genes, and the columns as even as cells.
    [[nodiscard]] bool are_turned(double least) const {
        const double of_columns = spread_of(columns) / mean_over(columns);
        return of_columns < 1 && spread_of(rows) / mean_over(rows) > std::max(least, 2 * of_columns);
    }
};

/// Whether the spread falls from row to row, as it does from component to component.
[[nodiscard]] inline bool has_components_in_rows(const Cells& cells) {
    if (cells.rows() < 2 || cells.rows() > widest_embedding || cells.cols() <= std::max<Index>(cells.rows(), 50)) {
        return false;
    }
    std::vector<double> spreads;
    std::vector<double> values(cells.cols());
    double falls = 0;
    bool centred = true;
    BlockBuffer buffer;
    for (Index row = 0; row < cells.rows(); ++row) {
        const Block block = cells.read(row, 1, buffer);
        for (Index col = 0; col < block.cols; ++col) {
            values[col] = block(0, col);
        }
        const double spread = spread_of(values);
        centred = centred && std::abs(mean_over(values)) * std::sqrt(static_cast<double>(block.cols)) < 0.01 * spread;
        falls +=
            static_cast<double>(std::ranges::count_if(spreads, [&](double above) { return above > 1.001 * spread; }));
        spreads.push_back(spread);
    }
    // A few rows may fall by chance, but are not also centred by chance.
    return (centred || cells.rows() >= 10) && falls > 0.85 * static_cast<double>(cells.rows() * (cells.rows() - 1)) / 2;
}

inline constexpr const char* turn_it =
    "; give `genes_in_rows`, or `all_columns` to take the rows as cells all the same";

SKIM_API void check_cells_in_rows(const Counts& counts) {
    constexpr Index fewest = 100;
    if (counts.rows() < fewest || counts.cols() < 1) {
        return;
    }
    Margins seen{{}, std::vector<double>(counts.cols())};
    Margins implied = seen;  // The totals that logarithms stand for, which normalising makes alike in all cells.
    std::vector<double> means(counts.cols());  // Of each column's values other than 0.
    Index rows_of_counts = 0;
    SparseBuffer buffer;
    each_stretch(counts.rows(), counts.cols(), [&](Index first, Index count) {
        each_cell(counts, first, count, buffer, [&](auto genes, auto values) {
            const bool whole = are_counts(values);
            rows_of_counts += whole && !values.empty() ? 1 : 0;
            seen.rows.push_back(0);
            implied.rows.push_back(0);
            for (std::size_t at = 0; at < genes.size(); ++at) {
                seen.add(genes[at], values[at] != 0 ? 1 : 0);
                means[genes[at]] += values[at];
                implied.add(genes[at], whole ? 0 : std::expm1(std::min(values[at], largest_log)));
            }
        });
    });
    std::ranges::transform(means, seen.columns, means.begin(),
                           [](double sum, double size) { return sum / std::max(size, 1.0); });
    // The fuller a normalised cell is, the lower are its values. A fuller gene's are higher.
    const bool normalised_by_column =
        counts.cols() >= fewest && 10 * rows_of_counts < std::ssize(seen.rows) &&
        covariance_of(means, seen.columns) < -0.3 * spread_of(means) * spread_of(seen.columns);
    // In what they have, genes differ by about 1 to 3 times their mean, and cells by 0.1 to 0.6.
    if (seen.are_turned(0.8) || (normalised_by_column && implied.are_turned(0.2))) {
        throw Refusal("its ", counts.rows(), " rows look like genes, as they differ far more than its columns",
                      turn_it);
    }
}

SKIM_API void check_embedding(const Cells& cells, Stated stated) {
    Index rows = 0;
    Index zeros = 0;
    Index full_rows = 0;
    std::vector<Index> zero_rows;
    double most = 0;
    bool like_expression = true;
    BlockBuffer buffer;
    each_stretch(cells.rows(), cells.cols(), [&](Index first, Index count) {
        const Block block = cells.read(first, count, buffer);
        for (Index row = 0; row < count; ++row, ++rows) {
            Index in_row = 0;
            for (Index col = 0; col < block.cols; ++col) {
                const double value = block(row, col);
                in_row += value == 0 ? 1 : 0;
                most = std::max(most, value);
                like_expression = like_expression && value >= 0 && value < 1e30;
            }
            zeros += in_row;
            full_rows += in_row == 0 ? 1 : 0;
            if (in_row == block.cols) {
                zero_rows.push_back(first + row);
            }
        }
    });
    // Among rows that have no zero at all, more than a few of nothing else were never computed.
    const Index empty = std::ssize(zero_rows);
    if (cells.cols() > 2 && empty >= std::max<Index>(16, rows / 33) && 10 * full_rows > 9 * (rows - empty)) {
        throw Refusal("about ", 100 * empty / rows, "% of the embedding's rows are all zeros, such as row ",
                      zero_rows[0],
                      " (counted from 0), as a merge leaves cells that had none; compute it again, or use `counts`");
    }
    if (stated.embedding) {
        return;
    }
    if (like_expression && zeros > 0 && cells.cols() > widest_embedding / 2) {
        const Counts counts = counts_from_dense(cells);
        if (!stated.cells_in_rows) {
            check_cells_in_rows(counts);
        }
        const ValueKind kind = cells.cols() > widest_embedding && most > 1 ? kind_of(counts) : ValueKind::logs;
        if (kind == ValueKind::counts || (kind != ValueKind::logs && 2 * zeros > rows * cells.cols())) {
            throw Refusal("its ", cells.cols(), " columns of ",
                          kind == ValueKind::counts ? "whole numbers" : "mostly zeros",
                          " look like counts; give `counts`, or `embedding=X` to use them as they are");
        }
    } else if (!stated.cells_in_rows && has_components_in_rows(cells)) {
        throw Refusal("its ", cells.rows(), " rows look like components, as their spread falls from first to last",
                      turn_it);
    }
}

}  // namespace skim::detail
