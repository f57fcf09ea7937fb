#pragma once

// GeoSketch's covering of cells with equal boxes.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "skim/core/parallel.hpp"
#include "skim/scaling/scaled_reader.hpp"
#include "skim/simd/vector.hpp"

namespace skim::detail {

/// One column of the cells, which can be cut into intervals.
class Axis {
public:
    /// The last vector is filled up with infinity, which is never the least value above another.
    explicit Axis(Index count) : count_(count), values_(simd::padded(count), infinity) {}

    [[nodiscard]] float* values() { return values_.data(); }
    [[nodiscard]] double range() const { return static_cast<double>(high_) - low_; }

    /// Call this once the values are filled in.
    void measure() {
        low_ = least_above(-infinity);
        high_ = Eigen::VectorXf::Map(values_.data(), count_).maxCoeff();
    }

    /// The values that open an interval: the least, and then each first to exceed the last such by more than `side`.
    [[nodiscard]] std::vector<float> cut(double side) {
        if (sorted_.empty() && range() > side * few_intervals) {
            sorted_.assign(values_.begin(), values_.begin() + count_);
            std::ranges::sort(sorted_);
        }
        std::vector<float> starts{low_};
        for (float end = 0; (end = static_cast<float>(starts.back() + side)) < high_;) {
            starts.push_back(sorted_.empty() ? least_above(end) : *std::ranges::upper_bound(sorted_, end));
        }
        return starts;
    }

    /// Appends a digit to the keys of the cells from `first`: the number of each one's interval.
    void add_digit(std::span<const float> starts, Index first, std::span<std::uint64_t> keys) const {
        simd::dispatch([&]<typename Target>(Target) SKIM_KERNEL {
            using V = simd::Vector<Target>;
            const std::uint64_t base = starts.size();
            const float* values = values_.data() + first;
            std::uint64_t* const out = keys.data();
            for (std::size_t at = 0, count = keys.size(); at < count; at += V::lanes) {
                std::uint32_t digits[V::lanes] = {};
                if (base <= few_intervals) {
                    count_starts<V>(starts, values + at, digits);
                } else {
                    search_starts(starts, values + at, digits);
                }
                for (int lane = 0; lane < V::lanes; ++lane) {
                    out[at + lane] = out[at + lane] * base + digits[lane];
                }
            }
        });
    }

private:
    static constexpr float infinity = std::numeric_limits<float>::infinity();
    /// Up to here, a pass over the column for each interval is faster than sorting it.
    static constexpr int few_intervals = 64;

    template <typename V>
    SKIM_KERNEL static void count_starts(std::span<const float> starts, const float* values, std::uint32_t* digits) {
        const V value = V::load(values);
        V digit = V::all(static_cast<float>(starts.size() - 1));
        for (const float start : starts.subspan(1)) {
            digit.replace_if_less(value, V::all(start), digit - V::all(1));
        }
        for (int lane = 0; lane < V::lanes; ++lane) {
            digits[lane] = static_cast<std::int32_t>(digit.native[lane]);
        }
    }

    /// Several binary searches in step, so that none waits for another's loads.
    template <int Count>
    SKIM_KERNEL static void search_starts(std::span<const float> starts, const float* values,
                                          std::uint32_t (&digits)[Count]) {
        for (auto left = static_cast<std::uint32_t>(starts.size()); left > 1; left -= left / 2) {
            for (int at = 0; at < Count; ++at) {
                digits[at] += static_cast<std::uint32_t>(values[at] >= starts[digits[at] + left / 2]) * (left / 2);
            }
        }
    }

    [[nodiscard]] float least_above(float bound) const {
        return simd::dispatch([&]<typename Target>(Target) SKIM_KERNEL {
            using V = simd::Vector<Target>;
            V least = V::all(infinity);
            for (std::size_t at = 0; at < values_.size(); at += V::lanes) {
                const V value = V::load(&values_[at]);
                V above = V::all(infinity);
                above.replace_if_less(V::all(bound), value, value);
                least.keep_min(above);
            }
            return least.least();
        });
    }

    Index count_;
    std::vector<float> values_;
    std::vector<float> sorted_;
    float low_ = 0;
    float high_ = 0;
};

/// The first `cols` columns of some cells.
[[nodiscard]] inline std::vector<Axis> gather_axes(const ScaledCells& cells, std::span<const Index> rows, Index cols,
                                                   const Execution& execution) {
    constexpr Index chunk_rows = 512;
    std::vector<Axis> axes(cols, Axis(0));
    parallel_for(cols, 1, execution.silent(), "", [&](const Chunk& col) { axes[col.first] = Axis(std::ssize(rows)); });
    PerThread<ScaledReader> readers(execution);
    PerThread<simd::Matrix<>> by_row(execution);
    PerThread<simd::Matrix<>> by_column(execution);
    parallel_for(std::ssize(rows), chunk_rows, execution, "gathering cells", [&](const Chunk& chunk) {
        simd::Matrix<>& gathered = by_row.of(chunk, chunk_rows, cells.cols());
        simd::Matrix<>& columns = by_column.of(chunk, cols, chunk_rows);
        readers.of(chunk, cells).gather(rows.subspan(chunk.first, chunk.count), gathered);
        simd::transpose(gathered, chunk.count, cols, columns);
        for (Index col = 0; col < cols; ++col) {
            std::copy_n(columns[col], chunk.count, axes[col].values() + chunk.first);
        }
    });
    parallel_for(cols, 1, execution.silent(), "", [&](const Chunk& col) { axes[col.first].measure(); });
    return axes;
}

/// Replaces keys by numbers from 0, in order of first appearance, and returns how many differ.
inline Index renumber(std::span<std::uint64_t> keys) {
    const int bits = std::bit_width(keys.size() + keys.size() / 2);
    std::vector<std::int32_t> table(std::size_t{1} << bits, -1);
    std::vector<std::uint64_t> distinct;
    for (std::uint64_t& key : keys) {
        std::size_t slot = (key ^ (key >> 32)) * 0x9E3779B97F4A7C15 >> (64 - bits);
        while (table[slot] >= 0 && distinct[table[slot]] != key) {
            slot = (slot + 1) & (table.size() - 1);
        }
        if (table[slot] < 0) {
            table[slot] = static_cast<std::int32_t>(distinct.size());
            distinct.push_back(key);
        }
        key = table[slot];
    }
    return std::ssize(distinct);
}

/// The occupied boxes.
struct Boxes {
    Index count = 0;
    std::vector<std::uint64_t> of_cell;  ///< From 0.
};

/// A cell's key has one digit for each axis. Whenever the next digit might not fit, the keys are renumbered.
[[nodiscard]] inline Boxes occupied_boxes(std::span<const Axis> axes, std::span<const std::vector<float>> starts,
                                          Index cells, const Execution& execution) {
    Boxes boxes{1, std::vector<std::uint64_t>(simd::padded(cells))};
    for (std::size_t first = 0, last = 0; first < axes.size(); first = last) {
        for (std::uint64_t room = ~std::uint64_t{0} / boxes.count; last < axes.size() && starts[last].size() <= room;) {
            room /= starts[last++].size();
        }
        parallel_for(std::ssize(boxes.of_cell), tile_rows, execution.silent(), "", [&](const Chunk& chunk) {
            const auto keys = std::span(boxes.of_cell).subspan(chunk.first, chunk.count);
            for (std::size_t col = first; col < last; ++col) {
                if (starts[col].size() > 1) {
                    axes[col].add_digit(starts[col], chunk.first, keys);
                }
            }
        });
        boxes.count = renumber(std::span(boxes.of_cell).first(cells));
    }
    boxes.of_cell.resize(cells);
    return boxes;
}

/// Bisects the side of the boxes until `wanted` of them are occupied, give or take `slack`, or no side is left to try.
[[nodiscard]] inline Boxes search_boxes(std::span<Axis> axes, Index cells, Index wanted, double slack,
                                        const Execution& execution) {
    constexpr Index max_rounds = 80;
    constexpr double resolution = 1e-7;  // Of a float.
    double low = 0;
    double high = std::ranges::max_element(axes, {}, &Axis::range)->range();
    double side = high / 4;
    Boxes boxes;
    std::vector<std::vector<float>> starts(axes.size());
    for (Index round = 0; round < max_rounds; ++round) {
        execution.report("sizing the boxes", round, max_rounds);
        const std::vector<std::vector<float>> previous = starts;
        parallel_for(std::ssize(axes), 1, execution.silent(), "",
                     [&](const Chunk& col) { starts[col.first] = axes[col.first].cut(side); });
        if (starts != previous) {
            boxes = occupied_boxes(axes, starts, cells, execution);
        }
        (boxes.count > wanted ? low : high) = side;
        if (static_cast<double>(std::abs(boxes.count - wanted)) <= slack || high - low <= resolution * high) {
            break;
        }
        side = (low + high) / 2;
    }
    execution.report("sizing the boxes", max_rounds, max_rounds);
    return boxes;
}

}  // namespace skim::detail
