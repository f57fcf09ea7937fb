#pragma once

#include <span>
#include <string_view>

#include "skim/core/api.hpp"
#include "skim/core/parallel.hpp"
#include "skim/scaling/pass.hpp"

namespace skim {

namespace detail {
[[nodiscard]] SKIM_API RowMatrix<float> gather_pass(const Part& part);
}

/// Copies the ascending `rows` of some cells, scaled.
[[nodiscard]] inline RowMatrix<float> gather_rows(const ScaledCells& cells, std::span<const Index> rows,
                                                  const Execution& execution = {}) {
    return detail::run_pass(detail::gather_pass, {cells, execution, rows});
}

namespace detail {

/// Calls `work(chunk, its cells one after another)` for chunks of the ascending `rows`, on all threads.
SKIM_API void each_gathered(const ScaledCells& cells, std::span<const Index> rows, Index chunk_rows,
                            const Execution& execution, std::string_view stage,
                            FunctionRef<void(const Chunk&, const float*)> work);

/// Copies the ascending `rows` of some cells as they are.
/// @throws std::invalid_argument if a value is not finite.
[[nodiscard]] SKIM_API RowMatrix<double> copy_rows(const Cells& cells, std::span<const Index> rows,
                                                   const Execution& execution);

}  // namespace detail

}  // namespace skim

#if !defined(SKIM_COMPILED)
#include "skim/scaling/gather.ipp"
#endif
