#pragma once

// Writes picked cells as a 10x folder.

#include <atomic>
#include <charconv>
#include <string>
#include <vector>

#include "skim/io/dataset/counts_or_logs.hpp"
#include "skim/io/dataset/feature_filter.hpp"
#include "skim/io/dataset/picked_rows.hpp"
#include "skim/io/system/outputs.hpp"
#include "skim/io/text/formulas.hpp"

namespace skim::io::detail {

inline void write_tenx_file(Output& folder, const char* name, const Contents& contents, const Execution& execution) {
    const Descriptor file(::open((folder.staged_path() / name).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666),
                          folder.name(), "cannot write");
    write_contents(file, true, contents, execution);
}

/// Writes `columns` between tabs. The readers of a 10x folder know nothing of quotes.
inline void write_tenx_names(Output& folder, const char* name, const std::vector<Names>& columns,
                             const Execution& execution) {
    const auto append = [&](Index first, Index count, std::string& text) {
        for (Index row = first; row < first + count; ++row) {
            for (const Names& names : columns) {
                const std::string_view one = names[row];
                if (one.empty() || one.find_first_of("\t\r\n") != npos || one.starts_with('"') ||
                    one.starts_with(' ') || one.ends_with(' ') || unguarded(one) != one) {
                    throw FileError(folder.name(), "this format cannot hold the name ", excerpt(one),
                                    ", which is empty or has a tab or line break, a quote in front or a space at an "
                                    "end; write the subset as .h5ad");
                }
                text.append(names[row]) += &names == &columns.back() ? '\n' : '\t';
            }
        }
    };
    write_tenx_file(folder, name, {{}, columns[0].size(), step_for(4), append}, execution);
}

/// Appends the lines of `rows`, which are the columns from `first` of a Matrix Market file.
inline void append_market_lines(const SparseBlock& rows, Index first, bool whole, std::string& text) {
    constexpr std::size_t longest = 16;  // Of a number and the letter after it.
    std::string lines;
    for (Index row = 0; row < rows.rows(); ++row) {
        const std::string cell = ' ' + std::to_string(first + row + 1) + ' ';
        lines.resize(std::max(lines.size(), 3 * longest * (rows.offsets[row + 1] - rows.offsets[row])));
        char* end = lines.data();
        for (Index at = rows.offsets[row]; at < rows.offsets[row + 1]; ++at) {
            end = std::to_chars(end, end + longest, rows.genes[at] + 1).ptr;
            std::memcpy(end, cell.data(), cell.size());
            end += cell.size();
            end = whole ? std::to_chars(end, end + longest, static_cast<std::int32_t>(rows.values[at])).ptr
                        : std::to_chars(end, end + longest, rows.values[at]).ptr;
            *end++ = '\n';
        }
        text.append(lines.data(), end);
    }
}

inline void write_market(Output& folder, const Counts& counts, std::span<const Index> picks,
                         const Execution& execution) {
    const auto read = [&](Index first, Index count) {
        thread_local SparseBuffer rows;
        read_sparse_rows(counts, picks.subspan(first, count), rows);
        return rows.block();
    };
    std::atomic<Index> entries = 0;
    std::atomic<bool> whole = true;
    skim::detail::parallel_for(std::ssize(picks), sparse_step(counts), execution, "counting", [&](const auto& chunk) {
        const std::span<const float> values = read(chunk.first, chunk.count).values;
        entries += std::ssize(values);
        if (!are_counts(values) || std::ranges::any_of(values, [](float value) { return value > 2e9F; })) {
            whole = false;
        }
    });
    const std::string head = message("%%MatrixMarket matrix coordinate ", whole ? "integer" : "real", " general\n",
                                     counts.cols(), ' ', picks.size(), ' ', entries.load(), '\n');
    const auto append = [&](Index first, Index count, std::string& text) {
        append_market_lines(read(first, count), first, whole, text);
    };
    write_tenx_file(folder, "matrix.mtx.gz", {head, std::ssize(picks), sparse_step(counts), append}, execution);
}

inline void write_tenx_subset(Output& output, const Dataset& input, std::span<const Index> picks,
                              const Execution& execution) {
    if (::mkdir(output.staged_path().c_str(), 0777) != 0) {
        throw_errno(output.name(), "cannot write");
    }
    write_tenx_names(output, "barcodes.tsv.gz", {names_or_indices(input.cell_names, picks)}, execution);

    const Dataset& all = input.all_features ? *input.all_features : input;
    std::vector<Names> features = {names_or_indices(all.gene_ids, all_rows(all.cols()), "gene"), {}, {}};
    for (Index gene = 0; gene < all.cols(); ++gene) {
        const auto or_else = [&](const Names& names, std::string_view otherwise) {
            return names.empty() || names[gene].empty() ? otherwise : names[gene];
        };
        features[1].push_back(or_else(all.gene_symbols, features[0][gene]));
        features[2].push_back(or_else(all.feature_types, gene_expression));
    }
    write_tenx_names(output, "features.tsv.gz", features, execution);
    write_market(output, all.counts.value(), picks, execution);
}

}  // namespace skim::io::detail
