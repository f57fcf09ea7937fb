#pragma once

// The tables that the command writes. `names` are those of the input's cells or genes, and may be empty.

#include <span>
#include <string>
#include <vector>

#include "skim/core/sketch_result.hpp"
#include "skim/io/array/names.hpp"
#include "skim/io/text/csv_writer.hpp"
#include "skim/preprocess/pca_model.hpp"

namespace skim::io {

namespace detail {

/// Adds a name to the row, or its index where there are no names.
inline void add_name(CsvWriter& csv, const Names& names, Index index) {
    names.empty() ? csv.add(index) : csv.add(names[index]);
}

/// The names of `rows`, or of all rows if that is empty.
[[nodiscard]] inline Column name_column(std::string heading, const Names& names, std::span<const Index> rows = {}) {
    return {std::move(heading),
            [&names, rows](CsvWriter& csv, Index row) { add_name(csv, names, rows.empty() ? row : rows[row]); }};
}

template <typename Matrix>
void add_components(std::vector<Column>& columns, const Matrix& matrix) {
    for (Index col = 0; col < matrix.cols(); ++col) {
        // Text is read as doubles, so only all of a float's digits give back the same values and the same sketch.
        columns.push_back(
            column(message("PC", col + 1), [&matrix, col](Index row) -> double { return matrix(row, col); }));
    }
}

}  // namespace detail

/// Writes `index,cell,weight`, one row a pick.
inline void write_sketch(Output& output, const Selection& sketch, const Names& names, const Execution& execution = {}) {
    write_table(output,
                {column("index", [&](Index pick) { return sketch.indices[pick]; }),
                 detail::name_column("cell", names, sketch.indices),
                 column("weight", [&](Index pick) { return sketch.weights[pick]; })},
                std::ssize(sketch.indices), execution);
}

/// Writes `index,cell,selected,filtered` and the method's own columns, one row for each of `cells` cells.
inline void write_details(Output& output, const SketchResult& sketch, Index cells, const Names& names,
                          const Execution& execution = {}) {
    std::vector<bool> selected(static_cast<std::size_t>(cells));
    for (const Index cell : sketch.indices) {
        selected[cell] = true;
    }
    std::vector<Column> columns = {
        column("index", [](Index cell) { return cell; }), detail::name_column("cell", names),
        column("selected", [&](Index cell) { return selected[cell] ? 1 : 0; }),
        column("filtered", [&](Index cell) { return !sketch.filtered.empty() && sketch.filtered[cell] != 0 ? 1 : 0; })};
    const auto add = [&](const char* heading, const auto& values) {
        if (!values.empty()) {
            columns.push_back(column(heading, [&values](Index cell) { return values[cell]; }));
        }
    };
    add("cluster", sketch.cluster);
    add("decrement", sketch.decrement);
    add("leverage", sketch.leverage);
    write_table(output, columns, cells, execution);
}

/// Writes `cell,leverage`, one row a cell.
inline void write_leverage(Output& output, std::span<const double> scores, const Names& names,
                           const Execution& execution = {}) {
    write_table(output,
                {detail::name_column("cell", names), column("leverage", [&](Index cell) { return scores[cell]; })},
                std::ssize(scores), execution);
}

/// Writes `cell,PC1,...`, one row a cell.
inline void write_pcs(Output& output, const RowMatrix<float>& embedding, const Names& names,
                      const Execution& execution = {}) {
    std::vector<Column> columns = {detail::name_column("cell", names)};
    detail::add_components(columns, embedding);
    write_table(output, columns, embedding.rows(), execution);
}

/// Writes `gene,mean,deviation,PC1,...`, one row a gene of the model.
inline void write_loadings(Output& output, const PcaModel& model, const Names& names, const Execution& execution = {}) {
    std::vector<Column> columns = {detail::name_column("gene", names, model.genes),
                                   column("mean", [&](Index gene) { return model.means[gene]; }),
                                   column("deviation", [&](Index gene) { return model.deviations[gene]; })};
    detail::add_components(columns, model.loadings);
    write_table(output, columns, model.loadings.rows(), execution);
}

}  // namespace skim::io
