#pragma once

// An orthonormal basis that grows by a block of vectors at a time.

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "skim/core/parallel.hpp"
#include "skim/core/random.hpp"
#include "skim/linalg/vectors.hpp"
#include "skim/simd/multiply.hpp"

namespace skim::detail {

/// Operators are applied to this many vectors at once.
inline constexpr Index lanczos_block = 16;
using VectorBlock = Eigen::Matrix<double, Eigen::Dynamic, lanczos_block, Eigen::RowMajor>;

template <typename Matrix>
[[nodiscard]] auto rows_of(Matrix& matrix) {
    return simd::Rows<std::remove_pointer_t<decltype(matrix.data())>>{matrix.data(), matrix.cols()};
}

/// A `VectorBlock` whose rows start on cache lines, so that no load of a vector straddles two.
class AlignedBlock : public simd::Matrix<double> {
public:
    explicit AlignedBlock(Index rows) : Matrix(rows, lanczos_block) {}
    explicit AlignedBlock(const VectorBlock& block) : AlignedBlock(block.rows()) {
        std::copy_n(block.data(), block.size(), (*this)[0]);
    }

    [[nodiscard]] Index rows() const { return size() / lanczos_block; }
    [[nodiscard]] VectorBlock matrix() const {
        VectorBlock block(rows(), lanczos_block);
        std::copy_n((*this)[0], size(), block.data());
        return block;
    }
};

class Basis {
public:
    /// @param length That of each vector.
    Basis(Index length, const Execution& execution) : length_(length), execution_(execution.silent()) {}

    [[nodiscard]] Index length() const { return length_; }
    [[nodiscard]] Index size() const { return std::ssize(blocks_) * lanczos_block; }

    /// The first `count` vectors, as columns.
    [[nodiscard]] RowMatrix<double> first(Index count) const {
        RowMatrix<double> vectors(length_, count);
        for (Index col = 0; col < count; col += lanczos_block) {
            const Index width = std::min(lanczos_block, count - col);
            copy_block(blocks_[col / lanczos_block][0], lanczos_block, length_, width, &vectors(0, col), count);
        }
        return vectors;
    }

    void clear() { blocks_.clear(); }

    /// Adds the result of `orthonormal`.
    void add(AlignedBlock block) { blocks_.push_back(std::move(block)); }

    /// Takes from `block` what lies along the last `count` vectors, and returns its coordinates there.
    VectorBlock remove_from(AlignedBlock& block, Index count) const {
        const auto some = std::span(blocks_).last(count / lanczos_block);
        VectorBlock coordinates(count, lanczos_block);
        parallel_for(count, lanczos_block, execution_, "", [&](const Chunk& part) {
            simd::multiply<double>({lanczos_block, lanczos_block, length_, some[part.first / lanczos_block], block,
                                    rows_of(coordinates).from(part.first), /*left_transposed=*/true});
        });
        AlignedBlock negated(coordinates);
        scale_by(negated[0], -1.0, negated.size());
        parallel_for(length_, rows_at_once, execution_, "",
                     [&](const Chunk& rows) { add_combinations(some, negated, rows, block); });
        return coordinates;
    }

    /// An orthonormal block that is orthogonal to the basis, and spans what `block` adds to it.
    [[nodiscard]] AlignedBlock orthonormal(AlignedBlock block) {
        // Where much of a column cancels, its rounding errors grow, and must be removed in turn.
        Row squares{};
        for (Index row = 0; row < block.rows(); ++row) {
            for (Index col = 0; col < lanczos_block; ++col) {
                squares[col] += block[row][col] * block[row][col];
            }
        }
        do {
            remove_from(block, size());
        } while (gram_schmidt(block, std::exchange(squares, ones)) < 0.25);
        return block;
    }

    /// Replaces the vectors by the combinations of them that the columns of `weights` give, in whole blocks.
    void combine(const RowMatrix<double>& weights) {
        std::vector<AlignedBlock> strips;
        for (Index col = 0; col < weights.cols(); col += lanczos_block) {
            copy_block(&weights(0, col), weights.cols(), weights.rows(), lanczos_block,
                       strips.emplace_back(weights.rows())[0], lanczos_block);
        }
        std::vector<AlignedBlock> combined(strips.size(), AlignedBlock(length_));
        parallel_for(length_, rows_at_once / 4, execution_, "", [&](const Chunk& rows) {
            for (std::size_t strip = 0; strip < strips.size(); ++strip) {
                add_combinations(blocks_, strips[strip], rows, combined[strip]);
            }
        });
        blocks_ = std::move(combined);
    }

private:
    using Row = std::array<double, lanczos_block>;
    static constexpr Row ones = [] {
        Row row{};
        row.fill(1);
        return row;
    }();
    static constexpr Index rows_at_once = Index{32} * simd::product_rows;

    static void add_combinations(std::span<const AlignedBlock> blocks, const AlignedBlock& weights, const Chunk& rows,
                                 AlignedBlock& sums) {
        for (Index at = 0; at < std::ssize(blocks); ++at) {
            simd::multiply<double>({rows.count, lanczos_block, lanczos_block, blocks[at].from(rows.first),
                                    weights.from(at * lanczos_block), sums.from(rows.first),
                                    /*left_transposed=*/false, /*accumulate=*/true});
        }
    }

    /// Scales the columns and adds `shares` of column `from` to them. Returns their products with column `next`.
    static Row mix_columns(AlignedBlock& block, const Row& scales, const Row& shares, Index from, Index next) {
        Row products;
        const Index rows = block.rows();
        const simd::Rows<double> values = block;
        simd::dispatch([=, &products]<typename Target>(Target) SKIM_KERNEL {
            using V = simd::Vector<Target, double>;
            constexpr Index across = lanczos_block / V::lanes;
            const V next_scale = V::all(scales[next]);
            const V next_share = V::all(shares[next]);
            V scale[across];
            V share[across];
            V sums[across] = {};
            for (Index v = 0; v < across; ++v) {
                scale[v] = V::load(scales.data() + v * V::lanes);
                share[v] = V::load(shares.data() + v * V::lanes);
            }
            for (Index row = 0; row < rows; ++row) {
                const V source = V::all(values[row][from]);
                V partner = V::all(values[row][next]) * next_scale;
                partner.add_product(source, next_share);
                SKIM_UNROLL
                for (Index v = 0; v < across; ++v) {
                    V entries = V::load(values[row] + v * V::lanes) * scale[v];
                    entries.add_product(source, share[v]);
                    entries.store(values[row] + v * V::lanes);
                    sums[v].add_product(entries, partner);
                }
            }
            for (Index v = 0; v < across; ++v) {
                sums[v].store(products.data() + v * V::lanes);
            }
        });
        return products;
    }

    /// Makes the columns orthonormal, and returns the least share of its length that any kept. One that depends on
    /// the earlier ones becomes random.
    double gram_schmidt(AlignedBlock& block, const Row& squares) {
        const auto products_with = [&](Index col) { return mix_columns(block, ones, {}, 0, col); };
        Row products = products_with(0);
        double least_kept = 1;
        for (Index col = 0; col < lanczos_block; ++col) {
            const double kept = squares[col] > 0 ? std::sqrt(products[col]) / std::sqrt(squares[col]) : 0;
            least_kept = std::min(least_kept, kept);
            if (kept < 1e-14) {
                for (Index row = 0; row < length_; ++row) {
                    block[row][col] = random_.uniform(draws_++) - 0.5;
                }
                products = products_with(col);
            }
            Row scales = ones;
            scales[col] = 1 / std::sqrt(products[col]);
            Row shares{};
            for (Index later = col + 1; later < lanczos_block; ++later) {
                shares[later] = -products[later] / products[col];
            }
            products = mix_columns(block, scales, shares, col, (col + 1) % lanczos_block);
        }
        return least_kept;
    }

    Index length_;
    Execution execution_;
    std::vector<AlignedBlock> blocks_;
    Random random_{0, "lanczos"};
    Index draws_ = 0;
};

}  // namespace skim::detail
