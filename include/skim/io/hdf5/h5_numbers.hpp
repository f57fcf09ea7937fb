#pragma once

// Numeric datasets, read by any number of threads at once.

#include <algorithm>
#include <memory>
#include <vector>

#include "skim/io/array/chunk_cache.hpp"
#include "skim/io/array/sparse_views.hpp"
#include "skim/io/hdf5/h5_chunks.hpp"

namespace skim::io::detail {

/// Fills `bytes` from value `first` of a chunk.
using ReadChunk = std::function<void(Index chunk, Index first, std::span<std::byte> bytes)>;

/// Copies `rows` stretches of `length` bytes to their places in wider rows.
inline void spread_rows(const std::byte* from, std::size_t from_stride, std::byte* to, std::size_t to_stride,
                        Index rows, std::size_t length) {
    const auto copy = [=](auto size) {
        for (Index row = 0; row < rows; ++row) {
            std::memcpy(to + row * to_stride, from + row * from_stride, size);
        }
    };
    // h5py cuts a long embedding into chunks of a value or two across, for which a call to memcpy is far too slow.
    using std::integral_constant;
    length == 4 ? copy(integral_constant<int, 4>()) : length == 8 ? copy(integral_constant<int, 8>()) : copy(length);
}

/// Fills `bytes` with whole rows of a chunked matrix, from row `first`.
inline void read_chunked(const ChunkGrid& grid, std::size_t size, const ReadChunk& read, Index first,
                         std::span<std::byte> bytes) {
    const std::size_t row_bytes = grid.cols * size;
    thread_local std::vector<std::byte> part;
    while (!bytes.empty()) {
        const Index within = first % grid.chunk_rows;
        const Index rows = std::min(grid.chunk_rows - within, static_cast<Index>(bytes.size() / row_bytes));
        Index chunk = first / grid.chunk_rows * grid.across();
        if (grid.chunk_cols == grid.cols) {
            read(chunk, within * grid.cols, bytes.first(rows * row_bytes));
        } else {
            part.resize(rows * grid.chunk_cols * size);
            for (Index col = 0; col < grid.cols; col += grid.chunk_cols) {
                read(chunk++, within * grid.chunk_cols, part);
                spread_rows(part.data(), grid.chunk_cols * size, bytes.data() + col * size, row_bytes, rows,
                            std::min(grid.chunk_cols, grid.cols - col) * size);
            }
        }
        first += rows;
        bytes = bytes.subspan(rows * row_bytes);
    }
}

inline void use_chunks(Numbers& numbers, const ChunkGrid& grid, ReadChunk read) {
    numbers.read_bytes = [grid, size = numbers.type.size, read = std::move(read)](Index first,
                                                                                  std::span<std::byte> bytes) {
        read_chunked(grid, size, read, first / grid.cols, bytes);
    };
}

inline void use_cache(Numbers& numbers, const ChunkGrid& grid, ChunkCache::Fetch fetch, std::size_t memory_limit) {
    const auto cache = std::make_shared<ChunkCache>(numbers.type, grid.count(), grid.chunk_rows * grid.chunk_cols,
                                                    std::move(fetch), memory_limit);
    use_chunks(numbers, grid,
               [cache](Index chunk, Index first, std::span<std::byte> bytes) { cache->read(chunk, first, bytes); });
    numbers.forget = [cache] { cache->forget(); };
}

/// The values of `array`. Unpacked chunks beyond `memory_limit` bytes are kept in a temporary file.
[[nodiscard]] inline Numbers numbers_of(const H5Array& array, std::size_t memory_limit = default_memory_limit) {
    const std::optional<NumberType> type = array.number_type();
    if (!type) {
        throw FileError(array.source(), "this should be an array of numbers");
    }
    const std::size_t size = type->size;
    ChunkGrid grid{array.rows(), static_cast<Index>(array.row_bytes() / size)};
    Numbers numbers{*type, grid.rows * grid.cols, [](Index, std::span<std::byte>) {}, std::max<Index>(grid.cols, 1)};
    if (numbers.size == 0) {
        return numbers;
    }
    const std::shared_ptr<const H5File> file = array.node.file;
    const bool direct = array.field.empty() && H5Tget_class(array.type) != H5T_ARRAY && array.shape.size() <= 2;
    const bool in_one_piece = direct && array.chunk.empty() && H5Dget_storage_size(array.node.id) > 0;
    if (const haddr_t start = in_one_piece ? H5Dget_offset(array.node.id) : HADDR_UNDEF; start != HADDR_UNDEF) {
        numbers.read_bytes = [file, start, size](Index first, std::span<std::byte> bytes) {
            file->descriptor.read_at(start + first * size, bytes);
        };
        return numbers;
    }
    std::vector<StoredChunk> chunks;
    if (direct && !array.chunk.empty() && can_unpack(array.filters)) {
        grid.chunk_rows = array.chunk[0];
        grid.chunk_cols = array.chunk.size() > 1 ? array.chunk[1] : 1;
        chunks = find_chunks(array, grid);
    }
    if (chunks.empty()) {
        grid.chunk_rows = std::min(grid.rows, array.step());
        grid.chunk_cols = grid.cols;
        use_cache(
            numbers, grid,
            [array, step = grid.chunk_rows](Index chunk, std::vector<std::byte>& bytes) {
                const H5Scope scope(array.node.file->name);
                const auto lock = lock_hdf5();
                array.reader_of(chunk * step, std::min(step, array.rows() - chunk * step))(array.type, bytes.data());
            },
            memory_limit);
    } else if (array.filters.empty()) {
        use_chunks(numbers, grid,
                   [file, size, chunks = std::move(chunks)](Index chunk, Index first, std::span<std::byte> bytes) {
                       file->descriptor.read_at(chunks[chunk].address + first * size, bytes);
                   });
    } else {
        use_cache(
            numbers, grid,
            [array, type = *type, chunks = std::move(chunks)](Index chunk, std::vector<std::byte>& bytes) {
                read_chunk(array, type, chunks[chunk], bytes);
            },
            memory_limit);
    }
    return numbers;
}

/// All of a list of numbers.
template <typename Value>
[[nodiscard]] std::vector<Value> read_all(const H5Array& array) {
    array.check_loadable();
    const Numbers numbers = numbers_of(array);
    std::vector<Value> values(static_cast<std::size_t>(numbers.size));
    numbers.read(0, std::span(values));
    return values;
}

/// The `indptr`, `indices` and `data` of a group, which holds this many rows or columns.
[[nodiscard]] inline CompressedArrays compressed_arrays(const H5Node& group, Index lines, std::size_t memory_limit) {
    const auto part = [&](const char* name) {
        const H5Array array(group.at(name));
        Numbers numbers = numbers_of(array, memory_limit / 2);
        if (array.shape.size() != 1 || numbers.width != 1) {
            throw FileError(array.source(), "the file is damaged: this should have one dimension");
        }
        return numbers;
    };
    H5Array(group.at("indptr")).check_loadable();
    return {part("indptr"), part("indices"), part("data"), lines, group.source()};
}

/// The matrix in such a group, which is compressed by its `rows`.
[[nodiscard]] inline Counts compressed_group(const H5Node& group, Index rows, Index cols, std::size_t memory_limit) {
    return compressed_rows(compressed_arrays(group, rows, memory_limit), cols, group.source());
}

}  // namespace skim::io::detail
