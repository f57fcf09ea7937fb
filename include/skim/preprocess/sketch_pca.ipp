#include "skim/preprocess/sketch_pca.hpp"

#include <memory>
#include <span>
#include <vector>

#include "skim/core/counts_in_memory.hpp"

namespace skim {

namespace detail {

/// Reads the counts once, into memory.
[[nodiscard]] inline Counts held_in_memory(const Counts& counts, const Execution& execution) {
    constexpr Index part_cells = 128;
    const auto parts = std::make_shared<std::vector<SparseBuffer>>(ceil_div(counts.rows(), part_cells));
    PerThread<SparseBuffer> buffers(execution);
    parallel_for(counts.rows(), part_cells, execution, "gathering the sketch", [&](const Chunk& chunk) {
        const SparseBlock block = counts.read(chunk.first, chunk.count, buffers.of(chunk));
        (*parts)[chunk.first / part_cells] = {{block.offsets.begin(), block.offsets.end()},
                                              {block.genes.begin(), block.genes.end()},
                                              {block.values.begin(), block.values.end()}};
    });
    return {counts.rows(), counts.cols(), [parts](Index first, Index count, SparseBuffer& buffer) {
                start_cells(buffer);
                for (Index cell = first; cell < first + count; ++cell) {
                    append_cell((*parts)[cell / part_cells].block(), cell % part_cells, buffer);
                }
                return buffer.block();
            }};
}

}  // namespace detail

SKIM_API PcaModel fit_sketch_pca(const Counts& counts, std::span<const Index> rows, const PcaOptions& options,
                                 const Execution& execution) {
    detail::check_range("the number of sketch cells", std::ssize(rows), 1, counts.rows());
    // The fit makes several passes, and to fetch scattered cells from a compressed file is to read all of it.
    constexpr Index max_held_cells = 20'000;
    const Counts sketch = subset_cells(counts, rows);
    return fit_pca(sketch.rows() <= max_held_cells ? detail::held_in_memory(sketch, execution) : sketch, options,
                   execution);
}

}  // namespace skim
