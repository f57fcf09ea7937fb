#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
#error "skim relies on NaN, infinity and the order of sums: compile the files that include it without -ffast-math"
#endif

namespace skim {

/// A row number or a count. Rows are cells, and the first is row 0.
/// It is the type of Eigen's indices and of `std::ssize()`, which on macOS `std::int64_t` is not.
using Index = std::ptrdiff_t;
static_assert(sizeof(Index) == 8, "skim needs a 64-bit system");

/// A dense matrix that keeps each cell's values together.
template <typename Scalar>
using RowMatrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// The rows 0 to `count - 1`, for a stage that takes a subset of rows.
[[nodiscard]] inline std::vector<Index> all_rows(Index count) {
    std::vector<Index> rows(static_cast<std::size_t>(count));
    std::iota(rows.begin(), rows.end(), Index{0});
    return rows;
}

/// What every sketching method returns.
struct Selection {
    std::vector<Index> indices;   ///< The picked rows: distinct and ascending.
    std::vector<double> weights;  ///< How many cells each pick stands for. Positive, and they sum to the cells offered.
};

}  // namespace skim
