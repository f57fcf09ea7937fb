#pragma once

// Sparse rows from files: checking them, and turning them into and out of dense ones.

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "skim/core/counts.hpp"
#include "skim/io/array/numbers.hpp"

namespace skim::io::detail {

/// Whether `genes` are all from 0 to `cols - 1`. Like the next, it has no early exit, so that it uses vectors.
[[nodiscard]] inline bool in_range(std::span<const std::int32_t> genes, Index cols) {
    const auto last = static_cast<std::uint32_t>(cols - 1);
    std::uint32_t signs = 0;
    for (const std::int32_t gene : genes) {
        signs |= static_cast<std::uint32_t>(gene) | (last - static_cast<std::uint32_t>(gene));
    }
    return signs < 0x80000000U;
}

template <typename Order>
[[nodiscard]] bool is_ordered(std::span<const std::int32_t> genes, Order before) {
    std::int32_t all = -1;
    for (std::size_t at = 1; at < genes.size(); ++at) {
        all &= before(genes[at - 1], genes[at]) ? -1 : 0;
    }
    return all != 0;
}

/// Adds up the entries that a cell has for one gene, as SciPy and R do.
inline void merge_repeats(SparseBuffer& rows, Index cols) {
    thread_local std::vector<Index> places;  // Where each gene was last put. A stale one fails the test below.
    places.resize(std::max(places.size(), static_cast<std::size_t>(cols)));
    Index size = 0;
    Index at = 0;
    for (std::size_t row = 1; row < rows.offsets.size(); ++row) {
        const Index start = size;
        for (const Index end = rows.offsets[row]; at < end; ++at) {
            const std::int32_t gene = rows.genes[at];
            if (Index& place = places[gene]; place >= start && place < size && rows.genes[place] == gene) {
                rows.values[place] += rows.values[at];
            } else {
                place = size++;
                rows.genes[place] = gene;
                rows.values[place] = rows.values[at];
            }
        }
        rows.offsets[row] = size;
    }
    rows.genes.resize(size);
    rows.values.resize(size);
}

/// The row of the entry `at`.
[[nodiscard]] inline Index row_of_entry(std::span<const Index> offsets, Index at) {
    return std::upper_bound(offsets.begin(), offsets.end(), at) - offsets.begin() - 1;
}

/// Makes `rows`, which start at row `first` of a file, keep the promises of `SparseBlock`, or throws.
inline void make_valid(SparseBuffer& rows, Index first, Index cols, std::string_view source) {
    bool distinct = true;
    for (std::size_t row = 0; row + 1 < rows.offsets.size(); ++row) {
        const auto genes = std::span(rows.genes).subspan(rows.offsets[row], rows.offsets[row + 1] - rows.offsets[row]);
        // Cell Ranger 3 lists genes backwards. Either order proves them distinct, and leaves only the ends to check.
        const bool ordered = genes.empty() || (genes.front() < genes.back() ? is_ordered(genes, std::less())
                                                                            : is_ordered(genes, std::greater()));
        distinct = distinct && ordered;
        if (ordered ? !genes.empty() && !in_range(std::array{genes.front(), genes.back()}, cols)
                    : !in_range(genes, cols)) {
            throw FileError(source, "the file is damaged: row ", first + static_cast<Index>(row),
                            " has an index outside its ", cols, " columns");
        }
    }
    if (!distinct) {
        merge_repeats(rows, cols);
    }
    if (const auto at = static_cast<Index>(first_not_finite<float>(rows.values)); at < std::ssize(rows.values)) {
        throw_not_finite(source, first + row_of_entry(rows.offsets, at), rows.genes[at], rows.values[at]);
    }
}

/// Sets `offsets` to those of `count` rows from row `first`, counted from 0.
inline void slice_offsets(std::span<const Index> all, Index first, Index count, std::vector<Index>& offsets) {
    offsets.resize(static_cast<std::size_t>(count + 1));
    for (Index row = 0; row <= count; ++row) {
        offsets[row] = all[first + row] - all[first];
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
                buffer.genes.resize(static_cast<std::size_t>(buffer.offsets.back()));
                buffer.values.resize(buffer.genes.size());
                shared->indices.read(shared->offsets[first], std::span(buffer.genes));
                shared->data.read(shared->offsets[first], std::span(buffer.values));
                make_valid(buffer, first, cols, source);
                return buffer.block();
            }};
}

/// Appends the non-zero values of dense rows to `rows`, whose offsets say how much of its other arrays is in use.
template <typename Scalar>
void append_nonzero(const Scalar* values, const Block& block, SparseBuffer& rows) {
    for (Index row = 0; row < block.rows; ++row) {
        auto size = static_cast<std::size_t>(rows.offsets.back());
        rows.genes.resize(std::max(rows.genes.size(), size + static_cast<std::size_t>(block.cols)));
        rows.values.resize(rows.genes.size());
        for (Index col = 0; col < block.cols; ++col) {
            const auto value = static_cast<float>(values[row * block.row_stride + col * block.col_stride]);
            rows.genes[size] = static_cast<std::int32_t>(col);
            rows.values[size] = value;
            size += value != 0 ? 1 : 0;
        }
        rows.offsets.push_back(static_cast<Index>(size));
    }
}

/// The non-zero values of `cells`, found on demand.
[[nodiscard]] inline Counts sparse_view(const Cells& cells, const std::string& source) {
    return {cells.rows(), cells.cols(), [=](Index first, Index count, SparseBuffer& buffer) {
                const Index step = std::max<Index>((1 << 19) / cells.cols(), 1);
                thread_local BlockBuffer dense;
                buffer.offsets.assign(1, 0);
                for (Index done = 0; done < count; done += step) {
                    const Block block = cells.read(first + done, std::min(step, count - done), dense);
                    std::visit([&](const auto* values) { append_nonzero(values, block, buffer); }, block.data);
                }
                buffer.genes.resize(static_cast<std::size_t>(buffer.offsets.back()));
                buffer.values.resize(buffer.genes.size());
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

/// The columns `kept` of `counts`, which ascend.
[[nodiscard]] inline Counts column_view(const Counts& counts, std::span<const Index> kept) {
    const auto places = std::make_shared<std::vector<std::int32_t>>(static_cast<std::size_t>(counts.cols()), -1);
    for (std::size_t place = 0; place < kept.size(); ++place) {
        (*places)[kept[place]] = static_cast<std::int32_t>(place);
    }
    return {counts.rows(), std::ssize(kept), [=](Index first, Index count, SparseBuffer& buffer) {
                // The block may lie in the buffer. Then these sizes are right already, and no entry moves up.
                const SparseBlock block = counts.read(first, count, buffer);
                buffer.offsets.resize(block.offsets.size());
                buffer.genes.resize(block.genes.size());
                buffer.values.resize(block.genes.size());
                Index size = 0;
                Index at = 0;
                for (Index row = 0; row <= count; ++row) {
                    for (const Index end = block.offsets[row]; at < end; ++at) {
                        const std::int32_t place = (*places)[block.genes[at]];
                        buffer.genes[size] = place;
                        buffer.values[size] = block.values[at];
                        size += place >= 0 ? 1 : 0;
                    }
                    buffer.offsets[row] = size;
                }
                buffer.genes.resize(size);
                buffer.values.resize(size);
                return buffer.block();
            }};
}

}  // namespace skim::io::detail
