#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <numeric>
#include <utility>

#include "skim/linalg/lanczos.hpp"
#include "skim/linalg/sparse_gram.hpp"

namespace skim::detail {

/// AᵀA as an operator that holds the matrix.
[[nodiscard]] inline SymmetricOperator stored_cross_product(Gram matrix, const Execution& execution) {
    return [gram = std::make_shared<const Gram>(std::move(matrix)), execution](const VectorBlock& block) {
        const Index size = block.rows();
        AlignedBlock ranked(size);
        for (Index rank = 0; rank < size; ++rank) {
            std::copy_n(&block(gram->order[rank], 0), lanczos_block, ranked[rank]);
        }
        VectorBlock product(size, lanczos_block);
        parallel_for(size, Index{8} * simd::product_rows, execution.silent(), "", [&](const Chunk& rows) {
            simd::multiply<double>({rows.count, lanczos_block, size, gram->products.from(rows.first), ranked,
                                    rows_of(product).from(rows.first)});
        });
        VectorBlock result(size, lanczos_block);
        for (Index rank = 0; rank < size; ++rank) {
            std::copy_n(&product(rank, 0), lanczos_block, &result(gram->order[rank], 0));
        }
        return result;
    };
}

/// AᵀA as an operator that holds A and its transpose.
[[nodiscard]] inline SymmetricOperator held_cross_product(const RowSource& source, Index entries,
                                                          const Execution& execution) {
    const auto factors = std::make_shared<std::array<SparseRows, 2>>();
    SparseRows& by_row = factors->front();
    by_row.make_room(entries);
    RowBuffer buffer;
    source.each_block({0, source.rows}, buffer, [&](Index /*first*/, const SparseRows& rows) { by_row.append(rows); });
    factors->back().transpose(by_row, source.cols);
    return [factors, execution](const VectorBlock& block) {
        constexpr Index rows_at_once = 32;
        AlignedBlock right(block);
        for (const SparseRows& factor : *factors) {
            AlignedBlock product(factor.rows());
            parallel_for(factor.rows(), rows_at_once, execution.silent(), "", [&](const Chunk& rows) {
                factor.multiply(rows, right, lanczos_block, product.from(rows.first));
            });
            right = std::move(product);
        }
        return right.matrix();
    };
}

/// AᵀA as an operator that reads A each time.
[[nodiscard]] inline SymmetricOperator streamed_cross_product(const RowSource& source, const Execution& execution) {
    return [source, execution](const VectorBlock& block) {
        execution.report("finding the components", 0, 1);
        const VectorBlock none = VectorBlock::Zero(source.cols, lanczos_block);
        PerThread<RowBuffer> buffers(execution);
        return sum_tiles(source.rows, none, execution.silent(), "", [&](const Chunk& tile) {
            VectorBlock sums = none;
            source.each_block(tile, buffers.of(tile), [&](Index /*first*/, const SparseRows& rows) {
                AlignedBlock products(rows.rows());
                rows.multiply({0, rows.rows()}, rows_of(block), lanczos_block, products);
                for (Index row = 0; row < rows.rows(); ++row) {
                    for (Index at = rows.offsets[row]; at < rows.offsets[row + 1]; ++at) {
                        add_scaled(&sums(rows.columns[at], 0), rows.values[at], products[row], lanczos_block);
                    }
                }
            });
            return sums;
        });
    };
}

/// AᵀA as an operator, in the fastest form that fits in memory.
/// @param entries The number of entries in each column of A.
[[nodiscard]] inline SymmetricOperator cross_product(const RowSource& source, const Eigen::ArrayXd& entries,
                                                     const Execution& execution) {
    constexpr Index max_stored_cols = 8192;       // 512 MiB.
    constexpr Index max_held_entries = 20 << 20;  // 480 MiB.
    constexpr Index entry_cost = 6;               // In entries of the stored matrix.
    const auto size = static_cast<Index>(std::accumulate(entries.data(), entries.data() + entries.size(), 0.0));
    const Index held = size + 5 * source.rows;  // Even an empty row has a product, as large as five entries.
    if (source.cols <= max_stored_cols && held * entry_cost >= source.cols * source.cols) {
        return stored_cross_product(gram_of(source, entries, execution), execution);
    }
    return held <= max_held_entries ? held_cross_product(source, size, execution)
                                    : streamed_cross_product(source, execution);
}

}  // namespace skim::detail
