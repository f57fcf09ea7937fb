#pragma once

#include <functional>
#include <stdexcept>
#include <string_view>

#include "skim/core/types.hpp"

namespace skim {

/// How far a stage of the work has come.
struct Progress {
    std::string_view stage;  ///< A few words for the user, such as "recording losses".
    Index done = 0;          ///< 0 when the stage starts, and `total` when it ends.
    Index total = 0;
};

/// Hears of progress, always on the thread that called skim. Return false to cancel the work.
using ProgressCallback = std::function<bool(const Progress&)>;

/// Thrown when a `ProgressCallback` cancels the work.
class Cancelled : public std::runtime_error {
public:
    Cancelled() : std::runtime_error("cancelled") {}
};

/// How work is run. It never changes a result.
struct Execution {
    /// Threads to use, or 0 for OpenMP's default (every core, unless OMP_NUM_THREADS says otherwise).
    int threads = 0;
    ProgressCallback progress = {};

    /// Passes progress on to the callback, if there is one.
    /// @throws Cancelled if the callback returns false.
    void report(std::string_view stage, Index done, Index total) const {
        if (progress && !progress({stage, done, total})) {
            throw Cancelled();
        }
    }

    /// The same threads without the callback, for the steps inside a stage that reports for itself.
    [[nodiscard]] Execution silent() const { return {.threads = threads}; }
};

}  // namespace skim
