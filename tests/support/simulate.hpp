#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <skim/core/random.hpp>
#include <skim/core/types.hpp>

namespace skim::test {

/// Independent standard normal values.
[[nodiscard]] inline RowMatrix<float> normal_matrix(Index rows, Index cols, std::uint64_t seed) {
    const detail::Random random(seed, "test");
    RowMatrix<float> values(rows, cols);
    for (Index at = 0; at < values.size(); ++at) {
        const double radius = std::sqrt(-2 * std::log(1 - random.uniform(2 * at)));
        values.data()[at] = static_cast<float>(radius * std::cos(2 * std::numbers::pi * random.uniform(2 * at + 1)));
    }
    return values;
}

/// The type of a row of `typed_cells()`: half the cells are of type 0, a quarter of type 1, and so on.
[[nodiscard]] inline Index type_of(Index row, Index rows) {
    return static_cast<Index>(-std::log2(1 - static_cast<double>(row) / static_cast<double>(rows)));
}

/// Cells sorted by `type_of()`, each type a unit normal cloud around its own centre.
[[nodiscard]] inline RowMatrix<float> typed_cells(Index rows, Index cols, std::uint64_t seed) {
    const RowMatrix<float> centres = 2 * normal_matrix(64, cols, seed + 1000);
    RowMatrix<float> cells = normal_matrix(rows, cols, seed);
    for (Index row = 0; row < rows; ++row) {
        cells.row(row) += centres.row(type_of(row, rows));
    }
    return cells;
}

}  // namespace skim::test
