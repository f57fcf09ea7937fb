#include "skim/io/text/text_matrix.hpp"

#include <cstddef>
#include <memory>
#include <string>
#include <utility>

#include "skim/io/array/row_store.hpp"
#include "skim/io/text/matrix_parser.hpp"
#include "skim/io/text/parse_rounds.hpp"
#include "skim/io/text/stray_columns.hpp"

namespace skim::io {

namespace detail {

SKIM_IO_API NamedMatrix read_text_matrix(TextSource& source, const TextOptions& options, const Execution& execution) {
    const MatrixLayout layout = find_matrix(source, options);
    const auto store = std::make_shared<Scratch>(options.memory_limit);
    const Index cols = std::ssize(layout.values);
    Index rows = 0;
    Names row_names;
    const auto keep = [&](const MatrixParser& part) {
        store->append(std::as_bytes(part.values()));
        rows += std::ssize(part.values()) / cols;
        row_names.append(part.names());
    };
    parse_rounds(source, layout.shape.separator, MatrixParser(layout, source.name()), keep, execution);

    check_shape(options.genes_in_rows ? cols : rows, options.genes_in_rows ? rows : cols, source.name());
    NamedMatrix matrix{stored_rows(store, rows, cols), std::move(row_names)};
    if (!options.all_columns) {
        refuse_total_row(matrix.cell_names, source.name());
        refuse_cells_in_columns(layout, matrix.cell_names, options, source.name());
        refuse_stray_columns(matrix.cells, layout, options, source.name());
    }
    if (!layout.header.fields.empty()) {
        for (const std::size_t column : layout.values) {
            matrix.column_names.push_back(layout.header[column]);
        }
    }
    matrix.notes = layout.notes;
    if (options.genes_in_rows) {
        matrix.cells = transpose(matrix.cells, options.memory_limit);
        std::swap(matrix.cell_names, matrix.column_names);
    }
    return matrix;
}

}  // namespace detail

SKIM_IO_API NamedMatrix read_text_matrix(const std::string& path, const TextOptions& options,
                                         const Execution& execution) {
    detail::TextSource source(path);
    return detail::read_text_matrix(source, options, execution);
}

}  // namespace skim::io
