#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>

#include "skim/types.hpp"

namespace skim::detail {

/// A matrix with no values yet. On Linux a large one gets huge pages, as faulting small ones in can take longer than
/// the work that fills them.
[[nodiscard]] inline RowMatrix<float> large_matrix(Index rows, Index cols) {
    RowMatrix<float> matrix(rows, cols);
#if defined(MADV_HUGEPAGE)
    constexpr std::size_t page = std::size_t{2} << 20;
    void* start = matrix.data();
    std::size_t bytes = matrix.size() * sizeof(float);
    if (std::align(page, page, start, bytes) != nullptr) {
        ::madvise(start, bytes / page * page, MADV_HUGEPAGE);
    }
#endif
    return matrix;
}

}  // namespace skim::detail
