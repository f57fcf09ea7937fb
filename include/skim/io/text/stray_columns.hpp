#pragma once

// Row numbers, cluster numbers, totals and a turned table parse as well as PCs do, and would quietly steer a sketch.

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "skim/core/cells.hpp"
#include "skim/io/array/names.hpp"
#include "skim/io/text/matrix_layout.hpp"

namespace skim::io::detail {

/// What holds for every value of a column.
struct ColumnTraits {
    bool whole = true;
    bool constant = true;
    bool counting = true;  ///< Each is one more than the last.
};

/// A column is read only until its first fraction, so an embedding costs one block.
[[nodiscard]] inline std::vector<ColumnTraits> column_traits(const Cells& cells) {
    std::vector<ColumnTraits> traits(static_cast<std::size_t>(cells.cols()));
    std::vector<double> starts(traits.size());
    const Index step = std::max<Index>(32768 / cells.cols(), 8);
    BlockBuffer buffer;
    bool any_whole = true;
    for (Index first = 0; first < cells.rows() && any_whole; first += step) {
        const Block block = cells.read(first, std::min(step, cells.rows() - first), buffer);
        any_whole = false;
        for (std::size_t col = 0; col < traits.size(); ++col) {
            ColumnTraits& column = traits[col];
            for (Index row = 0; row < block.rows && column.whole; ++row) {
                const double value = block(row, static_cast<Index>(col));
                starts[col] = first + row == 0 ? value : starts[col];
                column.whole = std::abs(value) < 1e15 && value == static_cast<double>(static_cast<Index>(value));
                column.constant = column.constant && value == starts[col];
                column.counting = column.counting && value == starts[col] + static_cast<double>(first + row);
            }
            any_whole = any_whole || column.whole;
        }
    }
    return traits;
}

[[nodiscard]] inline bool is_label_heading(std::string_view heading) {
    return is_one_of(heading, {"index", "unnamed0", "label", "labels", "cluster", "clusters", "seuratclusters",
                               "leiden", "louvain", "batch", "sample", "celltype"});
}

/// Throws if a column of `cells`, as the file has them, seems not to be a measurement like the others.
inline void refuse_stray_columns(const Cells& cells, const MatrixLayout& layout, const TextOptions& options,
                                 std::string_view file) {
    constexpr Index fewest_counted = 5;  // Fewer rows count up by chance.
    const std::vector<ColumnTraits> traits = column_traits(cells);
    const auto fractional = std::count_if(traits.begin(), traits.end(), [](auto column) { return !column.whole; });
    // Where many columns are whole, they are counts.
    const bool whole_is_odd = cells.cols() - fractional <= std::min<Index>(fractional, 20);
    const bool is_embedding = layout.is_embedding();
    const bool has_names = std::find(layout.roles.begin(), layout.roles.end(), Role::name) != layout.roles.end();

    for (std::size_t col = 0; col < traits.size(); ++col) {
        const std::size_t column = layout.values[col];
        const std::string_view heading = layout.header[column];
        const bool could_be_names = col == 0 && !has_names;
        if (is_component(heading) || (could_be_names && options.names == false)) {
            continue;
        }
        const auto [whole, constant, counting] = traits[col];
        std::string_view cause;
        if (whole && counting && cells.rows() >= fewest_counted && cells.cols() > 1) {
            cause = "counts up like row numbers";
        } else if (whole && !constant && whole_is_odd) {
            cause = "holds only whole numbers, like labels";
        } else if (!heading.empty() && (is_label_heading(heading) || is_embedding)) {
            cause = "is not named like a component or a gene";
        } else {
            continue;
        }
        throw FileError(file, layout.describe(column), " ", cause, "; ",
                        could_be_names ? "take it as the names with `names=true`, " : "",
                        "leave it out with `ignore_column=", column + 1, "`, or keep it with `all_columns`");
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
        throw FileError(file, "the last row, ", excerpt(names[names.size() - 1]), ", is a total; remove it");
    }
}

}  // namespace skim::io::detail
