#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "skim/core/parallel.hpp"
#include "skim/io/text/text_source.hpp"

namespace skim::io::detail {

/// Has copies of `parser` parse the rest of `source` in rounds, and calls `store` on each in the file's order. While
/// one batch of chunks is parsed, the next is read and the last is stored, so that neither holds the threads up.
template <typename Parser, typename Store>
void parse_rounds(TextSource& source, char separator, const Parser& parser, const Store& store,
                  const Execution& execution) {
    constexpr std::size_t batch_bytes = 16U << 20U;  // Reached only with very long lines.
    const auto batch = static_cast<std::size_t>(std::clamp(4 * skim::detail::thread_count(execution), 16, 64));
    std::vector<TextChunk> reading(batch);
    std::vector<TextChunk> parsing(batch);
    std::vector<Parser> parsers(batch, parser);
    std::vector<Parser> parsed = parsers;
    std::size_t to_parse = 0;
    std::size_t to_store = 0;
    const Index total = source.stream().stored_size();

    execution.report("reading", 0, total);
    do {
        std::size_t chunks_read = 0;
        const auto run = [&](const skim::detail::Chunk& task) {
            if (task.first == 0) {
                for (std::size_t bytes = 0;
                     chunks_read < batch && bytes < batch_bytes && source.next(reading[chunks_read], separator);) {
                    bytes += reading[chunks_read++].text.size();
                }
            } else if (task.first == 1) {
                for (Parser& part : std::span(parsed).first(to_store)) {
                    store(part);
                }
            } else {
                const auto index = static_cast<std::size_t>(task.first - 2);
                parsers[index].parse(parsing[index]);
            }
        };
        skim::detail::parallel_for(static_cast<Index>(to_parse) + 2, 1, execution.silent(), "", run);
        std::swap(reading, parsing);
        std::swap(parsers, parsed);
        to_store = std::exchange(to_parse, chunks_read);
        execution.report("reading", source.stream().stored_position(), total);
    } while (to_parse + to_store > 0);
}

}  // namespace skim::io::detail
