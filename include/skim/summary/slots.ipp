#include "skim/summary/slots.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "skim/methods/members.hpp"
#include "skim/scaling/gather.hpp"
#include "skim/scaling/standardise.hpp"
#include "skim/version.hpp"

namespace skim {

namespace detail {

/// The key under which the picks' coordinates lie.
[[nodiscard]] inline std::string coordinates_key(const SketchResult& sketch, const Provenance& provenance,
                                                 bool has_pcs) {
    const bool computed = sketch.pca.model.components() > 0;
    return computed && has_pcs                ? "X_" + provenance.key + "_pca"
           : provenance.space.use_rep.empty() ? "X_pca"
                                              : provenance.space.use_rep;
}

/// The graphs, where scanpy looks for them.
[[nodiscard]] inline Slots graph_slots(SketchGraphs graphs, const std::string& use_rep, const std::string& key) {
    Slots slots;
    slots["obsp/" + key + "_graph"] = std::move(graphs.clustering);
    slots["obsp/connectivities"] = std::move(graphs.connectivities);
    slots["obsp/distances"] = std::move(graphs.distances);
    slots["uns/neighbors/connectivities_key"] = std::string("connectivities");
    slots["uns/neighbors/distances_key"] = std::string("distances");
    slots["uns/neighbors/params/n_neighbors"] = SketchGraphs::neighbours;
    slots["uns/neighbors/params/method"] = std::string("umap");
    slots["uns/neighbors/params/metric"] = std::string("euclidean");
    slots["uns/neighbors/params/use_rep"] = use_rep;
    return slots;
}

/// The slots that subsets and metacells share.
[[nodiscard]] inline Slots analysis_slots(const SketchResult& sketch, const Cells& cells, const Provenance& provenance,
                                          const std::string& coordinates, const Execution& execution) {
    const std::string& key = provenance.key;
    const Index count = std::ssize(sketch.indices);
    Slots slots = record_slots(sketch, cells.rows(), provenance);
    slots["obs/" + key + "_weight"] = sketch.weights;
    if (!sketch.members.empty()) {
        std::vector<std::int32_t> numbers(count);
        std::iota(numbers.begin(), numbers.end(), 0);
        slots["obs/" + key + "_pick"] = std::move(numbers);
        slots["uns/" + key + "/members"] = sketch.members;
        slots.merge(
            graph_slots(sketch_graphs(cells, sketch.members, count, provenance.seed, execution), coordinates, key));
    }
    return slots;
}

}  // namespace detail

SKIM_API Slots record_slots(const SketchResult& sketch, Index cells, const Provenance& provenance) {
    Slots slots;
    const auto put = [&](const std::string& name, Slot value) {
        slots["uns/" + provenance.key + "/" + name] = std::move(value);
    };
    put("format", sketch_format);
    put("version", std::string(version));
    put("cells", cells);
    put("indices", sketch.indices);
    if (!provenance.inputs.empty()) {
        put("inputs", provenance.inputs);
    }
    for (const auto& option : provenance.options) {
        std::visit([&](const auto& value) { put("params/" + option.first, value); }, option.second);
    }
    put("params/n", std::ssize(sketch.indices));
    put("params/method", provenance.method);
    const bool seed_fits = std::in_range<Index>(provenance.seed);
    put("params/seed", seed_fits ? Slot(static_cast<Index>(provenance.seed)) : Slot(std::to_string(provenance.seed)));
    const Space& space = provenance.space;
    if (!space.use_rep.empty()) {
        put("params/use_rep", space.use_rep);
    }
    if (!space.layer.empty()) {
        put("params/layer", space.layer);
    }
    if (space.n_pcs > 0) {
        put("params/n_pcs", space.n_pcs);
    }
    if (const PcaModel& model = sketch.pca.model; model.components() > 0) {
        put("pca/matrix_genes", model.matrix_genes);
        put("pca/genes", model.genes);
        put("pca/total", model.normalisation.total);
        put("pca/normalised", model.normalisation.done.value_or(false));
        put("pca/clip", model.clip);
        put("pca/means", model.means);
        put("pca/deviations", model.deviations);
        put("pca/loadings", model.loadings);
        put("pca/component_deviations", model.component_deviations);
        std::vector<std::string> names;
        for (const Index gene : std::span(model.genes).first(provenance.gene_names.empty() ? 0 : model.genes.size())) {
            names.push_back(provenance.gene_names.at(gene));
        }
        put("pca/gene_names", std::move(names));
    }
    return slots;
}

SKIM_API Slots neighbour_slots(const Cells& cells, std::span<const Index> rows, std::span<const std::int32_t> members,
                               const Provenance& provenance, const Execution& execution) {
    std::vector<Index> ascending(rows.begin(), rows.end());
    std::ranges::sort(ascending);
    detail::check_rows(ascending, cells.rows());
    std::vector<std::int32_t> nearest;
    if (members.empty()) {
        nearest = members_among(
            find_members(standardise(cells, execution), ascending, split_groups(cells.rows(), {}), {}, execution),
            rows);
        members = nearest;
    }
    const std::string& use_rep = provenance.space.use_rep;
    const std::string key = use_rep.empty() || use_rep == "X" ? "X_" + provenance.key : use_rep;
    Slots slots = detail::graph_slots(sketch_graphs(cells, members, std::ssize(rows), provenance.seed, execution), key,
                                      provenance.key);

    const RowMatrix<double> sorted = detail::copy_rows(cells, ascending, execution);
    RowMatrix<double> coordinates(sorted.rows(), sorted.cols());
    for (Index at = 0; at < sorted.rows(); ++at) {
        coordinates.row(at) = sorted.row(std::ranges::lower_bound(ascending, rows[at]) - ascending.begin());
    }
    slots["obsm/" + key] = std::move(coordinates);
    return slots;
}

SKIM_API Slots subset_slots(const SketchResult& sketch, const Cells& cells, const Provenance& provenance, bool has_pcs,
                            const Execution& execution) {
    const std::string coordinates = detail::coordinates_key(sketch, provenance, has_pcs);
    Slots slots = detail::analysis_slots(sketch, cells, provenance, coordinates, execution);
    if (sketch.pca.model.components() > 0) {
        slots["obsm/" + coordinates] = gather_rows({cells, {}}, sketch.indices, execution.silent());
    }
    return slots;
}

SKIM_API Slots pooled_slots(const PoolSources& sources, std::span<const std::int32_t> groups, Index count,
                            const Execution& execution) {
    Slots slots;
    PooledExpression expression = pool_expression(sources.counts, groups, count, sources.normalisation, execution);
    if (expression.sums.rows() > 0) {
        slots["X"] = std::move(expression.sums);
    }
    slots["layers/mean_log"] = std::move(expression.mean_log);
    slots["obs/size"] = count_members(groups, count);
    std::vector<std::pair<std::string, std::vector<double>>> purities;
    const auto free_path = [&](std::string path) {
        while (slots.contains(path)) {
            path += '_';
        }
        return path;
    };
    for (const Labels& labels : sources.labels) {
        PooledLabels pooled = pool_labels(labels, groups, count);
        const std::string path = free_path("obs/" + labels.name);
        slots[path] = std::move(pooled.commonest);
        purities.emplace_back(path + "_purity", std::move(pooled.purity));
    }
    for (auto& [path, purity] : purities) {
        slots[free_path(path)] = std::move(purity);
    }
    for (const auto& [key, cells] : sources.embeddings) {
        slots["obsm/" + key] = pool_embedding(cells, groups, count, execution);
    }
    return slots;
}

SKIM_API Slots metacell_slots(const SketchResult& sketch, const Cells& cells, const Provenance& provenance,
                              PoolSources sources, const Execution& execution) {
    std::string coordinates = detail::coordinates_key(sketch, provenance, sources.embeddings.contains("X_pca"));
    coordinates = coordinates == "X" ? "X_" + provenance.key : coordinates;
    sources.embeddings.insert_or_assign(coordinates, cells);
    Slots slots = detail::analysis_slots(sketch, cells, provenance, coordinates, execution);
    slots.merge(pooled_slots(sources, sketch.members, std::ssize(sketch.indices), execution));
    return slots;
}

}  // namespace skim
