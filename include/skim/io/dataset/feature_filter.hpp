#pragma once

// Cuts a file's matrix down to the features of one type, and of one genome.

#include <algorithm>
#include <string>
#include <vector>

#include "skim/io/array/orientation.hpp"
#include "skim/io/array/sparse_views.hpp"
#include "skim/io/dataset/dataset.hpp"
#include "skim/preprocess/feature_choice.hpp"

namespace skim::io::detail {

using skim::detail::gene_expression;

/// Sets the types of the features from their `names`, and from those of `columns` that hold types.
inline void set_feature_types(Dataset& dataset, const Names& names, std::span<const Annotation> columns,
                              const OpenOptions& options) {
    dataset.feature_types.clear();
    for (const std::string& type : skim::detail::types_of_features(names.strings(), columns, options.feature_type)) {
        dataset.feature_types.push_back(type);
    }
}

inline void set_feature_types(Dataset& dataset, const Names& labels, const OpenOptions& options) {
    set_feature_types(dataset, dataset.gene_ids, std::vector{annotate(labels, all_rows(labels.size()), labels.size())},
                      options);
}

/// Narrows `kept` to the features of one genome.
inline void keep_genome(std::vector<Index>& kept, const Names& genomes, const std::string& wanted, Dataset& dataset) {
    const auto others = std::erase_if(kept, [&, name = folded(wanted)](Index feature) {
        return genomes.empty() || folded(genomes[feature]) != name;
    });
    if (kept.empty()) {
        std::vector<std::string> all = genomes.strings();
        std::erase(all, "");
        all.erase(std::unique(all.begin(), all.end()), all.end());
        throw FileError(dataset.file, "no feature is of ", excerpt(wanted), "; for `genome` it has ", listing(all));
    }
    if (others > 0) {
        dataset.notes.push_back(message("left out ", others, " features of other genomes; see `genome`"));
    }
}

/// The features of `counts` that `options` ask for. The names in `dataset` are cut down to match.
[[nodiscard]] inline Counts keep_features(const Counts& counts, const Names& genomes, const OpenOptions& options,
                                          Dataset& dataset) {
    auto [kept, note] = naming_file(dataset.file, [&] {
        return skim::detail::choose_features(counts.cols(), dataset.feature_types.strings(), options.feature_type);
    });
    if (!note.empty()) {
        dataset.notes.push_back(note);
    }
    if (!options.genome.empty()) {
        keep_genome(kept, genomes, options.genome, dataset);
    }
    if (std::ssize(kept) == counts.cols()) {
        return counts;
    }
    dataset.all_features = std::make_shared<const Dataset>(Dataset{.counts = counts,
                                                                   .gene_ids = dataset.gene_ids,
                                                                   .gene_symbols = dataset.gene_symbols,
                                                                   .feature_types = dataset.feature_types});
    for (Names* names : {&dataset.gene_ids, &dataset.gene_symbols, &dataset.feature_types}) {
        *names = names->subset(kept);
    }
    return column_view(counts, kept);
}

}  // namespace skim::io::detail
