#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "skim/core/api.hpp"
#include "skim/scaling/gather.hpp"

namespace skim {

/// For each of some cells, its nearest point and the squared distance to it.
struct NearestPoints {
    std::vector<std::int32_t> points;
    std::vector<float> squared_distances;
};

/// For each of the ascending `rows`, the nearest of `points`, which are in the scaled space, and of equally near ones
/// the first. Takes one pass, and a cell's answer does not depend on the other rows.
[[nodiscard]] SKIM_API NearestPoints nearest_points(const ScaledCells& cells, std::span<const Index> rows,
                                                    const RowMatrix<float>& points, const Execution& execution = {},
                                                    std::string_view stage = "assigning cells");

/// The same without the distances.
[[nodiscard]] SKIM_API std::vector<std::int32_t> nearest_centres(const ScaledCells& cells, std::span<const Index> rows,
                                                                 const RowMatrix<float>& centres,
                                                                 const Execution& execution = {});

namespace detail {
[[nodiscard]] SKIM_API std::vector<float> norms_pass(const Part& part);
}

/// For each of the ascending `rows`, its squared distance from the origin of the scaled space.
[[nodiscard]] inline std::vector<float> squared_norms(const ScaledCells& cells, std::span<const Index> rows,
                                                      const Execution& execution = {}) {
    return detail::run_pass(detail::norms_pass, {cells, execution, rows});
}

}  // namespace skim

#if !defined(SKIM_COMPILED)
#include "skim/neighbours/nearest.ipp"
#endif
