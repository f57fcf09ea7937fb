#pragma once

// What the targets share. A reader may refuse its bytes with a `FileError`, or else must keep all its promises.

#include <fuzzer/FuzzedDataProvider.h>

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <set>

#include "skim/io/open.hpp"

namespace skim::fuzz {

/// One thread, so that an input always takes the same path.
inline const Execution serial{.threads = 1};

inline void require(bool holds, const char* promise) {
    if (!holds) {
        std::cerr << "Broken promise: " << promise << '\n';
        std::abort();
    }
}

/// The path of `name` in a folder that lasts as long as the program.
inline std::string path_of(const std::string& name) {
    static const io::detail::StagingFolder folder(io::detail::scratch_folder() / "", "the fuzzer's folder");
    return (folder.path() / name).string();
}

inline std::string write_file(const std::string& name, std::string_view bytes) {
    std::ofstream(path_of(name), std::ios::binary) << bytes;
    return path_of(name);
}

/// Runs `work`, which may refuse its file. Any other exception ends the program.
template <typename Work>
void may_refuse(const Work& work) {
    try {
        work();
    } catch (const io::FileError&) {
    }
}

inline void check_block(const SparseBlock& block, Index cols) {
    require(block.offsets[0] == 0 && block.offsets.back() == std::ssize(block.genes), "offsets span the entries");
    require(std::ranges::all_of(block.values, [](float value) { return std::isfinite(value); }), "counts are finite");
    for (Index row = 0; row < block.rows(); ++row) {
        std::set<std::int32_t> seen;
        for (Index at = block.offsets[row]; at < block.offsets[row + 1]; ++at) {
            const std::int32_t gene = block.genes[at];
            require(gene >= 0 && gene < cols && seen.insert(gene).second, "genes are distinct and in range");
        }
    }
}

/// Reads the first and last rows of `input`, and returns the sum of their values.
inline double check_dataset(const io::Dataset& input) {
    require(input.rows() > 0 && input.cols() > 0, "a matrix is not empty");
    require(input.cell_names.empty() || input.cell_names.size() == input.rows(), "each cell has a name");
    for (const io::Names* names : {&input.gene_ids, &input.gene_symbols, &input.feature_types}) {
        require(names->empty() || names->size() == input.cols(), "each column has a name");
    }
    const Index count = std::clamp<Index>(4096 / input.cols(), 1, input.rows());
    double sum = 0;
    for (const Index first : {Index{0}, input.rows() - count}) {
        if (input.counts) {
            SparseBuffer buffer;
            const SparseBlock block = input.counts->read(first, count, buffer);
            check_block(block, input.cols());
            sum = std::accumulate(block.values.begin(), block.values.end(), sum);
            continue;
        }
        BlockBuffer buffer;
        const Block block = input.embedding->read(first, count, buffer);
        for (Index at = 0; at < std::min<Index>(count * block.cols, 4096); ++at) {
            const double value = block(at / block.cols, at % block.cols);
            require(std::isfinite(value), "values are finite");
            sum += std::atan(value);
        }
    }
    return sum;
}

/// Opens `path` with room in memory and, if `spill`, again with nearly none, which must change nothing.
inline void check_file(const std::string& path, io::OpenOptions options, bool spill) {
    may_refuse([&] {
        options.text.memory_limit = 1U << 20U;
        const io::Dataset input = io::open(path, options, serial);
        const double sum = check_dataset(input);
        if (spill && input.rows() < 1000) {
            options.text.memory_limit = 50;
            require(check_dataset(io::open(path, options, serial)) == sum, "the memory limit changes no value");
        }
    });
}

/// The options that every format has, from four of `bits`.
inline io::OpenOptions options_from(unsigned bits) {
    io::OpenOptions options;
    options.embedding = (bits & 3U) == 1 ? "X" : "";
    options.counts = (bits & 3U) == 2;
    options.normalised = (bits & 3U) == 3 ? std::optional((bits & 4U) != 0) : std::nullopt;
    options.text.genes_in_rows = (bits & 8U) != 0;
    return options;
}

}  // namespace skim::fuzz
