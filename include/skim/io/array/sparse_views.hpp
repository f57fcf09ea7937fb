#pragma once

// Sparse rows from files: checking them, and turning them into and out of dense ones.

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "skim/core/counts.hpp"
#include "skim/core/sparse_entries.hpp"
#include "skim/io/array/numbers.hpp"
#include "skim/preprocess/column_view.hpp"

namespace skim::io::detail {

using skim::detail::append_nonzero;
using skim::detail::column_view;
using skim::detail::fit_entries;
using skim::detail::in_range;
using skim::detail::is_ordered;
using skim::detail::row_of_entry;
using skim::detail::slice_offsets;

/// Makes `rows`, which start at row `first` of a file, keep the promises of `SparseBlock`, or throws.
inline void make_valid(SparseBuffer& rows, Index first, Index cols, std::string_view source) {
    if (const auto fault = skim::detail::mend_rows(rows, cols, skim::detail::GeneOrder::as_given)) {
        if (fault->gene) {
            throw_not_finite(source, first + fault->row, *fault->gene, fault->value);
        }
        throw FileError(source, "the file is damaged: row ", first + fault->row, " has an index outside its ", cols,
                        " columns");
    }
}

/// The three arrays of a matrix that is compressed by row or by column.
struct CompressedArrays {
    /// @throws FileError unless they fit each other and that many rows or columns.
    CompressedArrays(const Numbers& indptr, Numbers all_indices, Numbers all_data, Index lines, std::string_view source)
        : indices(std::move(all_indices)), data(std::move(all_data)) {
        if (indptr.size != lines + 1 || indices.size != data.size || indptr.type.kind == 'f' ||
            indices.type.kind == 'f') {
            throw FileError(source, "the file is damaged: it should have ", lines + 1,
                            " whole offsets and a whole index for each of ", data.size, " values, but has ",
                            indptr.size, " and ", indices.size);
        }
        offsets.resize(static_cast<std::size_t>(lines + 1));
        indptr.read(0, std::span(offsets));
        for (Index line = 0; line <= lines; ++line) {
            const Index offset = offsets[line];
            if ((line == 0 ? offset != 0 : offset < offsets[line - 1]) || (line == lines && offset != data.size)) {
                throw FileError(source, "the file is damaged: indptr[", line, "] is ", offset,
                                ", but offsets must rise from 0 to ", data.size,
                                offset < 0 ? "; they may have overflowed 32 bits" : "");
            }
        }
    }

    std::vector<Index> offsets;
    Numbers indices;
    Numbers data;
};

/// `arrays` as rows of `cols` columns, read on demand.
[[nodiscard]] inline Counts compressed_rows(CompressedArrays arrays, Index cols, const std::string& source) {
    const auto shared = std::make_shared<const CompressedArrays>(std::move(arrays));
    return {std::ssize(shared->offsets) - 1, cols, [=](Index first, Index count, SparseBuffer& buffer) {
                slice_offsets(shared->offsets, first, count, buffer.offsets);
                fit_entries(buffer);
                shared->indices.read(shared->offsets[first], std::span(buffer.genes));
                shared->data.read(shared->offsets[first], std::span(buffer.values));
                make_valid(buffer, first, cols, source);
                return buffer.block();
            }};
}

/// The non-zero values of `cells`, found on demand.
[[nodiscard]] inline Counts sparse_view(const Cells& cells, const std::string& source) {
    return {cells.rows(), cells.cols(), [=](Index first, Index count, SparseBuffer& buffer) {
                const Index step = std::max<Index>((1 << 19) / cells.cols(), 1);
                thread_local BlockBuffer dense;
                buffer.offsets.assign(1, 0);
                for (Index done = 0; done < count; done += step) {
                    append_nonzero(cells.read(first + done, std::min(step, count - done), dense), buffer);
                }
                fit_entries(buffer);
                make_valid(buffer, first, cells.cols(), source);  // A double may be too large for a float.
                return buffer.block();
            }};
}

/// `counts` with its zeros filled in, on demand.
[[nodiscard]] inline Cells dense_view(const Counts& counts) {
    return {counts.rows(), counts.cols(), [=](Index first, Index count, BlockBuffer& buffer) {
                SparseBuffer sparse;
                const SparseBlock block = counts.read(first, count, sparse);
                buffer.floats.assign(static_cast<std::size_t>(count * counts.cols()), 0);
                for (Index row = 0; row < count; ++row) {
                    for (Index at = block.offsets[row]; at < block.offsets[row + 1]; ++at) {
                        buffer.floats[row * counts.cols() + block.genes[at]] = block.values[at];
                    }
                }
                return Block{buffer.floats.data(), count, counts.cols(), counts.cols(), 1};
            }};
}

}  // namespace skim::io::detail
