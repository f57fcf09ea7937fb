#pragma once

// Cell Ranger's h5 files: a group called "matrix" since version 3, and before that a group for each genome.

#include <string>
#include <vector>

#include "skim/io/dataset/feature_filter.hpp"
#include "skim/io/hdf5/h5_numbers.hpp"
#include "skim/io/text/fields.hpp"

namespace skim::io::detail {

/// The groups of `root` that hold a matrix with barcodes.
[[nodiscard]] inline std::vector<std::string> tenx_groups(const H5Node& root) {
    std::vector<std::string> groups = root.children();
    std::erase_if(groups, [&](const std::string& name) {
        const H5Node group = root.at(name);
        return !group.find("barcodes") || !group.find("indptr");
    });
    return groups;
}

/// Reads the matrix, and puts its names into `dataset`.
[[nodiscard]] inline Counts read_tenx_h5(const H5Node& root, OpenOptions options, Dataset& dataset) {
    const std::vector<std::string> groups = tenx_groups(root);
    std::string name = root.find("matrix/barcodes") ? "matrix" : groups.size() == 1 ? groups[0] : "";
    if (name != "matrix") {
        if (const std::string genome = std::exchange(options.genome, ""); !genome.empty()) {
            const auto found = std::find_if(groups.begin(), groups.end(),
                                            [&](const std::string& group) { return folded(group) == folded(genome); });
            name = found == groups.end() ? "" : *found;
        }
        if (name.empty()) {
            throw FileError(dataset.file, "choose one of its genomes with `genome`: ", listing(groups));
        }
        dataset.part = name;
    }
    const H5Node group = root.at(name);
    const std::vector<Index> shape = read_all<Index>(H5Array(group.at("shape")));
    if (shape.size() != 2) {
        throw FileError(group.source(), "the file is damaged: the shape is not two numbers");
    }
    check_shape(shape[1], shape[0], dataset.file);
    const auto names = [&](const std::string& path, Index count) {
        const H5Array array(group.at(path));
        if (array.rows() != count) {
            throw FileError(array.source(), "the file is damaged: there are ", array.rows(),
                            " names, but the matrix has ", shape[0], " features and ", shape[1], " cells");
        }
        return array.strings();
    };
    const auto optional = [&](const std::string& path) { return group.find(path) ? names(path, shape[0]) : Names(); };
    const bool has_features = group.find("features").has_value();
    dataset.cell_names = names("barcodes", shape[1]);
    dataset.gene_ids = names(has_features ? "features/id" : "genes", shape[0]);
    dataset.gene_symbols = names(has_features ? "features/name" : "gene_names", shape[0]);
    set_feature_types(dataset, optional("features/feature_type"), options);
    return keep_features(compressed_group(group, shape[1], shape[0], options.text.memory_limit),
                         optional("features/genome"), options, dataset);
}

}  // namespace skim::io::detail
