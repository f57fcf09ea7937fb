#include "skim/io/result_tables.hpp"

#include <cstddef>
#include <span>
#include <vector>

#include "skim/io/text/csv_writer.hpp"

namespace skim::io {

namespace detail {

template <typename Matrix>
void add_components(std::vector<Column>& columns, const Matrix& matrix) {
    for (Index col = 0; col < matrix.cols(); ++col) {
        // Text is read as doubles, so only all of a float's digits give back the same values and the same sketch.
        columns.push_back(
            column(message("PC", col + 1), [&matrix, col](Index row) -> double { return matrix(row, col); }));
    }
}

}  // namespace detail

SKIM_IO_API void write_sketch(Output& output, const Selection& sketch, const Names& names, const Execution& execution) {
    write_table(output,
                {column("index", [&](Index pick) { return sketch.indices[pick]; }),
                 detail::name_column("cell", names, sketch.indices),
                 column("weight", [&](Index pick) { return sketch.weights[pick]; })},
                std::ssize(sketch.indices), execution);
}

SKIM_IO_API void write_details(Output& output, const SketchResult& sketch, Index cells, const Names& names,
                               const Execution& execution) {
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
    add("pick", sketch.members);
    write_table(output, columns, cells, execution);
}

SKIM_IO_API void write_leverage(Output& output, std::span<const double> scores, const Names& names,
                                const Execution& execution) {
    write_table(output,
                {detail::name_column("cell", names), column("leverage", [&](Index cell) { return scores[cell]; })},
                std::ssize(scores), execution);
}

SKIM_IO_API void write_pcs(Output& output, const RowMatrix<float>& embedding, const Names& names,
                           const Execution& execution) {
    std::vector<Column> columns = {detail::name_column("cell", names)};
    detail::add_components(columns, embedding);
    write_table(output, columns, embedding.rows(), execution);
}

SKIM_IO_API void write_loadings(Output& output, const PcaModel& model, const Names& names, const Execution& execution) {
    std::vector<Column> columns = {detail::name_column("gene", names, model.genes),
                                   column("mean", [&](Index gene) { return model.means[gene]; }),
                                   column("deviation", [&](Index gene) { return model.deviations[gene]; })};
    detail::add_components(columns, model.loadings);
    write_table(output, columns, model.loadings.rows(), execution);
}

}  // namespace skim::io
