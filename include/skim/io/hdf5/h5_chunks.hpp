#pragma once

// Where the chunks of a dataset lie and how they are packed, so that threads can read them outside HDF5's lock.

#include <string>
#include <vector>

#include "skim/core/parallel.hpp"
#include "skim/io/hdf5/h5_array.hpp"
#include "skim/io/system/deflate.hpp"

namespace skim::io::detail {

/// A matrix cut into chunks of one size, which are numbered row by row. A list is a matrix of one column.
struct ChunkGrid {
    Index rows = 0;
    Index cols = 1;
    Index chunk_rows = 1;
    Index chunk_cols = 1;

    [[nodiscard]] Index across() const { return skim::detail::ceil_div(cols, chunk_cols); }
    [[nodiscard]] Index count() const { return skim::detail::ceil_div(rows, chunk_rows) * across(); }
};

struct StoredChunk {
    haddr_t address = 0;
    hsize_t size = 0;
    unsigned skipped = 0;  ///< A bit for each filter that was not applied.
};

/// Reads HDF5's usual index of chunks, a B-tree of version 1. HDF5 1.10.8 has no `H5Dchunk_iter`, and walks
/// the index anew for each chunk that it is asked about: a second for 16,000 chunks, where this takes a millisecond.
class ChunkTree {
public:
    ChunkTree(const H5Array& array, const ChunkGrid& grid) : array_(&array), grid_(grid) {}

    /// Every chunk, or none if the index is of another kind or some chunks were never written.
    [[nodiscard]] std::vector<StoredChunk> chunks() && {
        const std::optional<haddr_t> top = root();
        return top && walk(*top, 16) && std::ssize(chunks_) == grid_.count() ? std::move(chunks_)
                                                                             : std::vector<StoredChunk>();
    }

private:
    /// From the layout message (type 8, version 3, class 2) in an object header of version 1.
    [[nodiscard]] std::optional<haddr_t> root() const {
        hobj_ref_t address = 0;
        if (H5Rcreate(&address, array_->node.id, ".", H5R_OBJECT, -1) < 0) {
            return std::nullopt;
        }
        const std::string header = array_->node.file->bytes_at(address, 1024);
        const std::size_t end =
            little_endian(header, 0, 1) == 1 ? std::min<std::size_t>(16 + little_endian(header, 8, 4), 1000) : 0;
        for (std::size_t at = 16; at < end; at += 8 + little_endian(header, at + 2, 2)) {
            if (little_endian(header, at, 2) == 8 && little_endian(header, at + 8, 1) == 3 &&
                little_endian(header, at + 9, 1) == 2) {
                return little_endian(header, at + 11, 8);
            }
        }
        return std::nullopt;
    }

    /// A node is "TREE", its type, level and length, two siblings, then keys and children in turn. A key is a chunk's
    /// size, its skipped filters and its coordinates. Chunks must come in the order of the grid.
    bool walk(haddr_t address, std::uint64_t level_above) {
        constexpr std::size_t head = 24;
        const std::string start = array_->node.file->bytes_at(address, head);
        const std::uint64_t level = little_endian(start, 5, 1);
        const std::size_t key = 8 + 8 * (array_->shape.size() + 1);
        const std::string node = array_->node.file->bytes_at(address + head, little_endian(start, 6, 2) * (key + 8));
        bool sound = start.starts_with("TREE\1") && level < level_above && !node.empty();
        for (std::size_t at = 0; sound && at < node.size(); at += key + 8) {
            if (level > 0) {
                sound = walk(little_endian(node, at + key, 8), level);
                continue;
            }
            const Index place = std::ssize(chunks_);
            sound = static_cast<Index>(little_endian(node, at + 8, 8)) == place / grid_.across() * grid_.chunk_rows &&
                    static_cast<Index>(little_endian(node, at + 16, 8)) == place % grid_.across() * grid_.chunk_cols;
            chunks_.push_back({array_->node.file->base + little_endian(node, at + key, 8), little_endian(node, at, 4),
                               static_cast<unsigned>(little_endian(node, at + 4, 4))});
        }
        return sound;
    }

    const H5Array* array_;
    ChunkGrid grid_;
    std::vector<StoredChunk> chunks_;
};

/// Every chunk of `array`, or none if it is better read through HDF5.
[[nodiscard]] inline std::vector<StoredChunk> find_chunks(const H5Array& array, const ChunkGrid& grid) {
    std::vector<StoredChunk> chunks = ChunkTree(array, grid).chunks();
    constexpr Index most_asked = 8192;
    // Versions of HDF5 differ in whether the addresses that they give include a user block.
    if (chunks.empty() && array.node.file->base == 0 && !array.filters.empty() && grid.count() <= most_asked) {
        for (Index place = 0; place < grid.count(); ++place) {
            const std::array corner = {static_cast<hsize_t>(place / grid.across() * grid.chunk_rows),
                                       static_cast<hsize_t>(place % grid.across() * grid.chunk_cols)};
            StoredChunk& chunk = chunks.emplace_back();
            if (H5Dget_chunk_info_by_coord(array.node.id, corner.data(), &chunk.skipped, &chunk.address, &chunk.size) <
                    0 ||
                chunk.size == 0) {
                return {};
            }
        }
    }
    const auto end = static_cast<hsize_t>(array.node.file->size);
    const auto plain = static_cast<hsize_t>(grid.chunk_rows * grid.chunk_cols) * H5Tget_size(array.type);
    for (const StoredChunk& chunk : chunks) {
        if (chunk.address > end || chunk.size > end - chunk.address ||
            (array.filters.empty() ? chunk.size != plain : chunk.size * best_compression < plain)) {
            throw FileError(array.source(), "the file is damaged: a chunk has an impossible place or size");
        }
    }
    return chunks;
}

/// HDF5's shuffle stores the first bytes of all values, then their second bytes, and so on.
template <std::size_t Size>
void unshuffle(const std::byte* __restrict planes, std::size_t count, std::byte* __restrict values) {
    for (std::size_t at = 0; at < count; ++at) {
        for (std::size_t plane = 0; plane < Size; ++plane) {
            values[at * Size + plane] = planes[plane * count + at];
        }
    }
}

/// Undoes one filter. Returns false unless that fills `plain` exactly.
[[nodiscard]] inline bool unpack(H5Z_filter_t filter, NumberType type, std::span<const std::byte> packed,
                                 std::span<std::byte> plain) {
    if (filter == H5Z_FILTER_DEFLATE) {
        return inflate_exactly(packed, plain);
    }
    if (filter == lzf_filter) {
        return lzf_decompress(packed.data(), static_cast<unsigned>(packed.size()), plain.data(),
                              static_cast<unsigned>(plain.size())) == plain.size();
    }
    if (packed.size() == plain.size()) {
        visit_type(type, [&](auto value) {
            unshuffle<sizeof value>(packed.data(), plain.size() / sizeof value, plain.data());
        });
    }
    return packed.size() == plain.size();
}

/// Reads a chunk into `bytes`, which has the size of a chunk.
inline void read_chunk(const H5Array& array, NumberType type, const StoredChunk& chunk, std::vector<std::byte>& bytes) {
    thread_local std::vector<std::byte> packed;
    const std::size_t size = bytes.size();
    packed.resize(std::max<std::size_t>(chunk.size, size));
    std::size_t length = chunk.size;
    array.node.file->descriptor.read_at(chunk.address, std::span(packed).first(length));
    bool sound = true;
    for (std::size_t at = array.filters.size(); sound && at-- > 0;) {
        if ((chunk.skipped >> at & 1U) == 0) {
            bytes.resize(size);
            sound = unpack(array.filters[at], type, std::span(packed).first(length), bytes);
            length = size;
            bytes.swap(packed);
        }
    }
    if (!sound || length != size) {
        throw FileError(array.source(), "the file is damaged: the chunk at byte ", chunk.address,
                        " cannot be unpacked");
    }
    bytes.swap(packed);
    bytes.resize(size);
}

}  // namespace skim::io::detail
