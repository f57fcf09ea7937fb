#pragma once

// Streams some rows of an h5ad's numeric arrays and sparse matrices, in the types in which they are stored.

#include <algorithm>
#include <string>
#include <vector>

#include "skim/io/detail/h5_writer.hpp"
#include "skim/io/detail/h5ad_matrix.hpp"
#include "skim/io/detail/in_order.hpp"
#include "skim/io/detail/picked_rows.hpp"

namespace skim::io::detail {

/// Consecutive values of an array.
struct Stretch {
    Index first = 0;
    Index count = 0;
};

/// Copies `stretches` of rows to `to`, end to end, from `rows`, which starts at the first and may be `to` itself.
inline std::byte* pack(std::span<const Stretch> stretches, const std::byte* rows, Index row_bytes, std::byte* to) {
    for (const auto [first, count] : stretches) {
        if (const std::byte* from = rows + (first - stretches[0].first) * row_bytes; from != to) {
            std::memmove(to, from, count * row_bytes);
        }
        to += count * row_bytes;
    }
    return to;
}

/// The rows from the first of `stretches` to the end of the last.
[[nodiscard]] inline Index extent(std::span<const Stretch> stretches) {
    return stretches.back().first + stretches.back().count - stretches[0].first;
}

/// Reads `stretches` of rows on all threads, a bounded part of the array at a time, and gives each part to `write`.
inline void gather(const Numbers& numbers, std::span<const Stretch> stretches, const H5Node& node,
                   const Execution& execution, const std::function<void(Index rows, const std::byte* values)>& write) {
    constexpr Index batch_bytes = 64 << 20;
    constexpr Index part_bytes = 1 << 20;
    constexpr Index window_bytes = 16 << 10;
    const Index row_bytes = numbers.width * static_cast<Index>(numbers.type.size);
    const std::string stage = "writing " + node.path;
    each_window(stretches, batch_bytes / row_bytes, &Stretch::first, [&](std::span<const Stretch> batch) {
        execution.report(stage, batch.data() - stretches.data(), std::ssize(stretches));
        std::vector<std::span<const Stretch>> parts;
        each_window(batch, part_bytes / row_bytes, &Stretch::first, [&](auto part) { parts.push_back(part); });
        const auto read = [&](Index part, Index /*count*/, std::vector<std::byte>& bytes) {
            bytes.resize(static_cast<std::size_t>(extent(parts[part]) * row_bytes));
            std::byte* end = bytes.data();
            each_window(parts[part], window_bytes / row_bytes, &Stretch::first, [&](auto near) {
                numbers.read_bytes(near[0].first * numbers.width, std::span(end, extent(near) * row_bytes));
                end = pack(near, end, row_bytes, end);
            });
            bytes.resize(end - bytes.data());
        };
        in_order<std::vector<std::byte>>(std::ssize(parts), 1, execution.silent(), read, [&](const auto& bytes) {
            const H5Scope scope;
            const auto lock = lock_hdf5();
            write(std::ssize(bytes) / row_bytes, bytes.data());
        });
        numbers.forget();
    });
}

/// The `count` indices in `bytes`, which must be below `limit`.
[[nodiscard]] inline std::vector<std::int32_t> indices_in(const std::byte* bytes, NumberType type, Index count,
                                                          Index limit, const H5Node& node) {
    const auto read = [&](Index first, std::span<std::byte> part) {
        std::copy_n(bytes + first * type.size, part.size(), part.data());
    };
    std::vector<std::int32_t> indices(static_cast<std::size_t>(count));
    Numbers{type, count, read}.read(0, std::span(indices));
    if (!in_range(indices, limit)) {
        throw FileError(node.source(), "the file is damaged: an index is outside the matrix");
    }
    return indices;
}

/// Writes the arrays of a sparse matrix that has only the rows `picks`. Stored by row, only their entries are read.
/// Stored by column, all are read and theirs are kept.
inline void copy_sparse_rows(const H5Node& node, const SparseLayout& layout, const std::vector<Index>& picks,
                             const H5Target& target, const Execution& execution) {
    const bool by_row = layout.by_row;
    const CompressedArrays arrays = compressed_arrays(node, by_row ? layout.rows : layout.cols, default_memory_limit);
    std::vector<Stretch> stretches;
    for (const Index line : by_row ? picks : all_rows(layout.cols)) {
        stretches.push_back({arrays.offsets[line], arrays.offsets[line + 1] - arrays.offsets[line]});
    }
    std::vector<std::int32_t> places(static_cast<std::size_t>(by_row ? 0 : layout.rows), -1);
    for (std::size_t pick = 0; pick < picks.size() && !by_row; ++pick) {
        places[picks[pick]] = static_cast<std::int32_t>(pick);
    }

    std::vector<bool> kept;
    const H5Target indices = target.growing_list("indices", H5T_NATIVE_INT32);
    gather(arrays.indices, stretches, node, execution, [&](Index count, const std::byte* bytes) {
        std::vector<std::int32_t> values =
            indices_in(bytes, arrays.indices.type, count, by_row ? layout.cols : layout.rows, node);
        if (!by_row) {
            for (std::int32_t& index : values) {
                index = places[index];
                kept.push_back(index >= 0);
            }
            std::erase(values, -1);
        }
        indices.append(std::ssize(values), H5T_NATIVE_INT32, values.data());
    });

    const H5Id type = H5Array(node.at("data")).type;
    const H5Target data = target.growing_list("data", type);
    const auto size = static_cast<Index>(arrays.data.type.size);
    auto is_kept = kept.begin();
    gather(arrays.data, stretches, node, execution, [&](Index count, const std::byte* bytes) {
        std::vector<std::byte> chosen;
        for (Index at = 0; at < count && !by_row; ++at) {
            if (*is_kept++) {
                chosen.insert(chosen.end(), bytes + at * size, bytes + (at + 1) * size);
            }
        }
        data.append(by_row ? count : std::ssize(chosen) / size, type, by_row ? bytes : chosen.data());
    });

    std::vector<Index> offsets = {0};
    for (const auto [first, count] : stretches) {
        offsets.push_back(offsets.back() +
                          (by_row ? count : std::count(kept.begin() + first, kept.begin() + first + count, true)));
    }
    write_indptr(target, offsets);
}

}  // namespace skim::io::detail
