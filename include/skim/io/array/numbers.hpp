#pragma once

// Arrays of numbers in binary files, whatever their type and byte order.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>
#include <limits>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "skim/core/cells.hpp"
#include "skim/core/sparse_entries.hpp"
#include "skim/io/system/size_limits.hpp"

namespace skim::io::detail {

/// The number in the `size` bytes from `at`, which has its lowest byte first.
[[nodiscard]] inline std::uint64_t little_endian(std::string_view bytes, std::size_t at, std::size_t size) {
    std::uint64_t value = 0;
#pragma GCC unroll 8
    for (std::size_t byte = 0; byte < size; ++byte) {
        value |= std::uint64_t{static_cast<unsigned char>(bytes[at + byte])} << (8 * byte);
    }
    return value;
}

struct NumberType {
    char kind = 'f';  ///< 'f', 'i' or 'u', as in NumPy.
    std::size_t size = 4;
    bool swapped = false;  ///< In the other byte order than this machine's.

    [[nodiscard]] bool valid() const { return std::has_single_bit(size) && size <= 8 && (kind != 'f' || size > 1); }
    [[nodiscard]] bool fits_float() const { return kind == 'f' && size <= 4; }
};

/// Calls `visit` with a value of the C++ type that is `type`.
template <typename Visit>
void visit_type(NumberType type, const Visit& visit) {
    const auto by_size = [&](auto one, auto two, auto four, auto eight) {
        type.size == 1 ? visit(one) : type.size == 2 ? visit(two) : type.size == 4 ? visit(four) : visit(eight);
    };
    if (type.kind == 'f') {
        by_size(float{}, Eigen::half{}, float{}, double{});
    } else if (type.kind == 'i') {
        by_size(std::int8_t{}, std::int16_t{}, std::int32_t{}, std::int64_t{});
    } else {
        by_size(std::uint8_t{}, std::uint16_t{}, std::uint32_t{}, std::uint64_t{});
    }
}

/// Converts stored numbers. An index too large for `Value` becomes -1, so that it cannot pass for a small one.
template <typename Stored, typename Value>
void convert(const std::byte* bytes, std::span<Value> values) {
    Value* const out = values.data();
    const std::size_t count = values.size();
    if constexpr (std::is_floating_point_v<Value> || std::is_integral_v<Stored>) {
        for (std::size_t at = 0; at < count; ++at) {
            Stored stored;
            std::memcpy(static_cast<void*>(&stored), bytes + at * sizeof stored, sizeof stored);
            if constexpr (std::is_integral_v<Value> && sizeof(Stored) > sizeof(Value)) {
                const auto high = static_cast<std::uint32_t>(static_cast<std::uint64_t>(stored) >> 32U);
                out[at] = high == 0 ? static_cast<Value>(stored) : -1;
            } else {
                out[at] = static_cast<Value>(stored);
            }
        }
    } else {
        std::fill_n(out, count, -1);
    }
}

/// Numbers in a file, as one flat list. Several threads may read at once.
struct Numbers {
    NumberType type;
    Index size = 0;
    /// Fills `bytes` with whole values, from value `first`. A matrix is read by whole rows.
    std::function<void(Index first, std::span<std::byte> bytes)> read_bytes;
    /// Values in a row.
    Index width = 1;
    /// Drops what was kept to speed up later passes, for a caller that makes only one. No thread may be reading.
    std::function<void()> forget = [] {};

    template <typename Value>
    void read(Index first, std::span<Value> values) const {
        const char kind = std::is_floating_point_v<Value> ? 'f' : 'i';
        if (type.kind == kind && type.size == sizeof(Value) && !type.swapped) {
            read_bytes(first, std::as_writable_bytes(values));
            return;
        }
        // In pieces that stay in cache between being read and being converted.
        const auto piece = static_cast<std::size_t>(std::max<Index>(16384 / width, 1) * width);
        thread_local std::vector<std::byte> bytes;
        bytes.resize(std::max(bytes.size(), piece * type.size));
        for (std::size_t done = 0; done < values.size(); done += piece) {
            const std::span<Value> part = values.subspan(done, std::min(piece, values.size() - done));
            read_bytes(first + static_cast<Index>(done), std::span(bytes).first(part.size() * type.size));
            for (std::size_t at = 0; type.swapped && at < part.size(); ++at) {
                std::reverse(bytes.data() + at * type.size, bytes.data() + (at + 1) * type.size);
            }
            visit_type(type, [&](auto stored) { convert<decltype(stored)>(bytes.data(), part); });
        }
    }
};

[[noreturn]] inline void throw_not_finite(std::string_view source, Index row, Index col, double value) {
    throw FileError(source, "row ", row, ", column ", col, " (counting from 0) holds ", value,
                    ", and every value must be a finite number");
}

template <typename Scalar>
[[nodiscard]] Block read_dense(const Numbers& numbers, Block block, Index first, std::vector<Scalar>& values,
                               std::string_view source) {
    values.resize(static_cast<std::size_t>(block.rows * block.cols));
    const bool by_column = block.col_stride == 0;
    if (by_column) {
        block.col_stride = block.rows;
        for (Index col = 0; col < block.cols; ++col) {
            numbers.read(col * (numbers.size / block.cols) + first,
                         std::span(values).subspan(col * block.rows, block.rows));
        }
    } else {
        numbers.read(first * block.cols, std::span(values));
    }
    if (const auto at = static_cast<Index>(skim::detail::first_not_finite<Scalar>(values)); at < std::ssize(values)) {
        throw_not_finite(source, first + (by_column ? at % block.rows : at / block.cols),
                         by_column ? at / block.rows : at % block.cols, values[at]);
    }
    block.data = values.data();
    return block;
}

/// `numbers` as a matrix of `cols` columns, read on demand. Floats stay floats, and all else becomes doubles.
[[nodiscard]] inline Cells dense_cells(const Numbers& numbers, Index cols, bool by_column, const std::string& source) {
    return {numbers.size / cols, cols, [=](Index first, Index count, BlockBuffer& buffer) {
                const Block shape{{}, count, cols, by_column ? 1 : cols, by_column ? 0 : 1};
                return numbers.type.fits_float() ? read_dense(numbers, shape, first, buffer.floats, source)
                                                 : read_dense(numbers, shape, first, buffer.doubles, source);
            }};
}

}  // namespace skim::io::detail
