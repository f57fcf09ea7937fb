#include "skim/io/projection_tables.hpp"

#include <algorithm>
#include <cstddef>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "skim/io/text/csv_writer.hpp"
#include "skim/project/projection.hpp"

namespace skim::io {

SKIM_IO_API std::vector<std::string> labels_of(const Annotation& column, std::span<const Index> cells,
                                               std::string_view file) {
    std::vector<std::string> labels;
    for (const Index cell : cells) {
        labels.push_back(column.codes[cell] < 0 ? "" : column.levels[column.codes[cell]]);
    }
    if (std::ranges::all_of(labels, &std::string::empty)) {
        throw FileError(file, "no cell of the sketch has a label in column ", detail::excerpt(column.name));
    }
    return labels;
}

SKIM_IO_API void write_projection(Output& output, const Projection& projection, const AnalysisHeadings& headings,
                                  Index cells, const Names& names, const Execution& execution) {
    std::vector<Column> columns = {detail::name_column("cell", names)};
    const bool alone = headings.labels.size() == 1;
    for (std::size_t at = 0; at < headings.labels.size(); ++at) {
        const ProjectedLabels& labels = projection.labels[at];
        columns.push_back(column(alone ? "label" : headings.labels[at],
                                 [&labels](Index cell) -> std::string_view { return labels[cell]; }));
        // As floats, since the distances have no more digits.
        columns.push_back(column(alone ? "score" : headings.labels[at] + "_score",
                                 [&labels](Index cell) { return static_cast<float>(labels.scores[cell]); }));
    }
    const auto add = [&](const std::vector<std::string>& titles, const RowMatrix<double>& values) {
        for (Index col = 0; col < std::ssize(titles); ++col) {
            columns.push_back(column(titles[col], [&values, col](Index cell) { return values(cell, col); }));
        }
    };
    add(headings.values, projection.values);
    add(headings.umap, projection.umap);
    if (!projection.distances.empty()) {
        columns.push_back(column("distance", [&](Index cell) { return projection.distances[cell]; }));
    }

    std::set<std::string> taken;
    for (Column& one : columns) {
        const std::string wanted = one.heading;
        for (int copy = 1; !taken.insert(one.heading).second; ++copy) {
            one.heading = detail::message(wanted, ".", copy);
        }
    }
    write_table(output, columns, cells, execution);
}

}  // namespace skim::io
