#pragma once

// One matrix of an h5ad, however it is stored.

#include <string>
#include <vector>

#include "skim/io/anndata/h5ad_frame.hpp"
#include "skim/io/array/counts_builder.hpp"

namespace skim::io::detail {

struct SparseLayout {
    bool by_row = true;
    Index rows = 0;
    Index cols = 0;
    const char* shape_attribute = "shape";
};

/// How `node` is compressed, if it is a sparse matrix.
[[nodiscard]] inline std::optional<SparseLayout> sparse_layout(const H5Node& node) {
    const std::string old = node.text("h5sparse_format");
    const std::string format = old.empty() ? node.text("encoding-type") : old + "_matrix";
    if (format != "csr_matrix" && format != "csc_matrix") {
        return std::nullopt;
    }
    node.require_known();
    const char* attribute = old.empty() ? "shape" : "h5sparse_shape";
    const std::vector<Index> shape = node.integers(attribute);
    if (shape.size() != 2 || shape[0] < 0 || shape[1] < 0) {
        throw FileError(node.source(), "the file is damaged: the matrix has no shape");
    }
    return SparseLayout{format == "csr_matrix", shape[0], shape[1], attribute};
}

/// The columns of a data frame, which must all be numbers, side by side.
[[nodiscard]] inline Cells frame_cells(const H5Node& node, Index rows, std::size_t memory_limit) {
    const H5Frame frame(node);
    check_shape(rows, std::ssize(frame.columns()), node.source());
    std::vector<Numbers> columns;
    for (const std::string& name : frame.columns()) {
        if (frame.categories(name) || !frame.array(name).number_type()) {
            throw FileError(node.source(), "column ", excerpt(name), " holds labels, so this is not an embedding");
        }
        if (const std::optional<Index> row = frame.first_masked(name)) {
            throw FileError(node.source(), "row ", *row, " (counting from 0) of column ", excerpt(name),
                            " is missing, and every value must be a finite number");
        }
        columns.push_back(numbers_of(frame.array(name), memory_limit / frame.columns().size()));
        if (columns.back().size != rows || columns.back().width != 1) {
            throw FileError(node.source(), "the file is damaged: column ", excerpt(name), " does not have ", rows,
                            " values");
        }
    }
    const Numbers joined{
        {'f', sizeof(double)}, rows * std::ssize(columns), [=](Index first, std::span<std::byte> bytes) {
            columns[first / rows].read(
                first % rows, std::span(reinterpret_cast<double*>(bytes.data()), bytes.size() / sizeof(double)));
        }};
    return dense_cells(joined, std::ssize(columns), true, node.source());
}

/// A matrix in the form in which it was stored.
struct StoredMatrix {
    Counts lines;  ///< Its rows, or its columns if `turn` is set. Either shows what kind of values it has.
    std::optional<Cells> dense = {};
    std::function<Counts()> turn = {};

    [[nodiscard]] Counts counts() const { return turn ? turn() : lines; }
    [[nodiscard]] Cells cells() const { return dense ? *dense : dense_view(counts()); }
};

/// The matrix at `node`, or in a `field` of it, which must have a row for each of `cells` cells.
[[nodiscard]] inline StoredMatrix read_h5ad_matrix(const H5Node& node, const std::string& field, Index cells,
                                                   std::size_t memory_limit, const Execution& execution) {
    const std::string source = node.source();
    const auto check = [&](Index rows, Index cols) {
        if (rows != cells) {
            throw FileError(source, "the file is damaged: the matrix has ", rows, " rows for ", cells, " cells");
        }
        check_shape(rows, cols, source);
    };
    if (const std::optional<SparseLayout> sparse = sparse_layout(node)) {
        check(sparse->rows, sparse->cols);
        if (sparse->by_row) {
            return {compressed_group(node, sparse->rows, sparse->cols, memory_limit)};
        }
        const CompressedArrays arrays = compressed_arrays(node, sparse->cols, memory_limit);
        return {compressed_rows(arrays, cells, source + ", stored by column"), {}, [=] {
                    return by_cell(arrays, cells, memory_limit, source, execution);
                }};
    }
    const auto from_dense = [&](const Cells& dense) { return StoredMatrix{sparse_view(dense, source), dense}; };
    if (node.is_group()) {
        return from_dense(frame_cells(node, cells, memory_limit));
    }
    const H5Array array(node, field);
    const Numbers numbers = numbers_of(array, memory_limit);
    if (array.shape.size() > 2) {
        throw FileError(source, "the array has ", array.shape.size(), " dimensions, but cells by columns has 2");
    }
    check(array.rows(), numbers.size == 0 ? 0 : numbers.width);
    return from_dense(dense_cells(numbers, numbers.width, false, source));
}

}  // namespace skim::io::detail
