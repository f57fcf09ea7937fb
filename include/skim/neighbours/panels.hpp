#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "skim/core/parallel.hpp"
#include "skim/neighbours/halving.hpp"
#include "skim/simd/distances.hpp"
#include "skim/simd/transpose.hpp"

namespace skim::detail {

/// A mask of the first `count` lanes of a panel: at least one, and all if there are fewer.
[[nodiscard]] constexpr std::uint64_t first_bits(Index count) {
    return ~std::uint64_t{0} >> std::max<Index>(0, simd::panel_cells - count);
}

/// Appends `first` plus the place of each set bit, in ascending order.
inline void append_bits(std::uint64_t mask, Index first, Members& numbers) {
    for (; mask != 0; mask &= mask - 1) {
        numbers.push_back(static_cast<std::int32_t>(first + std::countr_zero(mask)));
    }
}

/// A copy of some points as the kernels take them, with a box around each panel to rule out distant centres.
class Panels {
public:
    Panels(const RowMatrix<float>& points, Members members, const Execution& execution)
        : cols_(points.cols()),
          members_(std::move(members)),
          values_(count() * cols_, simd::panel_cells),
          low_(count(), cols_),
          high_(count(), cols_) {
        constexpr Index panels_a_chunk = 32;
        parallel_for(count(), panels_a_chunk, execution.silent(), "", [&](const Chunk& chunk) {
            for (Index panel = chunk.first; panel < chunk.first + chunk.count; ++panel) {
                fill(points, panel);
            }
        });
    }

    [[nodiscard]] Index count() const { return ceil_div(std::ssize(members_), simd::panel_cells); }
    [[nodiscard]] Index cols() const { return cols_; }
    [[nodiscard]] const float* operator[](Index panel) const { return values_[panel * cols_]; }

    /// The row of the point in each lane, panel after panel.
    [[nodiscard]] const Members& members() const { return members_; }
    [[nodiscard]] std::span<const std::int32_t> members(Index panel) const {
        const auto rest = std::span(members_).subspan(panel * simd::panel_cells);
        return rest.first(std::min(std::ssize(rest), simd::panel_cells));
    }

    /// One bit for each of a panel of centres whose squared distance from a point of `panel` may be below its limit.
    [[nodiscard]] std::uint64_t may_reach(Index panel, const float* centres, const float* limits) const {
        return simd::near_box(centres, cols_, &low_(panel, 0), &high_(panel, 0), limits);
    }
    [[nodiscard]] std::uint64_t may_reach(Index panel, const float* centres, float limit) const {
        float limits[simd::panel_cells];
        std::ranges::fill(limits, limit);
        return may_reach(panel, centres, limits);
    }

    /// A bound on the squared distance between any two points.
    [[nodiscard]] double squared_diameter() const {
        double sum = 0;
        for (Index col = 0; col < cols_; ++col) {
            float low = low_(0, col);
            float high = high_(0, col);
            for (Index panel = 1; panel < count(); ++panel) {
                low = std::min(low, low_(panel, col));
                high = std::max(high, high_(panel, col));
            }
            const double range = high - low;
            sum += range * range;
        }
        return sum;
    }

private:
    void fill(const RowMatrix<float>& points, Index panel) {
        const std::span<const std::int32_t> rows = members(panel);
        float* const low = &low_(panel, 0);
        float* const high = &high_(panel, 0);
        std::copy_n(&points(rows[0], 0), cols_, low);
        std::copy_n(low, cols_, high);
        for (Index slot = panel * simd::panel_cells; const std::int32_t row : rows) {
            fetch_ahead(points, members_, slot++);
            const float* const point = &points(row, 0);
#pragma omp simd
            for (Index col = 0; col < cols_; ++col) {
                const float value = point[col];
                low[col] = value < low[col] ? value : low[col];
                high[col] = value > high[col] ? value : high[col];
            }
        }
        simd::transpose<simd::ListedRows>({{points.data(), cols_}, rows.data()}, std::ssize(rows), cols_,
                                          values_.from(panel * cols_));
    }

    Index cols_;
    Members members_;
    simd::Matrix<> values_;
    RowMatrix<float> low_;
    RowMatrix<float> high_;
};

}  // namespace skim::detail
