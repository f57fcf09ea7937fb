#include "skim/neighbours/nearest.hpp"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "skim/neighbours/box_search.hpp"

namespace skim {

namespace detail {

/// `search_rows()` with the search that is fastest for so many rows and points.
inline void search_best(const ScaledCells& cells, std::span<const Index> rows, const RowMatrix<float>& points,
                        const Execution& execution, std::string_view stage, std::int32_t* nearest, float* distances) {
    constexpr Index least_indexed = 1024;
    check_range("the number of centres", points.rows(), 1, simd::max_centres);
    check_range("the centres' number of columns", points.cols(), cells.cols(), cells.cols());
    std::optional<BoxIndex> index;
    if (std::min(points.rows(), std::ssize(rows) / 4) >= least_indexed) {
        index.emplace(points, execution);
    }
    const auto make_search = [&]() -> std::unique_ptr<Search> {
        if (index) {
            return std::make_unique<BoxSearch>(*index, 1);
        }
        return std::make_unique<PlainSearch>(points);
    };
    search_rows(cells, rows, make_search, execution, stage, nearest, distances);
}

SKIM_API std::vector<float> norms_pass(const Part& part) {
    const RowMatrix<float> origin = RowMatrix<float>::Zero(1, part.cells.cols());
    std::vector<float> norms(part.rows.value().size());
    search_rows(
        part.cells, *part.rows, [&] { return std::make_unique<PlainSearch>(origin); }, part.execution,
        "finding extremes", nullptr, norms.data());
    return norms;
}

}  // namespace detail

SKIM_API NearestPoints nearest_points(const ScaledCells& cells, std::span<const Index> rows,
                                      const RowMatrix<float>& points, const Execution& execution,
                                      std::string_view stage) {
    NearestPoints found{std::vector<std::int32_t>(rows.size()), std::vector<float>(rows.size())};
    detail::search_best(cells, rows, points, execution, stage, found.points.data(), found.squared_distances.data());
    return found;
}

SKIM_API std::vector<std::int32_t> nearest_centres(const ScaledCells& cells, std::span<const Index> rows,
                                                   const RowMatrix<float>& centres, const Execution& execution) {
    std::vector<std::int32_t> nearest(rows.size());
    detail::search_best(cells, rows, centres, execution, "assigning cells", nearest.data(), nullptr);
    return nearest;
}

}  // namespace skim
