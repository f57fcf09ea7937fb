#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "skim/simd/matrix.hpp"
#include "skim/simd/vector.hpp"

namespace skim::simd {

/// Some rows, in the order of a list.
struct ListedRows {
    Rows<const float> rows;
    const std::int32_t* list;

    [[nodiscard]] const float* operator[](Index at) const { return rows[list[at]]; }
    [[nodiscard]] ListedRows from(Index at, Index col) const { return {rows.from(0, col), list + at}; }
};

/// Interleaves the lanes of `Count` vectors. With as many vectors as lanes, that transposes them.
/// It finishes the even vectors before the odd ones, which keeps few registers live.
template <typename Target, typename V, int Count>
SKIM_KERNEL inline void zip_rows(V (&rows)[Count]) {
    if constexpr (Count > 1) {
        V even[Count / 2];
        V odd[Count / 2];
        SKIM_UNROLL
        for (Index row = 0; row < Count / 2; ++row) {
            even[row] = rows[2 * row];
            odd[row] = rows[2 * row + 1];
        }
        zip_rows<Target>(even);
        zip_rows<Target>(odd);
        SKIM_UNROLL
        for (Index row = 0; row < Count / 2; ++row) {
            Target::zip(rows[2 * row].native, rows[2 * row + 1].native, even[row].native, odd[row].native);
        }
    }
}

/// Transposes up to `lanes` rows of up to `lanes` values, in registers.
template <typename Target, typename Source>
SKIM_KERNEL inline void transpose_square(Source from, int rows, int cols, Rows<float> to) {
    using V = Vector<Target>;
    V square[V::lanes];
    SKIM_UNROLL
    for (int row = 0; row < V::lanes; ++row) {
        const float* values = from[std::min(row, rows - 1)];
        square[row] = cols == V::lanes ? V::load(values) : V::load_first(values, cols);
    }
    zip_rows<Target>(square);
    SKIM_UNROLL
    for (int col = 0; col < V::lanes; ++col) {
        if (col < cols && rows == V::lanes) {
            square[col].store(to[col]);
        } else if (col < cols) {
            square[col].store_first(to[col], rows);
        }
    }
}

/// Sets `to[col][row] = from[row][col]`. Neither side needs padding.
template <typename Source = Rows<const float>>
void transpose(std::type_identity_t<Source> from, Index rows, Index cols, Rows<float> to) {
    dispatch([&]<typename Target>(Target) SKIM_KERNEL {
        constexpr Index lanes = Vector<Target>::lanes;
        const Source source = from;
        const Rows<float> target = to;
        for (Index row = 0; row < rows; row += lanes) {
            const auto height = static_cast<int>(std::min(lanes, rows - row));
            for (Index col = 0; col < cols; col += lanes) {
                const auto width = static_cast<int>(std::min(lanes, cols - col));
                // Whole squares, and those of whole rows, are compiled apart so that their tests fall away.
                if (height == lanes && width == lanes) {
                    transpose_square<Target>(source.from(row, col), lanes, lanes, target.from(col, row));
                } else if (height == lanes) {
                    transpose_square<Target>(source.from(row, col), lanes, width, target.from(col, row));
                } else {
                    transpose_square<Target>(source.from(row, col), height, width, target.from(col, row));
                }
            }
        }
    });
}

}  // namespace skim::simd
