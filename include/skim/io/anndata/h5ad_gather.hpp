#pragma once

// Streams some rows of an h5ad's numeric arrays and sparse matrices, in the types in which they are stored.

#include <algorithm>
#include <string>
#include <vector>

#include "skim/io/anndata/h5ad_matrix.hpp"
#include "skim/io/dataset/picked_rows.hpp"
#include "skim/io/hdf5/h5_writer.hpp"
#include "skim/io/system/in_order.hpp"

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

/// Some rows of an array.
struct Gathered {
    Index rows = 0;
    std::vector<std::byte> bytes;  ///< It may be longer than they are.
    std::vector<std::int32_t> indices;
};

/// Reads `stretches` of rows, a bounded part of the array at a time. Any thread gives a part to `prepare`, if that is
/// set, and then one gives them to `write` in order.
inline void gather(const Numbers& numbers, std::span<const Stretch> stretches, const H5Node& node,
                   const Execution& execution, const std::function<void(const Gathered&)>& write,
                   const std::function<void(Gathered&)>& prepare = {}) {
    constexpr Index batch_bytes = 64 << 20;
    constexpr Index part_bytes = 256 << 10;
    constexpr Index window_bytes = 16 << 10;
    const Index row_bytes = numbers.width * static_cast<Index>(numbers.type.size);
    const std::string stage = "writing " + node.path;
    each_window(stretches, batch_bytes / row_bytes, &Stretch::first, [&](std::span<const Stretch> batch) {
        execution.report(stage, batch.data() - stretches.data(), std::ssize(stretches));
        std::vector<std::span<const Stretch>> parts;
        each_window(batch, part_bytes / row_bytes, &Stretch::first, [&](auto part) { parts.push_back(part); });
        const auto read = [&](Index at, Index /*count*/, Gathered& part) {
            part.rows = 0;
            each_window(parts[at], window_bytes / row_bytes, &Stretch::first, [&](auto near) {
                part.bytes.resize(std::max(std::ssize(part.bytes), (part.rows + extent(near)) * row_bytes));
                std::byte* const end = part.bytes.data() + part.rows * row_bytes;
                numbers.read_bytes(near[0].first * numbers.width, std::span(end, extent(near) * row_bytes));
                part.rows += (pack(near, end, row_bytes, end) - end) / row_bytes;
            });
            if (prepare) {
                prepare(part);
            }
        };
        in_order<Gathered>(std::ssize(parts), 1, execution.silent(), read, [&](const Gathered& part) {
            const H5Scope scope;
            const auto lock = lock_hdf5();
            write(part);
        });
        numbers.forget();
    });
}

/// Sets the indices of `part` from its bytes. They must be below `limit`.
inline void read_indices(Gathered& part, NumberType type, Index limit, std::string_view source) {
    const auto read = [&](Index first, std::span<std::byte> bytes) {
        std::copy_n(part.bytes.data() + first * type.size, bytes.size(), bytes.data());
    };
    part.indices.resize(static_cast<std::size_t>(part.rows));
    Numbers{type, part.rows, read}.read(0, std::span(part.indices));
    if (!in_range(part.indices, limit)) {
        throw FileError(source, "the file is damaged: an index is outside the matrix");
    }
}

/// The entries of each of these lines.
[[nodiscard]] inline std::vector<Stretch> entries_of(const CompressedArrays& arrays, std::span<const Index> lines) {
    std::vector<Stretch> stretches;
    for (const Index line : lines) {
        stretches.push_back({arrays.offsets[line], arrays.offsets[line + 1] - arrays.offsets[line]});
    }
    return stretches;
}

/// Writes the arrays of a matrix that is stored by row, with only the rows `picks`.
inline void copy_csr_rows(const H5Node& node, const SparseLayout& layout, std::span<const Index> picks,
                          const H5Target& target, const Execution& execution) {
    const CompressedArrays arrays = compressed_arrays(node, layout.rows, default_memory_limit);
    const std::vector<Stretch> stretches = entries_of(arrays, picks);
    std::vector<Index> offsets = {0};
    for (const Stretch& row : stretches) {
        offsets.push_back(offsets.back() + row.count);
    }
    write_indptr(target, offsets);

    const H5Target indices = target.dataset("indices", H5T_NATIVE_INT32, space_of({offsets.back()}));
    Index written = 0;
    const auto write_to = [&](const H5Target& list, hid_t type, Index count, const void* values) {
        list.write_rows(std::exchange(written, written + count), count, type, values);
    };
    gather(
        arrays.indices, stretches, node, execution,
        [&](const Gathered& part) { write_to(indices, H5T_NATIVE_INT32, part.rows, part.indices.data()); },
        [&, source = node.source()](Gathered& part) { read_indices(part, arrays.indices.type, layout.cols, source); });

    const H5Id type = H5Array(node.at("data")).type;
    const H5Target data = target.dataset("data", type, space_of({offsets.back()}));
    written = 0;
    gather(arrays.data, stretches, node, execution,
           [&](const Gathered& part) { write_to(data, type, part.rows, part.bytes.data()); });
}

/// The same for one that is stored by column, all of whose entries must be read.
inline void copy_csc_rows(const H5Node& node, const SparseLayout& layout, std::span<const Index> picks,
                          const H5Target& target, const Execution& execution) {
    const CompressedArrays arrays = compressed_arrays(node, layout.cols, default_memory_limit);
    const std::vector<Stretch> stretches = entries_of(arrays, all_rows(layout.cols));
    std::vector<std::int32_t> places(static_cast<std::size_t>(layout.rows), -1);
    for (std::size_t pick = 0; pick < picks.size(); ++pick) {
        places[picks[pick]] = static_cast<std::int32_t>(pick);
    }

    std::vector<bool> kept;
    const H5Target indices = target.growing_list("indices", H5T_NATIVE_INT32);
    const auto write_indices = [&](const Gathered& part) {
        std::vector<std::int32_t> chosen;
        for (const std::int32_t row : part.indices) {
            kept.push_back(places[row] >= 0);
            if (kept.back()) {
                chosen.push_back(places[row]);
            }
        }
        indices.append(std::ssize(chosen), H5T_NATIVE_INT32, chosen.data());
    };
    gather(arrays.indices, stretches, node, execution, write_indices, [&, source = node.source()](Gathered& part) {
        read_indices(part, arrays.indices.type, layout.rows, source);
    });

    const H5Id type = H5Array(node.at("data")).type;
    const H5Target data = target.growing_list("data", type);
    const auto size = static_cast<Index>(arrays.data.type.size);
    auto is_kept = kept.begin();
    gather(arrays.data, stretches, node, execution, [&](const Gathered& part) {
        std::vector<std::byte> chosen;
        for (Index at = 0; at < part.rows; ++at) {
            if (*is_kept++) {
                chosen.insert(chosen.end(), part.bytes.begin() + at * size, part.bytes.begin() + (at + 1) * size);
            }
        }
        data.append(std::ssize(chosen) / size, type, chosen.data());
    });

    std::vector<Index> offsets = {0};
    for (const auto [first, count] : stretches) {
        offsets.push_back(offsets.back() + std::count(kept.begin() + first, kept.begin() + first + count, true));
    }
    write_indptr(target, offsets);
}

}  // namespace skim::io::detail
