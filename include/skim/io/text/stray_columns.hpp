#pragma once

// Row numbers, cluster numbers, totals and a turned table parse as well as PCs do, and would quietly steer a sketch.

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <vector>

#include "skim/core/cells.hpp"
#include "skim/io/array/names.hpp"
#include "skim/io/text/matrix_layout.hpp"

namespace skim::io::detail {

/// In how many of a sample of rows something holds for a column.
struct ColumnTally {
    Index nonzero = 0;
    Index fractional = 0;
    Index rising = 0;    ///< It is more than in the row sampled before.
    Index falling = 0;   ///< Or less.
    Index counting = 0;  ///< It is one more than in the row above.
    Index dwarfing = 0;  ///< It is no less than the sum of all the columns that have had a zero, as genes do.
    double last = 0;
};

/// Tallies `sampled` rows that are spread evenly from the first to the last.
[[nodiscard]] inline std::vector<ColumnTally> tally_columns(const Cells& cells, Index sampled) {
    std::vector<ColumnTally> tallies(static_cast<std::size_t>(cells.cols()));
    BlockBuffer buffer;
    for (Index at = 0; at < sampled; ++at) {
        const Index row = at * (cells.rows() - 1) / std::max<Index>(sampled - 1, 1);
        const Block pair = cells.read(std::max<Index>(row - 1, 0), row > 0 ? 2 : 1, buffer);
        double sum = 0;
        for (Index col = 0; col < pair.cols; ++col) {
            sum += tallies[col].nonzero < at ? pair(pair.rows - 1, col) : 0;
        }
        for (Index col = 0; ColumnTally & tally : tallies) {
            const double value = pair(pair.rows - 1, col);
            tally.nonzero += value != 0 ? 1 : 0;
            tally.fractional += value != std::floor(value) || std::abs(value) >= 1e15 ? 1 : 0;
            tally.rising += at > 0 && value > tally.last ? 1 : 0;
            tally.falling += at > 0 && value < tally.last ? 1 : 0;
            tally.counting += value == pair(0, col++) + 1 ? 1 : 0;
            tally.dwarfing += value >= sum ? 1 : 0;
            tally.last = value;
        }
    }
    return tallies;
}

/// Numbered clusters can look just like a gene, so only their heading tells.
[[nodiscard]] inline bool is_label_heading(std::string_view heading) {
    constexpr std::array words = {"index", "unnamed", "label", "cluster", "leiden",  "louvain",
                                  "batch", "sample",  "type",  "count",   "feature", "genes"};
    return std::ranges::any_of(words, [name = folded(heading)](const char* word) { return name.find(word) != npos; });
}

/// Throws if some columns of `cells`, as the file has them, are unlike the others.
inline void refuse_stray_columns(const Cells& cells, const MatrixLayout& layout, const TextOptions& options,
                                 std::string_view file) {
    constexpr Index many = 20;  // So many rows are no chance, and more columns than this are no exception.
    const Index rows = std::min(cells.rows(), std::clamp<Index>(1'000'000 / cells.cols(), 64, 1024));
    const std::vector<ColumnTally> all = tally_columns(cells, rows);
    const auto how_many = [&](const auto& test) -> Index { return std::ranges::count_if(all, test); };
    const Index fractions = how_many([](const auto& one) { return one.fractional > 0; });
    const Index wholes = how_many([](const auto& one) { return one.fractional == 0 && one.nonzero > 0; });
    const Index sparse = how_many([&](const auto& one) { return one.nonzero > 0 && one.nonzero < rows; });
    const bool is_embedding = !layout.series.empty() && fractions > wholes && !options.genes_in_rows;
    const auto cause_of = [&](const ColumnTally& one, std::size_t column) -> std::string_view {
        const bool is_sorted = one.rising > 0 && one.falling == 0 && one.nonzero >= many;
        if (one.fractional == 0 && (is_sorted || (rows >= 5 && many * one.counting >= (many - 1) * (rows - 1)))) {
            return "counts up like row numbers or samples";
        }
        const bool is_whole = one.fractional == 0 && one.rising + one.falling > 0 && many * one.nonzero >= rows;
        if (std::min(wholes, fractions) <= many && (wholes <= fractions ? is_whole : 2 * one.fractional > rows)) {
            return is_whole ? "holds only whole numbers, like labels" : "holds fractions among counts, like positions";
        }
        if (std::min(rows, sparse) >= many && one.nonzero == rows && 10 * one.dwarfing >= 9 * rows) {
            return "outweighs the counts beside it, like ids or totals";
        }
        const bool is_misnamed = is_embedding || (!options.genes_in_rows && is_label_heading(layout.header[column]));
        return is_misnamed && !layout.in_series(column) ? "is not named like the columns beside it" : "";
    };
    const bool has_names = std::ranges::count(layout.roles, Role::name) > 0;
    std::string fault;
    Index odd = 0;
    for (std::size_t col = has_names || options.names != false ? 0 : 1; col < all.size(); ++col) {
        const std::size_t column = layout.values[col];
        const std::string_view cause = layout.is_component(column) ? "" : cause_of(all[col], column);
        if (!cause.empty() && odd++ == 0) {
            fault = message(layout.describe(column), " ", cause, "; ",
                            col == 0 && !has_names ? "take it as the names with `names=true`, " : "",
                            "leave such columns out with");
        }
        fault += !cause.empty() && odd <= many ? message(" `ignore_column=", column + 1, "`") : "";
    }
    if (odd > 0 && odd < cells.cols() && (is_embedding || odd <= many)) {
        throw FileError(file, fault, ", or keep them with `all_columns`");
    }
}

/// Whether `name` has a run of bases as long as a droplet's barcode.
[[nodiscard]] inline bool is_barcode(std::string_view name) {
    constexpr int shortest = 12;
    const auto is_base = [](char letter, int /*unused*/) { return std::string_view("ACGT").find(letter) != npos; };
    return std::search_n(name.begin(), name.end(), shortest, 0, is_base) != name.end();
}

/// Throws if the table is read with cells in rows, though its names show that it has them in columns, as GEO's do.
inline void refuse_cells_in_columns(const MatrixLayout& layout, const Names& rows, const TextOptions& options,
                                    std::string_view file) {
    const std::string_view heading = layout.header[layout.values.back()];
    const std::string_view row = rows.empty() ? "" : rows[0];
    const bool is_gene = row.starts_with("ENS") && row.size() > 14 && is_digits(row.substr(8, 7));
    if (!options.genes_in_rows && (is_gene || (is_barcode(heading) && !is_barcode(row)))) {
        throw FileError(file, is_gene ? "its rows are genes such as " : "its columns are cells such as ",
                        excerpt(is_gene ? row : heading),
                        "; give `genes_in_rows`, or `all_columns` to take the rows as cells all the same");
    }
}

/// Throws if the last row is a spreadsheet's total.
inline void refuse_total_row(const Names& names, std::string_view file) {
    if (names.size() > 1 && is_one_of(names[names.size() - 1], {"total", "totals", "grandtotal", "sum"})) {
        throw FileError(file, "the last row, ", excerpt(names[names.size() - 1]),
                        ", is a total; remove it, or keep it with `all_columns`");
    }
}

}  // namespace skim::io::detail
