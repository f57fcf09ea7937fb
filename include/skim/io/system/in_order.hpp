#pragma once

// Outputs are made in parts on all threads, and written in order.

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "skim/core/parallel.hpp"
#include "skim/io/system/deflate.hpp"
#include "skim/io/system/descriptor.hpp"

namespace skim::io::detail {

/// Cuts `total` rows into parts of `step`, has `make(first, count, part)` fill each, and gives them to `write` in
/// order. One batch of parts is written while the next is made. Even no rows make one part.
template <typename Part, typename Make, typename Write>
void in_order(Index total, Index step, const Execution& execution, const Make& make, const Write& write) {
    const Index parts = std::max<Index>(skim::detail::ceil_div(total, step), 1);
    const Index batch = std::clamp(4 * skim::detail::thread_count(execution), 16, 64);
    std::vector<Part> making(static_cast<std::size_t>(batch));
    std::vector<Part> made = making;
    for (Index done = 0, to_write = 0; done < parts || to_write > 0; done += to_write) {
        execution.report("writing", done, parts);
        const Index count = std::min(batch, parts - done);
        skim::detail::parallel_for(count + 1, 1, execution.silent(), "", [&](const skim::detail::Chunk& task) {
            if (task.first == 0) {
                std::for_each_n(made.begin(), to_write, write);
                return;
            }
            const Index first = (done + task.first - 1) * step;
            Part part = std::move(making[task.first - 1]);  // Away from the cache line of its neighbours.
            make(first, std::min(step, total - first), part);
            making[task.first - 1] = std::move(part);
        });
        std::swap(making, made);
        to_write = count;
    }
}

/// The bytes of a file: a head, and then rows.
struct Contents {
    std::string_view head = {};
    Index rows = 0;
    Index step = 1;  ///< The rows in a part, which should take some hundreds of kilobytes.
    /// Appends `count` rows from row `first` to `bytes`. Several threads call it at once.
    std::function<void(Index first, Index count, std::string& bytes)> append = {};
};

/// The rows in a part, if each has this many values.
[[nodiscard]] inline Index step_for(Index values) {
    return std::clamp<Index>(65536 / values, 1, 4096);
}

inline void write_contents(const Descriptor& file, bool zipped, const Contents& contents, const Execution& execution) {
    const auto make = [&](Index first, Index count, std::string& part) {
        thread_local std::string plain;
        std::string& bytes = zipped ? plain : part;
        bytes = first == 0 ? contents.head : "";
        if (count > 0) {
            contents.append(first, count, bytes);
        }
        if (zipped) {
            gzip(plain, part);
        }
    };
    in_order<std::string>(contents.rows, contents.step, execution, make,
                          [&](const std::string& part) { file.write(std::as_bytes(std::span(part))); });
}

}  // namespace skim::io::detail
