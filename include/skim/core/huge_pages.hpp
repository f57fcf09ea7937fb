#pragma once

#if defined(__linux__)
#include <sys/mman.h>
#endif

#include <cstddef>
#include <memory>

#include "skim/core/types.hpp"

namespace skim::detail {

/// On Linux, asks for huge pages behind a large new allocation, as faulting small ones in can take longer than the
/// work that fills them.
inline void prefer_huge_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t bytes) {
#if defined(MADV_HUGEPAGE)
    constexpr std::size_t page = std::size_t{2} << 20;
    if (std::align(page, page, start, bytes) != nullptr) {
        ::madvise(start, bytes / page * page, MADV_HUGEPAGE);
    }
#endif
}

/// A matrix with no values yet, on huge pages if it is large.
template <typename Scalar = float>
[[nodiscard]] RowMatrix<Scalar> large_matrix(Index rows, Index cols) {
    RowMatrix<Scalar> matrix(rows, cols);
    prefer_huge_pages(matrix.data(), matrix.size() * sizeof(Scalar));
    return matrix;
}

}  // namespace skim::detail
