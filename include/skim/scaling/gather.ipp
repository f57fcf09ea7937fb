#include "skim/scaling/gather.hpp"

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

#include "skim/core/huge_pages.hpp"
#include "skim/scaling/scaled_reader.hpp"

namespace skim::detail {

SKIM_API RowMatrix<float> gather_pass(const Part& part) {
    const std::span<const Index> rows = part.rows.value();
    RowMatrix<float> result = large_matrix(std::ssize(rows), part.cells.cols());
    PerThread<ScaledReader> readers(part.execution);
    parallel_for(result.rows(), tile_rows, part.execution, "gathering cells", [&](const Chunk& chunk) {
        readers.of(chunk, part.cells)
            .gather(rows.subspan(chunk.first, chunk.count), {&result(chunk.first, 0), result.cols()});
    });
    return result;
}

SKIM_API void each_gathered(const ScaledCells& cells, std::span<const Index> rows, Index chunk_rows,
                            const Execution& execution, std::string_view stage,
                            FunctionRef<void(const Chunk&, const float*)> work) {
    PerThread<ScaledReader> readers(execution);
    PerThread<std::vector<float>> points(execution);
    const Index size = std::min(chunk_rows, std::ssize(rows)) * cells.cols();
    parallel_for(std::ssize(rows), chunk_rows, execution, stage, [&](const Chunk& chunk) {
        float* const gathered = points.of(chunk, size).data();
        readers.of(chunk, cells).gather(rows.subspan(chunk.first, chunk.count), {gathered, cells.cols()});
        work(chunk, gathered);
    });
}

SKIM_API RowMatrix<double> copy_rows(const Cells& cells, std::span<const Index> rows, const Execution& execution) {
    const ScaledCells source{cells, {}};
    RowMatrix<double> result(std::ssize(rows), cells.cols());
    PerThread<ScaledReader> readers(execution);
    parallel_for(result.rows(), 256, execution, "gathering the sketch", [&](const Chunk& chunk) {
        readers.of(chunk, source).each_run(rows.subspan(chunk.first, chunk.count), [&](Index at, const Block& run) {
            check_finite(run, rows[chunk.first + at]);
            for (Index row = 0; row < run.rows; ++row) {
                for (Index col = 0; col < run.cols; ++col) {
                    result(chunk.first + at + row, col) = run(row, col);
                }
            }
        });
    });
    return result;
}

}  // namespace skim::detail
