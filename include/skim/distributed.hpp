#pragma once

// A matrix that is spread over machines. The results are those of one machine, to the bit.

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "skim/core/api.hpp"
#include "skim/scaling/scaled_cells.hpp"

namespace skim {

/// Runs passes on the blocks of one matrix, wherever and however often it likes. Blocks start on multiples of
/// `tile_rows`. Calls come one at a time, though not always from the same thread.
class Scheduler {
public:
    virtual ~Scheduler() = default;

    /// Has `run_block()` called on each block, and gives the results to `take`, in the order of the blocks.
    /// @param rows If given, they ascend, and only the blocks that hold some take part.
    virtual void run(std::string_view stage, const std::string& pass, std::optional<std::span<const Index>> rows,
                     const std::function<void(std::string_view result)>& take) = 0;

    /// Has `keep_block()` called on each block, and returns the scheduler of the matrix that the results form.
    [[nodiscard]] virtual std::shared_ptr<Scheduler> keep(std::string_view stage, const std::string& pass) = 0;
};

/// The matrix of a scheduler, for `sketch()` by SKIM, leverage or a uniform draw, and for `leverage()`. What needs all
/// cells on one machine throws `std::invalid_argument`.
[[nodiscard]] SKIM_API Cells remote_cells(Index rows, Index cols, std::shared_ptr<Scheduler> scheduler);

/// A worker's share of `Scheduler::run()`, on this thread alone.
/// @param rows The block's own of those asked for, counted from its start.
[[nodiscard]] SKIM_API std::string run_block(std::string_view pass, const Cells& block, Index first_row,
                                             std::optional<std::span<const Index>> rows = {});

/// A worker's share of `Scheduler::keep()`.
[[nodiscard]] SKIM_API RowMatrix<float> keep_block(std::string_view pass, const Cells& block, Index first_row);

}  // namespace skim

#if !defined(SKIM_COMPILED)
#include "skim/distributed/distributed.ipp"
#endif
