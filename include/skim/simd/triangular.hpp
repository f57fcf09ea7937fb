#pragma once

#include <vector>

#include "skim/simd/matrix.hpp"
#include "skim/simd/vector.hpp"

namespace skim::simd {

/// The map from x to |R x + b|^2 for an upper-triangular R, applied to a panel of cells at a time.
class TriangularNorm {
public:
    TriangularNorm() = default;

    /// @param factor `size` rows of [R b]. What lies below the diagonal is ignored.
    TriangularNorm(Rows<const float> factor, Index size) : size_(size) {
        for (Index top = 0; top < size; top += band) {
            const auto entry = [&](Index r, Index col) {
                return top + r < size && col >= top + r ? factor[top + r][col] : 0.0F;
            };
            for (Index r = 0; r < band; ++r) {
                packed_.push_back(entry(r, size));
            }
            for (Index col = top; col < size; ++col) {
                for (Index r = 0; r < band; ++r) {
                    packed_.push_back(entry(r, col));
                }
            }
        }
    }

    /// Writes one value for each of the panel's cells.
    void apply(const float* panel, float* norms) const {
        dispatch([&]<typename Target>(Target) SKIM_KERNEL {
            using V = Vector<Target>;
            for (Index cell = 0; cell < panel_cells; cell += V::across * V::lanes) {
                apply_across<V>(packed_.data(), size_, panel + cell, norms + cell);
            }
        });
    }

private:
    /// Rows of R that are computed together.
    static constexpr Index band = 5;

    /// Adds one column's terms to the first `Height` rows of a band.
    template <Index Height, typename V>
    SKIM_KERNEL static void add_column(V (&sums)[band][V::across], const float* entries, const float* column) {
        V cells[V::across];
        SKIM_UNROLL
        for (Index v = 0; v < V::across; ++v) {
            cells[v] = V::load(column + v * V::lanes);
        }
        SKIM_UNROLL
        for (Index r = 0; r < Height; ++r) {
            const V entry = V::all(entries[r]);
            SKIM_UNROLL
            for (Index v = 0; v < V::across; ++v) {
                sums[r][v].add_product(entry, cells[v]);
            }
        }
    }

    /// Adds the columns that cross the diagonal, without the zeros below it.
    template <Index Height, typename V>
    SKIM_KERNEL static void add_corner(V (&sums)[band][V::across], const float* entries, const float* column) {
        if constexpr (Height < band) {
            add_column<Height>(sums, entries, column);
            add_corner<Height + 1>(sums, entries + band, column + panel_cells);
        }
    }

    template <typename V>
    SKIM_KERNEL static void apply_across(const float* packed, Index size, const float* panel, float* norms) {
        V total[V::across] = {};
        for (Index top = 0; top < size; top += band) {
            V sums[band][V::across];
            SKIM_UNROLL
            for (Index r = 0; r < band; ++r) {
                SKIM_UNROLL
                for (Index v = 0; v < V::across; ++v) {
                    sums[r][v] = V::all(packed[r]);
                }
            }
            packed += band;
            Index col = top;
            if (top + band <= size) {
                add_corner<1>(sums, packed, panel + col * panel_cells);
                col += band - 1;
                packed += (band - 1) * band;
            }
            for (; col < size; ++col, packed += band) {
                add_column<band>(sums, packed, panel + col * panel_cells);
            }
            SKIM_UNROLL
            for (Index r = 0; r < band; ++r) {
                SKIM_UNROLL
                for (Index v = 0; v < V::across; ++v) {
                    total[v].add_product(sums[r][v], sums[r][v]);
                }
            }
        }
        SKIM_UNROLL
        for (Index v = 0; v < V::across; ++v) {
            total[v].store(norms + v * V::lanes);
        }
    }

    Index size_ = 0;
    std::vector<float> packed_;  ///< Band after band: its part of b, then its columns from the diagonal on.
};

}  // namespace skim::simd
