#include "skim/summary/pooling.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "skim/methods/members.hpp"
#include "skim/preprocess/normalise.hpp"
#include "skim/summary/gene_pool.hpp"

namespace skim {

namespace detail {

inline void check_groups(std::span<const std::int32_t> groups, Index cells) {
    if (std::ssize(groups) != cells) {
        throw std::invalid_argument(message("there are ", groups.size(), " groups or labels for ", cells, " cells"));
    }
}

/// Appends a cell's entries. Most counts are small and whole, so their logarithms are taken once.
inline void append_entries(std::span<const std::int32_t> genes, std::span<const float> values,
                           const Normalisation& normalisation, std::vector<CellEntry>& entries) {
    constexpr int common = 32;
    const CellNormaliser normalised(values, normalisation);
    std::array<float, common> logs{};
    for (std::size_t at = 0; at < genes.size(); ++at) {
        const float value = values[at];
        const auto whole = static_cast<int>(std::clamp(value, 0.0F, common - 1.0F));
        if (static_cast<float>(whole) != value) {
            entries.push_back({genes[at], value, static_cast<float>(normalised(value))});
        } else if (whole != 0) {
            logs[whole] = logs[whole] != 0 ? logs[whole] : static_cast<float>(normalised(value));
            entries.push_back({genes[at], value, logs[whole]});
        }
    }
}

/// Reads cells a batch at a time on all threads, and then has the threads add them to different pools, each in order.
[[nodiscard]] inline std::vector<GenePool> fill_pools(const Counts& counts, std::span<const std::int32_t> groups,
                                                      std::vector<Index> unseen, const Normalisation& normalisation,
                                                      const Execution& execution) {
    constexpr std::string_view stage = "pooling the cells";
    constexpr Index batch = 32 * read_cells;
    std::vector<GenePool> pools(unseen.size());
    std::vector<std::vector<CellEntry>> cells(batch);
    PerThread<SparseBuffer> buffers(execution);
    PerThread<DenseSums> dense(execution);
    for (Index first = 0; first < counts.rows(); first += batch) {
        execution.report(stage, first, counts.rows());
        const std::span<const std::int32_t> group_of = groups.subspan(first, std::min(batch, counts.rows() - first));
        parallel_for(std::ssize(group_of), read_cells, execution.silent(), "", [&](const Chunk& chunk) {
            Index at = chunk.first;
            each_cell(counts, first + chunk.first, chunk.count, buffers.of(chunk), [&](auto genes, auto values) {
                cells[at].clear();
                append_entries(genes, values, normalisation, cells[at++]);
            });
        });
        std::map<std::int32_t, std::vector<std::span<const CellEntry>>> by_group;
        for (std::size_t at = 0; at < group_of.size(); ++at) {
            by_group[group_of[at]].emplace_back(cells[at]);
        }
        const std::vector<decltype(by_group)::value_type> jobs(by_group.lower_bound(0), by_group.end());
        parallel_for(std::ssize(jobs), 1, execution.silent(), "", [&](const Chunk& one) {
            const auto& [group, added] = jobs[one.first];
            unseen[group] -= std::ssize(added);
            pools[group].add(added, unseen[group] == 0, dense.of(one, counts.cols()));
        });
    }
    execution.report(stage, counts.rows(), counts.rows());
    return pools;
}

}  // namespace detail

SKIM_API PooledExpression pool_expression(const Counts& counts, std::span<const std::int32_t> groups, Index count,
                                          Normalisation normalisation, const Execution& execution) {
    normalisation.check();
    detail::check_shape(counts);
    detail::check_groups(groups, counts.rows());
    const std::vector<Index> sizes = count_members(groups, count);
    const Counts judged = detail::judge_values(counts, normalisation);
    std::vector<detail::GenePool> pools = detail::fill_pools(judged, groups, sizes, normalisation, execution);

    PooledExpression pooled{{counts.cols()}, {counts.cols()}};
    SparseMatrix<float>& means = pooled.mean_log;
    for (const detail::GenePool& pool : pools) {
        means.offsets.push_back(means.offsets.back() + std::ssize(pool.entries()));
    }
    const bool are_counts = !normalisation.done.value_or(false);
    means.columns.reserve(means.offsets.back());
    means.values.reserve(means.offsets.back());
    pooled.sums.values.reserve(are_counts ? means.offsets.back() : 0);
    for (Index group = 0; group < count; ++group) {
        for (const auto& [sum, log, gene] : pools[group].entries()) {
            means.columns.push_back(gene);
            means.values.push_back(log / static_cast<float>(sizes[group]));
            if (are_counts) {
                pooled.sums.values.push_back(sum);
            }
        }
        pools[group] = {};
    }
    if (are_counts) {
        pooled.sums.offsets = means.offsets;
        pooled.sums.columns = means.columns;
    }
    return pooled;
}

SKIM_API RowMatrix<float> pool_embedding(const Cells& cells, std::span<const std::int32_t> groups, Index count,
                                         const Execution& execution) {
    detail::check_groups(groups, cells.rows());
    const std::vector<Index> sizes = count_members(groups, count);
    RowMatrix<double> means = RowMatrix<double>::Zero(count, cells.cols());
    BlockBuffer buffer;
    detail::parallel_for(
        cells.rows(), tile_rows, {1, execution.progress}, "pooling the cells", [&](const detail::Chunk& tile) {
            const Block block = cells.read(tile.first, tile.count, buffer);
            const auto add = [&](const auto* values) {
                for (Index row = 0; row < block.rows; ++row, values += block.row_stride) {
                    for (Index col = 0, group = groups[tile.first + row]; group >= 0 && col < block.cols; ++col) {
                        means(group, col) += values[col * block.col_stride];
                    }
                }
            };
            std::visit(add, block.data);
        });
    for (Index group = 0; group < count; ++group) {
        means.row(group) /= static_cast<double>(sizes[group]);
    }
    return means.cast<float>();
}

SKIM_API PooledLabels pool_labels(const Labels& labels, std::span<const std::int32_t> groups, Index count) {
    detail::check_groups(groups, std::ssize(labels.codes));
    (void)count_members(labels.codes, std::ssize(labels.levels));  // Checks them.
    const std::vector<Index> sizes = count_members(groups, count);
    std::vector<std::vector<std::int32_t>> codes(count);
    for (std::size_t cell = 0; cell < groups.size(); ++cell) {
        if (groups[cell] >= 0 && labels.codes[cell] >= 0) {
            codes[groups[cell]].push_back(labels.codes[cell]);
        }
    }
    PooledLabels pooled{{labels.name, std::vector<std::int32_t>(count, -1)}, std::vector<double>(count)};
    std::vector<Index> tally(labels.levels.size());
    std::vector<std::int32_t> renumbered(labels.levels.size(), -1);
    for (Index group = 0; group < count; ++group) {
        std::int32_t& best = pooled.commonest.codes[group];
        Index most = 0;
        for (const std::int32_t code : codes[group]) {
            if (++tally[code] > most || (tally[code] == most && labels.levels[code] < labels.levels[best])) {
                best = code;
                most = tally[code];
            }
        }
        for (const std::int32_t code : codes[group]) {
            tally[code] = 0;
        }
        if (best >= 0) {
            pooled.purity[group] = static_cast<double>(most) / static_cast<double>(sizes[group]);
            renumbered[best] = 0;
        }
    }
    for (std::size_t code = 0; code < renumbered.size(); ++code) {
        if (renumbered[code] == 0) {
            renumbered[code] = static_cast<std::int32_t>(pooled.commonest.levels.size());
            pooled.commonest.levels.push_back(labels.levels[code]);
        }
    }
    for (std::int32_t& code : pooled.commonest.codes) {
        code = code < 0 ? -1 : renumbered[code];
    }
    return pooled;
}

SKIM_API Labels combine_labels(std::span<const Labels> columns, std::span<const Index> dropped) {
    detail::check_range("the number of columns to group by", std::ssize(columns), 1, 64);
    Labels all{.codes = std::vector<std::int32_t>(columns[0].codes.size()), .levels = {""}};
    detail::check_rows(dropped, std::ssize(all.codes));
    for (const Index row : dropped) {
        all.codes[row] = -1;
    }
    for (const Labels& column : columns) {
        detail::check_groups(column.codes, std::ssize(all.codes));
        const auto pair_of = [&](std::size_t cell) { return std::pair(all.codes[cell], column.codes[cell]); };
        std::map<std::pair<std::int32_t, std::int32_t>, std::int32_t> places;
        for (std::size_t cell = 0; cell < all.codes.size(); ++cell) {
            places.try_emplace(pair_of(cell), -1);
        }
        std::vector<std::string> levels;
        for (auto& [pair, place] : places) {
            if (pair.first >= 0 && pair.second >= 0) {
                place = static_cast<std::int32_t>(levels.size());
                levels.push_back(all.levels[pair.first] + (&column == columns.data() ? "" : "_") +
                                 column.levels.at(pair.second));
            }
        }
        for (std::size_t cell = 0; cell < all.codes.size(); ++cell) {
            all.codes[cell] = places[pair_of(cell)];
        }
        all.levels = std::move(levels);
    }
    if (all.levels.empty()) {
        throw std::invalid_argument("no cell has a label in every column to group by");
    }
    std::set<std::string> taken;  // "a_b" and "c" would be named as "a" and "b_c" are.
    for (std::string& level : all.levels) {
        while (!taken.insert(level).second) {
            level += '_';
        }
    }
    return all;
}

}  // namespace skim
