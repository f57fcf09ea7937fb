#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "skim/core/counts.hpp"

namespace skim::detail {

/// The columns `kept` of `counts`, which ascend.
[[nodiscard]] inline Counts column_view(const Counts& counts, std::span<const Index> kept) {
    const auto places = std::make_shared<std::vector<std::int32_t>>(static_cast<std::size_t>(counts.cols()), -1);
    for (std::size_t place = 0; place < kept.size(); ++place) {
        (*places)[kept[place]] = static_cast<std::int32_t>(place);
    }
    return {counts.rows(), std::ssize(kept), [=](Index first, Index count, SparseBuffer& buffer) {
                // The block may lie in the buffer. Then these sizes are right already, and no entry moves up.
                const SparseBlock block = counts.read(first, count, buffer);
                buffer.offsets.resize(block.offsets.size());
                buffer.genes.resize(block.genes.size());
                buffer.values.resize(block.genes.size());
                Index size = 0;
                Index at = 0;
                for (Index row = 0; row <= count; ++row) {
                    for (const Index end = block.offsets[row]; at < end; ++at) {
                        const std::int32_t place = (*places)[block.genes[at]];
                        buffer.genes[size] = place;
                        buffer.values[size] = block.values[at];
                        size += place >= 0 ? 1 : 0;
                    }
                    buffer.offsets[row] = size;
                }
                buffer.genes.resize(size);
                buffer.values.resize(size);
                return buffer.block();
            }};
}

}  // namespace skim::detail
