#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "skim/linalg/sparse_rows.hpp"
#include "skim/preprocess/normalise.hpp"

namespace skim::detail {

/// The most memory that is spent on sparing later passes the reading and normalising of counts.
inline constexpr Index expression_cache_bytes = Index{256} << 20;

/// The expression of some genes in a block of cells, at four bytes an entry. A cell's counts take few distinct
/// values, so each logarithm is taken and stored once, as one of the cell's levels.
struct PackedExpression {
    struct Entry {
        std::uint16_t column;
        std::uint16_t level;
    };
    struct Cell {
        Index entries_end;
        Index first_level;
    };
    std::vector<Cell> cells;
    std::vector<Entry> entries;
    std::vector<double> levels;

    [[nodiscard]] Index bytes() const {
        return static_cast<Index>(std::span(cells).size_bytes() + std::span(entries).size_bytes() +
                                  std::span(levels).size_bytes());
    }

    /// Adds a cell, given the columns and counts of its chosen genes.
    void add_cell(const CellNormaliser& normalised, const std::int32_t* columns, const double* counts, Index size) {
        constexpr int common = 64;  // Whole counts below this share a level.
        constexpr std::uint16_t unseen = 0xFFFF;
        std::array<std::uint16_t, common> level_of{};
        level_of.fill(unseen);
        const Index first_level = std::ssize(levels);
        const Index begin = std::ssize(entries);
        entries.resize(begin + size);
        for (Index at = 0; at < size; ++at) {
            const auto whole = static_cast<int>(std::clamp(counts[at], 0.0, common - 1.0));
            const bool is_common = whole == counts[at];
            std::uint16_t level = is_common ? level_of[whole] : unseen;
            if (level == unseen) {
                level = static_cast<std::uint16_t>(std::ssize(levels) - first_level);
                levels.push_back(normalised(counts[at]));
                level_of[whole] = is_common ? level : level_of[whole];
            }
            entries[begin + at] = {static_cast<std::uint16_t>(columns[at]), level};
        }
        cells.push_back({begin + size, first_level});
    }

    void unpack(SparseRows& rows) const {
        rows.offsets.assign(1, 0);
        rows.make_room(std::ssize(entries));
        for (const Cell& cell : cells) {
            const double* const cell_levels = levels.data() + cell.first_level;
            for (Index at = rows.size(); at < cell.entries_end; ++at) {
                rows.columns[at] = entries[at].column;
                rows.values[at] = cell_levels[entries[at].level];
            }
            rows.offsets.push_back(cell.entries_end);
        }
    }
};

/// The normalised expression of some genes. It keeps the blocks that it has read, as far as `cache_bytes` go.
class Expression {
public:
    /// @param genes At most `max_genes` distinct columns of `counts`.
    Expression(Counts counts, std::span<const Index> genes, const Normalisation& normalisation, Index cache_bytes)
        : counts_(std::move(counts)),
          normalisation_(normalisation),
          columns_(counts_.cols(), -1),
          cache_(cache_bytes > 0 ? ceil_div(counts_.rows(), read_cells) : 0),
          room_(cache_bytes) {
        for (std::size_t at = 0; at < genes.size(); ++at) {
            columns_[genes[at]] = static_cast<std::int32_t>(at);
        }
    }

    /// As `RowSource::read`. With a cache, no two threads may ask for the same block at once.
    void read(Index first, RowBuffer& buffer) {
        const Index block = first / read_cells;
        if (!cache_.empty() && !cache_[block].cells.empty()) {
            cache_[block].unpack(buffer.rows);
            return;
        }
        const PackedExpression packed = pack(first, buffer);
        packed.unpack(buffer.rows);
        if (room_ > 0 && (room_ -= packed.bytes()) >= 0) {
            cache_[block] = packed;  // A copy has no spare capacity.
        }
    }

private:
    PackedExpression pack(Index first, RowBuffer& buffer) const {
        PackedExpression packed;
        packed.entries.reserve(buffer.rows.columns.size());
        const Index count = std::min(read_cells, counts_.rows() - first);
        each_cell(counts_, first, count, buffer.counts, [&](auto genes, auto values) {
            buffer.rows.make_room(std::ssize(genes));
            std::int32_t* const columns = buffer.rows.columns.data();
            double* const kept = buffer.rows.values.data();
            const std::int32_t* const column_of = columns_.data();
            Index size = 0;
            // Every entry is written and only the chosen ones are kept, as a branch here could not be predicted.
            for (std::size_t at = 0; at < genes.size(); ++at) {
                const std::int32_t column = column_of[genes[at]];
                columns[size] = column;
                kept[size] = values[at];
                size += static_cast<Index>(column >= 0) & static_cast<Index>(values[at] != 0);
            }
            packed.add_cell({values, normalisation_}, columns, kept, size);
        });
        return packed;
    }

    Counts counts_;
    Normalisation normalisation_;
    std::vector<std::int32_t> columns_;  ///< For each gene of the matrix, its place among the chosen, or -1.
    std::vector<PackedExpression> cache_;
    std::atomic<Index> room_;
};

/// The normalised expression of `genes`, one column for each.
[[nodiscard]] inline RowSource expression_of(const Counts& counts, std::span<const Index> genes,
                                             const Normalisation& normalisation,
                                             Index cache_bytes = expression_cache_bytes) {
    const auto expression = std::make_shared<Expression>(counts, genes, normalisation, cache_bytes);
    return {counts.rows(), std::ssize(genes),
            [expression](Index first, RowBuffer& buffer) { expression->read(first, buffer); }};
}

}  // namespace skim::detail
