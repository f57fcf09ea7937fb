#pragma once

// R and Cell Ranger keep genes in rows, and scanpy cells. Where a file does not say, its zeros can: some genes are seen
// in every cell and others in almost none, whereas cells differ far less in how many genes they have.

#include <algorithm>
#include <cmath>
#include <string_view>

#include "skim/core/counts.hpp"
#include "skim/io/system/file_error.hpp"

namespace skim::io::detail {

/// The standard deviation over the mean, or 0 if all are 0.
[[nodiscard]] inline double unevenness(const Eigen::ArrayXd& numbers) {
    const double mean = numbers.mean();
    return mean > 0 ? std::sqrt((numbers - mean).square().mean()) / mean : 0;
}

/// Throws if the rows of `counts` look like genes. It judges by stretches of rows spread evenly through the matrix.
inline void refuse_genes_as_cells(const Counts& counts, std::string_view file) {
    constexpr Index stretches = 25;
    constexpr Index least_rows = 100;
    constexpr double least_unevenness = 0.8;  // That of genes is about 1 to 3, and that of cells 0.1 to 0.5.
    if (counts.rows() < least_rows) {
        return;
    }
    const Index gap = counts.rows() / stretches;
    const Index length = std::min(gap, std::clamp<Index>(100'000 / counts.cols(), 16, 64));
    Eigen::ArrayXd in_row = Eigen::ArrayXd::Zero(stretches * length);
    Eigen::ArrayXd in_column = Eigen::ArrayXd::Zero(counts.cols());
    SparseBuffer buffer;
    for (Index at = 0; at < in_row.size(); at += length) {
        const SparseBlock block = counts.read(at / length * gap, length, buffer);
        for (Index row = 0; row < length; ++row) {
            for (Index entry = block.offsets[row]; entry < block.offsets[row + 1]; ++entry) {
                const double seen = block.values[entry] != 0 ? 1 : 0;
                in_row[at + row] += seen;
                in_column[block.genes[entry]] += seen;
            }
        }
    }
    if (unevenness(in_row) > std::max(least_unevenness, 2 * unevenness(in_column))) {
        throw FileError(file, "its ", counts.rows(), " rows look like genes, as some are full and others nearly empty",
                        "; give `genes_in_rows`, or `all_columns` to take the rows as cells all the same");
    }
}

}  // namespace skim::io::detail
