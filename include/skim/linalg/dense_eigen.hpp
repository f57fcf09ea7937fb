#pragma once

// The leading eigenpairs of a dense symmetric matrix: reflections make it tridiagonal, and rotations diagonal. Unlike
// Eigen's solver, this uses the CPU's widest vectors, and forms only the eigenvectors that are wanted, on all threads.

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <vector>

#include "skim/core/parallel.hpp"
#include "skim/core/smallest.hpp"
#include "skim/linalg/vectors.hpp"
#include "skim/simd/matrix.hpp"
#include "skim/simd/vector.hpp"

namespace skim::detail {

struct Eigenpairs {
    Eigen::VectorXd values;     ///< Largest first.
    RowMatrix<double> vectors;  ///< One column for each.
};

class DenseEigen {
public:
    /// Only the lower triangle is read.
    DenseEigen(const RowMatrix<double>& matrix, const Execution& execution)
        : execution_(execution.silent()), size_(matrix.rows()), rows_(size_, size_), diagonal_(size_), beside_(size_) {
        for (Index at = 0; at < size_; ++at) {
            unit_ = std::max(unit_, std::abs(matrix(at, at)));
        }
        for (Index col = 0; col < size_; ++col) {
            for (Index row = col; row < size_; ++row) {
                rows_[row][col] = rows_[col][row] = matrix(row, col) / unit_;
            }
        }
        make_tridiagonal();
        make_diagonal();
    }

    [[nodiscard]] Eigenpairs leading(Index count) const {
        const std::vector<Index> order = smallest_first(size_, count, [&](Index at) { return -diagonal_[at]; });
        Eigenpairs pairs{Eigen::VectorXd(count), RowMatrix<double>(size_, count)};
        parallel_for(count, strip, execution_, "", [&](const Chunk& cols) {
            simd::Matrix<double> vectors(size_, strip);
            for (Index col = 0; col < cols.count; ++col) {
                vectors[order[cols.first + col]][col] = 1;
                pairs.values[cols.first + col] = unit_ * diagonal_[order[cols.first + col]];
            }
            simd::dispatch([&]<typename Target>(Target) SKIM_KERNEL {
                using V = simd::Vector<Target, double>;
                for (Index col = 0; col < cols.count; col += across * V::lanes) {
                    undo_rotations<V>({vectors[0] + col, strip});
                    undo_reflections<V>({vectors[0] + col, strip});
                }
            });
            copy_block(vectors[0], strip, size_, cols.count, &pairs.vectors(0, cols.first), count);
        });
        return pairs;
    }

private:
    static constexpr Index strip = 32;  ///< The eigenvectors that a thread forms together.
    static constexpr Index across = 4;

    /// One rotation of each pair of neighbours among the rows `low` to `high`, from the top down.
    struct Sweep {
        Index low;
        Index high;
        std::vector<std::pair<double, double>> turns;  ///< The cosine and the sine.
    };

    /// Works from the last row up, and leaves in each row the v of its reflection I - vvᵀ.
    void make_tridiagonal() {
        // The matrix still has to lose uwᵀ + wuᵀ. One pass does that, and multiplies it with the next v.
        const Index width = rows_.stride();
        std::vector<double> u(width);
        std::vector<double> w(width);
        std::vector<double> product(width);
        for (Index last = size_ - 1; last >= 0; --last) {
            double* const v = rows_[last];
            for (Index col = 0; col <= last; ++col) {
                v[col] -= u[last] * w[col] + w[last] * u[col];
            }
            diagonal_[last] = v[last];
            std::fill(v + last, v + width, 0.0);
            if (const double length = std::sqrt(dot(v, v, width)); length > 1e-100) {
                beside_[last - 1] = -std::copysign(length, v[last - 1]);
                v[last - 1] -= beside_[last - 1];
                scale_by(v, std::sqrt(2 / dot(v, v, width)), width);
            } else {
                std::fill_n(v, width, 0.0);
            }
            std::fill_n(product.data(), width, 0.0);
            update_and_multiply(last, u.data(), w.data(), product.data());
            std::copy_n(v, width, u.data());
            w.swap(product);
            add_scaled(w.data(), -dot(w, u) / 2, u.data(), width);
        }
    }

    void update_and_multiply(Index size, const double* u, const double* w, double* product) {
        simd::dispatch([=, rows = rows_.from(0)]<typename Target>(Target) SKIM_KERNEL {
            using V = simd::Vector<Target, double>;
            for (Index row = 0; row < size; ++row) {
                const V minus_u = V::all(-u[row]);
                const V minus_w = V::all(-w[row]);
                const V factor = V::all(rows[size][row]);
                for (Index col = 0; col < size; col += V::lanes) {
                    V entries = V::load(rows[row] + col);
                    entries.add_product(minus_u, V::load(w + col));
                    entries.add_product(minus_w, V::load(u + col));
                    entries.store(rows[row] + col);
                    V sums = V::load(product + col);
                    sums.add_product(factor, entries);
                    sums.store(product + col);
                }
            }
        });
    }

    /// The implicit QR algorithm, with Wilkinson's shift.
    void make_diagonal() {
        double negligible = 0;
        for (Index at = 0; at < size_; ++at) {
            negligible = std::max(negligible, std::abs(diagonal_[at]) + std::abs(beside_[at]));
        }
        negligible *= std::numeric_limits<double>::epsilon();
        for (Index high = size_ - 1; high > 0;) {
            Index low = high;
            while (low > 0 && std::abs(beside_[low - 1]) > negligible) {
                --low;
            }
            if (low == high) {
                --high;
            } else if (std::ssize(sweeps_) < 30 * size_) {
                sweeps_.push_back(sweep(low, high));
            } else {
                throw std::runtime_error("the components did not converge");
            }
        }
    }

    [[nodiscard]] Sweep sweep(Index low, Index high) {
        const double half_gap = (diagonal_[high - 1] - diagonal_[high]) / 2;
        const double corner = beside_[high - 1];
        const double shift =
            diagonal_[high] - corner * corner / (half_gap + std::copysign(std::hypot(half_gap, corner), half_gap));
        Sweep done{low, high, std::vector<std::pair<double, double>>(high - low)};
        double kept = diagonal_[low] - shift;
        double bulge = beside_[low];
        for (Index at = low; at < high; ++at) {
            const double length = std::sqrt(kept * kept + bulge * bulge);
            const double cosine = length > 1e-150 ? kept / length : 1;
            const double sine = length > 1e-150 ? bulge / length : 0;
            done.turns[at - low] = {cosine, sine};
            if (at > low) {
                beside_[at - 1] = length;
            }
            const double change = sine * (diagonal_[at + 1] - diagonal_[at]) + 2 * cosine * beside_[at];
            diagonal_[at] += sine * change;
            diagonal_[at + 1] -= sine * change;
            kept = beside_[at] = cosine * change - beside_[at];
            if (at + 1 < high) {
                bulge = sine * beside_[at + 1];
                beside_[at + 1] *= cosine;
            }
        }
        return done;
    }

    template <typename V>
    SKIM_KERNEL void undo_rotations(simd::Rows<double> vectors) const {
        for (auto sweep = sweeps_.rbegin(); sweep != sweeps_.rend(); ++sweep) {
            V lower[across];
            SKIM_UNROLL
            for (Index v = 0; v < across; ++v) {
                lower[v] = V::load(vectors[sweep->high] + v * V::lanes);
            }
            for (Index row = sweep->high - 1; row >= sweep->low; --row) {
                const auto [cosine, sine] = sweep->turns[row - sweep->low];
                SKIM_UNROLL
                for (Index v = 0; v < across; ++v) {
                    const V upper = V::load(vectors[row] + v * V::lanes);
                    V finished = V::all(sine) * upper;
                    finished.add_product(V::all(cosine), lower[v]);
                    finished.store(vectors[row + 1] + v * V::lanes);
                    V carried = V::all(cosine) * upper;
                    carried.add_product(V::all(-sine), lower[v]);
                    lower[v] = carried;
                }
            }
            SKIM_UNROLL
            for (Index v = 0; v < across; ++v) {
                lower[v].store(vectors[sweep->low] + v * V::lanes);
            }
        }
    }

    template <typename V>
    SKIM_KERNEL void undo_reflections(simd::Rows<double> vectors) const {
        for (Index size = 1; size < size_; ++size) {
            const double* const mirror = rows_[size];
            V along[across] = {};
            for (Index row = 0; row < size; ++row) {
                SKIM_UNROLL
                for (Index v = 0; v < across; ++v) {
                    along[v].add_product(V::all(mirror[row]), V::load(vectors[row] + v * V::lanes));
                }
            }
            for (Index row = 0; row < size; ++row) {
                const V factor = V::all(-mirror[row]);
                SKIM_UNROLL
                for (Index v = 0; v < across; ++v) {
                    V entries = V::load(vectors[row] + v * V::lanes);
                    entries.add_product(factor, along[v]);
                    entries.store(vectors[row] + v * V::lanes);
                }
            }
        }
    }

    Execution execution_;
    Index size_;
    simd::Matrix<double> rows_;
    std::vector<double> diagonal_;
    std::vector<double> beside_;  ///< Entry i lies between rows i and i + 1.
    /// What the matrix was divided by, so that no square overflows.
    double unit_ = std::numeric_limits<double>::min();
    std::vector<Sweep> sweeps_;
};

}  // namespace skim::detail
