#pragma once

// A *pass* is a function of a `Part` and some settings. Threads run it on the whole matrix, or a scheduler on each
// block; the blocks' results join to the same bits, by their `merge()` or else end to end. A method that reaches its
// cells only through passes is thus written once for both. distributed/pass_table.hpp lists the passes.

#include <optional>
#include <span>
#include <tuple>
#include <type_traits>

#include "skim/core/execution.hpp"
#include "skim/scaling/scaled_cells.hpp"

namespace skim::detail {

/// The cells that one call of a pass works on: the whole matrix, or a block of it that starts on a tile.
struct Part {
    const ScaledCells& cells;
    const Execution& execution;
    /// For a pass over some rows only: they ascend, and are counted from the start of `cells`.
    std::optional<std::span<const Index>> rows = {};
    Index first_row = 0;  ///< Where `cells` starts in the whole matrix.
};

/// A pass and its settings, with their types hidden, so that only programs that use `Remote` compile its encoding.
struct PassCall {
    void (*pass)();
    const void* settings;  ///< A tuple of references.
};

/// Runs passes on blocks that lie on other machines. distributed.hpp has the one implementation.
class Remote {
public:
    virtual ~Remote() = default;
    /// Joins the results of all blocks in `*result`, in order.
    virtual void run(const PassCall& call, const Part& whole, void* result) const = 0;
    /// Leaves each block's result where it is, as a block of new cells.
    [[nodiscard]] virtual Cells keep(const PassCall& call, const Part& whole, Index cols) const = 0;
};

template <typename Result, typename... Settings>
using Pass = Result (*)(const Part&, const Settings&...);

/// Runs a pass over all cells, wherever they are.
template <typename Result, typename... Settings>
[[nodiscard]] Result run_pass(Pass<Result, Settings...> pass, const Part& whole,
                              const std::type_identity_t<Settings>&... settings) {
    if (const Remote* remote = whole.cells.cells.remote()) {
        const auto all = std::tie(settings...);
        Result result;
        remote->run({reinterpret_cast<void (*)()>(pass), &all}, whole, &result);
        return result;
    }
    return pass(whole, settings...);
}

/// Runs a pass that gives `cols` values for each cell, and leaves them beside the cells.
template <typename... Settings>
[[nodiscard]] Cells keep_pass(Pass<RowMatrix<float>, Settings...> pass, const Part& whole, Index cols,
                              const std::type_identity_t<Settings>&... settings) {
    if (const Remote* remote = whole.cells.cells.remote()) {
        const auto all = std::tie(settings...);
        return remote->keep({reinterpret_cast<void (*)()>(pass), &all}, whole, cols);
    }
    return Cells::owning(pass(whole, settings...));
}

}  // namespace skim::detail
