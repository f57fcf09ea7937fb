#pragma once

// Reads the picked cells of a matrix. Any thread may call these.

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "skim/io/array/sparse_views.hpp"
#include "skim/io/dataset/dataset.hpp"

namespace skim::io::detail {

/// Calls `visit` on each group of ascending `items` whose positions are less than `reach` beyond that of the first, as
/// one read of them all is faster than one each.
template <typename Item, typename Position, typename Visit>
void each_window(std::span<const Item> items, Index reach, const Position& position, const Visit& visit) {
    while (!items.empty()) {
        const Index end = std::invoke(position, items[0]) + reach;
        std::size_t count = 1;
        while (count < items.size() && std::invoke(position, items[count]) < end) {
            ++count;
        }
        visit(items.first(count));
        items = items.subspan(count);
    }
}

[[nodiscard]] inline Cells dense_matrix(const Dataset& input) {
    return input.embedding ? *input.embedding : dense_view(input.counts.value());
}

/// Whether `cells` gives floats rather than doubles.
[[nodiscard]] inline bool holds_floats(const Cells& cells, Index row) {
    BlockBuffer buffer;
    return std::holds_alternative<const float*>(cells.read(row, 1, buffer).data);
}

/// Calls `visit(cell, values)` with a span of each pick's floats or doubles.
template <typename Visit>
void each_dense_row(const Cells& cells, std::span<const Index> picks, const Visit& visit) {
    thread_local BlockBuffer buffer;
    each_window(picks, 16384 / cells.cols(), std::identity(), [&](std::span<const Index> near) {
        const Block block = cells.read(near[0], near.back() - near[0] + 1, buffer);
        const auto visit_rows = [&]<typename Scalar>(const Scalar* values) {
            std::vector<Scalar> gathered(static_cast<std::size_t>(block.col_stride == 1 ? 0 : block.cols));
            for (const Index cell : near) {
                const Scalar* row = values + (cell - near[0]) * block.row_stride;
                for (Index col = 0; col < std::ssize(gathered); ++col) {
                    gathered[col] = row[col * block.col_stride];
                }
                visit(cell, std::span<const Scalar>(gathered.empty() ? row : gathered.data(), block.cols));
            }
        };
        std::visit(visit_rows, block.data);
    });
}

/// Appends the values of `picks` as they lie in memory.
inline void append_dense_rows(const Cells& cells, std::span<const Index> picks, std::string& bytes) {
    each_dense_row(cells, picks, [&](Index /*cell*/, auto values) {
        bytes.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
    });
}

/// The picks in a part of a sparse output.
[[nodiscard]] inline Index sparse_step(const Counts& counts) {
    return std::clamp<Index>((1 << 20) / counts.cols(), 1, 1024);
}

/// Appends the non-zero values of one cell to `rows`, by ascending gene.
inline void append_sparse_row(std::span<const std::int32_t> genes, std::span<const float> values, SparseBuffer& rows) {
    if (is_ordered(genes, std::less()) && std::ranges::count(values, 0.0F) == 0) {
        rows.genes.insert(rows.genes.end(), genes.begin(), genes.end());
        rows.values.insert(rows.values.end(), values.begin(), values.end());
    } else {
        std::vector<std::pair<std::int32_t, float>> entries;
        entries.reserve(genes.size());
        for (std::size_t at = genes.size(); at-- > 0;) {  // Backwards, as Cell Ranger 3 lists them.
            if (values[at] != 0) {
                entries.emplace_back(genes[at], values[at]);
            }
        }
        if (!std::ranges::is_sorted(entries)) {
            std::ranges::sort(entries);
        }
        for (const auto& [gene, value] : entries) {
            rows.genes.push_back(gene);
            rows.values.push_back(value);
        }
    }
    rows.offsets.push_back(std::ssize(rows.genes));
}

/// Sets `rows` to the rows of `picks`, of which there is at least one.
inline void read_sparse_rows(const Counts& counts, std::span<const Index> picks, SparseBuffer& rows) {
    thread_local SparseBuffer buffer;
    rows.offsets.assign(1, 0);
    rows.genes.clear();
    rows.values.clear();
    const Index reach = 2048 / (std::ssize(counts.read(picks[0], 1, buffer).genes) + 32);
    each_window(picks, reach, std::identity(), [&](std::span<const Index> near) {
        const SparseBlock block = counts.read(near[0], near.back() - near[0] + 1, buffer);
        for (const Index cell : near) {
            const Index start = block.offsets[cell - near[0]];
            const Index count = block.offsets[cell - near[0] + 1] - start;
            append_sparse_row(block.genes.subspan(start, count), block.values.subspan(start, count), rows);
        }
    });
}

/// The names of `rows`, made up from `prefix` and the index where there are none.
[[nodiscard]] inline Names names_or_indices(const Names& names, std::span<const Index> rows,
                                            const std::string& prefix = "") {
    Names texts = names.subset(rows);
    for (const Index row : rows.first(names.empty() ? rows.size() : 0)) {
        texts.push_back(prefix + std::to_string(row));
    }
    return texts;
}

}  // namespace skim::io::detail
