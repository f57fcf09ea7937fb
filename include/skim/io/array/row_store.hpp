#pragma once

// Dense matrices that are converted once and then read many times, in bounded memory.

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include "skim/core/cells.hpp"
#include "skim/core/huge_pages.hpp"
#include "skim/core/parallel.hpp"
#include "skim/io/system/scratch.hpp"

namespace skim::io::detail {

/// The `rows` by `cols` doubles in `store`, which the result keeps alive.
[[nodiscard]] inline Cells stored_rows(const std::shared_ptr<const Scratch>& store, Index rows, Index cols) {
    return {rows, cols, [store, cols](Index first, Index count, BlockBuffer& buffer) {
                return Block{store->view(first * cols, count * cols, buffer.doubles).data(), count, cols, cols, 1};
            }};
}

/// A copy in memory of `matrix`, whose blocks are of `Scalar` and by column, with each row's values together.
template <typename Scalar>
[[nodiscard]] Cells held_by_row(const Cells& matrix, const Execution& execution) {
    using Columns = Eigen::Map<const Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>>;
    constexpr Index block_rows = 2000;  // At a power of two, the columns would compete for the same cache lines.
    RowMatrix<Scalar> rows = skim::detail::large_matrix<Scalar>(matrix.rows(), matrix.cols());
    skim::detail::PerThread<BlockBuffer> buffers(execution);
    skim::detail::parallel_for(matrix.rows(), block_rows, execution, "reading", [&](const skim::detail::Chunk& chunk) {
        const Block block = matrix.read(chunk.first, chunk.count, buffers.of(chunk));
        rows.middleRows(chunk.first, chunk.count) =
            Columns(std::get<const Scalar*>(block.data), block.rows, block.cols);
    });
    return Cells::owning(std::move(rows));
}

/// A copy of `matrix` with its columns as rows, made in one pass and in bounded memory.
///
/// Bands of rows are transposed and stored one after another, so a later read takes one stretch from each band.
[[nodiscard]] inline Cells transpose(const Cells& matrix, std::size_t memory_limit) {
    using skim::detail::ceil_div;
    const Index cells = matrix.cols();
    const Index width = matrix.rows();
    const Index tallest = std::max<Index>(static_cast<Index>(memory_limit / 4 / sizeof(double)) / cells, 1);
    const Index band = ceil_div(width, ceil_div(width, tallest));

    const auto store = std::make_shared<Scratch>(memory_limit);
    BlockBuffer source;
    std::vector<double> values(static_cast<std::size_t>(band));
    for (Index first = 0; first < width; first += band) {
        const Block block = matrix.read(first, std::min(band, width - first), source);
        for (Index cell = 0; cell < cells; ++cell) {
            for (Index row = 0; row < block.rows; ++row) {
                values[static_cast<std::size_t>(row)] = block(row, cell);
            }
            store->append(std::as_bytes(std::span(values)));
        }
    }
    return {cells, width, [store, cells, width, band](Index first, Index count, BlockBuffer& buffer) {
                buffer.doubles.resize(static_cast<std::size_t>(count * width));
                std::vector<double> spare;
                for (Index col = 0; col < width; col += band) {
                    const double* part = store->view(col * cells + first * band, count * band, spare).data();
                    for (Index row = 0; row < count; ++row) {
                        std::copy_n(part + row * band, std::min(band, width - col),
                                    buffer.doubles.data() + row * width + col);
                    }
                }
                return Block{buffer.doubles.data(), count, width, width, 1};
            }};
}

}  // namespace skim::io::detail
