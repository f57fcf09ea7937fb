#pragma once

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <functional>
#include <numeric>
#include <optional>
#include <span>
#include <string_view>
#include <thread>
#include <vector>

#include "skim/core/checks.hpp"
#include "skim/core/execution.hpp"
#include "skim/core/function_ref.hpp"

namespace skim::detail {

inline constexpr int max_threads = 1024;

/// Loops that do next to nothing for each cell are shared out in chunks of this many.
inline constexpr Index scan_rows = 16'384;

[[nodiscard]] constexpr Index ceil_div(Index value, Index divisor) {
    return (value + divisor - 1) / divisor;
}

/// The most threads that `parallel_for` uses, for sizing per-thread storage.
[[nodiscard]] inline int thread_count(const Execution& execution) {
    check_range("threads", execution.threads, 0, max_threads);
    return execution.threads > 0 ? execution.threads : omp_get_max_threads();
}

/// One call's share of a `parallel_for`.
struct Chunk {
    Index first = 0;  ///< A multiple of the chunk size.
    Index count = 0;
    int thread = 0;  ///< Below `thread_count()`, and 0 for the calling thread.
};

/// Working memory for each thread of a `parallel_for`, made by the thread when it first asks.
template <typename Value>
class PerThread {
public:
    explicit PerThread(const Execution& execution) : slots_(thread_count(execution)) {}

    /// The value of the thread that runs `chunk`. The arguments construct it.
    template <typename... Arguments>
    [[nodiscard]] Value& of(const Chunk& chunk, const Arguments&... arguments) {
        std::optional<Value>& value = slots_[chunk.thread].value;
        return value ? *value : value.emplace(arguments...);
    }

    /// Visits the values that were made.
    template <typename Visit>
    void each(const Visit& visit) {
        for (Slot& slot : slots_) {
            if (slot.value) {
                visit(*slot.value);
            }
        }
    }

private:
    struct alignas(128) Slot {  // Apart, so that threads share no cache line.
        std::optional<Value> value;
    };
    std::vector<Slot> slots_;
};

/// Cuts 0 to `total` into chunks of `size` and calls `work(Chunk)` on each, in no particular order.
///
/// Progress is reported from the calling thread. An exception stops the loop, and that of the earliest chunk is
/// rethrown, so an error names the same place with any number of threads.
inline void parallel_for(Index total, Index size, const Execution& execution, std::string_view stage,
                         FunctionRef<void(const Chunk&)> work) {
    const auto threads = static_cast<int>(std::clamp<Index>(ceil_div(total, size), 1, thread_count(execution)));
    const std::thread::id caller = std::this_thread::get_id();
    std::atomic<int> helpers = 0;
    std::atomic<Index> next = 0;
    std::atomic<Index> done = 0;
    std::exception_ptr error;
    Index error_at = total;

    execution.report(stage, 0, total);
    const auto take_chunks = [&] {
        // Not omp_get_thread_num(): a clang build loads two OpenMP runtimes, and the wrong one answers 0 to all.
        const int thread = std::this_thread::get_id() == caller ? 0 : ++helpers;
        for (Index first = next.fetch_add(size); first < total; first = next.fetch_add(size)) {
            try {
                const Index count = std::min(size, total - first);
                work({first, count, thread});
                if (const Index finished = done += count; thread == 0 && finished < total) {
                    execution.report(stage, finished, total);
                }
            } catch (...) {
                next = total;
#pragma omp critical(skim_parallel_for)
                if (first < error_at) {
                    error_at = first;
                    error = std::current_exception();
                }
            }
        }
    };
    if (threads == 1) {  // Even a region of one thread costs a system call.
        take_chunks();
    } else {
#pragma omp parallel num_threads(threads)
        take_chunks();
    }
    if (error) {
        std::rethrow_exception(error);
    }
    execution.report(stage, total, total);
}

/// Joins in order the lists that `fill(Chunk, list)` makes for the chunks of a silent `parallel_for`.
template <typename Value>
[[nodiscard]] std::vector<Value> parallel_list(Index total, Index size, const Execution& execution,
                                               FunctionRef<void(const Chunk&, std::vector<Value>&)> fill) {
    std::vector<std::vector<Value>> parts(ceil_div(total, size));
    parallel_for(total, size, execution.silent(), "", [&](const Chunk& chunk) {
        std::vector<Value> part;
        fill(chunk, part);
        parts[chunk.first / size] = std::move(part);
    });
    std::size_t count = 0;
    for (const std::vector<Value>& part : parts) {
        count += part.size();
    }
    std::vector<Value> list;
    list.reserve(count);
    for (const std::vector<Value>& part : parts) {
        for (const Value& value : part) {
            list.push_back(value);
        }
    }
    return list;
}

/// The size of each of some lists.
template <typename List>
[[nodiscard]] std::vector<Index> sizes_of(const std::vector<List>& lists) {
    std::vector<Index> sizes(lists.size());
    for (std::size_t at = 0; at < lists.size(); ++at) {
        sizes[at] = std::ssize(lists[at]);
    }
    return sizes;
}

/// Calls `work(job, execution)` for jobs of the given positive sizes, each of which can use threads itself.
/// Large jobs run in turn on all threads, and the others side by side on one thread each. An only job reports for
/// itself.
inline void parallel_jobs(std::span<const Index> sizes, const Execution& execution, std::string_view stage,
                          FunctionRef<void(Index job, const Execution&)> work) {
    if (sizes.size() == 1) {
        work(0, execution);
        return;
    }
    constexpr Index least_large = 8192;
    const Index total = std::accumulate(sizes.begin(), sizes.end(), Index{0});
    const Index large = std::max(least_large, total / (Index{4} * thread_count(execution)));
    std::atomic<Index> done = 0;
    Execution outer{execution.threads};
    if (execution.progress) {
        outer.progress = [&](const Progress& /*inner*/) { return execution.progress({stage, done, total}); };
    }
    std::vector<Index> small_jobs;
    for (Index job = 0; job < std::ssize(sizes); ++job) {
        if (sizes[job] >= large) {
            work(job, outer);
            done += sizes[job];
        } else {
            small_jobs.push_back(job);
        }
    }
    parallel_for(std::ssize(small_jobs), 1, outer, stage, [&](const Chunk& one) {
        work(small_jobs[one.first], {1, one.thread == 0 ? outer.progress : nullptr});
        done += sizes[small_jobs[one.first]];
    });
}

}  // namespace skim::detail
