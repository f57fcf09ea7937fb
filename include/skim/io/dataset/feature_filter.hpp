#pragma once

// Cell Ranger counts antibodies, guides and peaks beside genes, and may count several genomes.

#include <algorithm>
#include <string>
#include <vector>

#include "skim/io/array/sparse_views.hpp"
#include "skim/io/dataset/dataset.hpp"

namespace skim::io::detail {

inline constexpr std::string_view gene_expression = "Gene Expression";

/// The first few different `labels`, for a message.
[[nodiscard]] inline std::string distinct_listing(const Names& labels, std::span<const Index> rows) {
    std::vector<std::string> distinct;
    for (const Index row : rows) {
        if (distinct.size() < 20 && !labels[row].empty() &&
            std::find(distinct.begin(), distinct.end(), labels[row]) == distinct.end()) {
            distinct.emplace_back(labels[row]);
        }
    }
    return listing(distinct);
}

/// Takes `labels` as the types of the features, unless they are something else that another program put in that place.
inline void set_feature_types(Dataset& dataset, const Names& labels, const OpenOptions& options) {
    for (Index gene = 0; gene < labels.size() && dataset.feature_types.empty(); ++gene) {
        if (!options.feature_type.empty() || is_one_of(labels[gene], {"geneexpression", "antibodycapture", "peaks"})) {
            dataset.feature_types = labels;
        }
    }
}

/// Narrows `kept` to the features whose label is `wanted`. One without a label is a gene.
inline void keep_labelled(std::vector<Index>& kept, const Names& labels, std::string_view wanted,
                          std::string_view option, Dataset& dataset) {
    const auto others = std::stable_partition(kept.begin(), kept.end(), [&, name = folded(wanted)](Index feature) {
        return name == folded(labels.empty() || labels[feature].empty() ? gene_expression : labels[feature]);
    });
    if (others == kept.end()) {
        return;
    }
    const std::string rest = labels.empty() ? "no such labels" : distinct_listing(labels, {others, kept.end()});
    if (others == kept.begin()) {
        throw FileError(dataset.file, "no feature is of ", excerpt(wanted), "; for ", option, " it has ", rest);
    }
    dataset.notes.push_back(message("left out ", kept.end() - others, " features of ", rest, "; see ", option));
    kept.erase(others, kept.end());
}

/// The features of `counts` that `options` ask for. The names in `dataset` are cut down to match.
[[nodiscard]] inline Counts keep_features(const Counts& counts, const Names& genomes, const OpenOptions& options,
                                          Dataset& dataset) {
    std::vector<Index> kept = all_rows(counts.cols());
    if (folded(options.feature_type) != "all") {
        keep_labelled(kept, dataset.feature_types,
                      options.feature_type.empty() ? gene_expression : options.feature_type, "`feature_type`", dataset);
    }
    if (!options.genome.empty()) {
        keep_labelled(kept, genomes, options.genome, "`genome`", dataset);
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
