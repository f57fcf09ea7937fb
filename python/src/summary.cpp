// Members, graphs and pooled expression, as slots of an AnnData.

#include "skim/summary.hpp"

#include <variant>

#include "keywords.hpp"
#include "pca_model.hpp"
#include "skim/summary/slots.hpp"

namespace skim::python {
namespace {

/// Labels become (codes, levels), and a sparse matrix (values, columns, offsets, width).
struct SlotConverter {
    nb::object operator()(Labels& labels) const {
        return nb::make_tuple(to_numpy(std::move(labels.codes)), labels.levels);
    }
    nb::object operator()(std::string& text) const { return nb::cast(text); }
    nb::object operator()(std::vector<std::string>& texts) const { return nb::cast(texts); }

    template <typename Value>
    nb::object operator()(SparseMatrix<Value>& matrix) const {
        return nb::make_tuple(to_numpy(std::move(matrix.values)), to_numpy(std::move(matrix.columns)),
                              to_numpy(std::move(matrix.offsets)), matrix.cols);
    }

    template <typename Value>
    nb::object operator()(Value& value) const {
        if constexpr (std::is_arithmetic_v<Value>) {
            return nb::cast(value);
        } else {
            return to_numpy(std::move(value));
        }
    }
};

template <typename Make>
nb::dict slots_from(const Make& make) {
    nb::dict converted;
    for (auto& [path, slot] : without_gil(make)) {
        converted[path.c_str()] = std::visit(SlotConverter{}, slot);
    }
    return converted;
}

/// @param columns For each, its name, its codes and its levels.
std::vector<Labels> labels_of(nb::handle columns) {
    std::vector<Labels> labels;
    for (const nb::handle column : columns) {
        labels.push_back({nb::cast<std::string>(column[0]), vector_of<std::int32_t>(column[1]),
                          nb::cast<std::vector<std::string>>(column[2])});
    }
    return labels;
}

/// Python's `Sources`, which must outlive this.
struct Sources {
    std::vector<Labels> labels;
    PoolSources pool;

    explicit Sources(nb::handle given)
        : labels(labels_of(given.attr("labels"))), pool{nb::cast<Counts>(given.attr("counts")), {}, labels} {
        set_options(pool.normalisation.table(), given_options(nb::cast<nb::dict>(given.attr("options"))), "pooling");
        for (const auto& [key, cells] : nb::cast<nb::dict>(given.attr("embeddings"))) {
            pool.embeddings.emplace(nb::cast<std::string>(key), nb::cast<Cells>(cells));
        }
    }
};

Provenance make_provenance(std::string key, std::vector<std::string> inputs, std::string use_rep, std::string layer,
                           Index n_pcs, std::string method, std::uint64_t seed, std::vector<std::string> genes) {
    return {
        std::move(key),  std::move(inputs), {std::move(use_rep), std::move(layer), n_pcs}, std::move(method), seed, {},
        std::move(genes)};
}

/// The library's form of Python's `Sketch`.
SketchResult result_of(nb::handle sketch) {
    SketchResult result;
    result.indices = vector_of<Index>(sketch.attr("indices"));
    result.weights = vector_of<double>(sketch.attr("weights"));
    if (!sketch.attr("members").is_none()) {
        result.members = vector_of<std::int32_t>(sketch.attr("members"));
    }
    if (const nb::object pca = sketch.attr("pca"); !pca.is_none()) {
        result.pca.model = model_of(pca.attr("model"));
    }
    return result;
}

nb::dict record_of(nb::handle sketch, Index cells, const Provenance& provenance) {
    return slots_from([&, result = result_of(sketch)] { return record_slots(result, cells, provenance); });
}

nb::dict subset_of(nb::handle sketch, const Cells& cells, const Provenance& provenance, bool has_pcs, int threads,
                   nb::handle listener) {
    return slots_from([&, result = result_of(sketch)] {
        return subset_slots(result, cells, provenance, has_pcs, execution_for(threads, listener));
    });
}

nb::dict metacells_of(nb::handle sketch, const Cells& cells, const Provenance& provenance, nb::handle given,
                      int threads, nb::handle listener) {
    const Sources sources(given);
    const SketchResult result = result_of(sketch);
    return slots_from(
        [&] { return metacell_slots(result, cells, provenance, sources.pool, execution_for(threads, listener)); });
}

nb::tuple aggregate_of(nb::handle by, const Vector<Index>& dropped, nb::handle given, int threads,
                       nb::handle listener) {
    const Sources sources(given);
    const Labels groups = combine_labels(labels_of(by), span_of(dropped));
    return nb::make_tuple(groups.levels, slots_from([&] {
                              return pooled_slots(sources.pool, groups.codes, std::ssize(groups.levels),
                                                  execution_for(threads, listener));
                          }));
}

nb::dict graphs_of(const Cells& cells, const Vector<Index>& rows, const Vector<std::int32_t>& members,
                   const std::string& use_rep, const std::string& key, std::uint64_t seed, int threads,
                   nb::handle listener) {
    return slots_from([&] {
        return neighbour_slots(cells, span_of(rows), span_of(members), {.key = key, .space = {use_rep}, .seed = seed},
                               execution_for(threads, listener));
    });
}

}  // namespace

void bind_summary(nb::module_& module) {
    module.attr("sketch_format") = sketch_format;
    nb::class_<Provenance>(module, "Provenance").def(nb::new_(&make_provenance));
    module.def("members_among", [](const Vector<std::int32_t>& members, const Vector<Index>& rows) {
        return to_numpy(members_among(span_of(members), span_of(rows)));
    });
    module.def("record_slots", record_of);
    module.def("subset_slots", subset_of);
    module.def("metacell_slots", metacells_of);
    module.def("aggregate", aggregate_of);
    module.def("neighbour_slots", graphs_of);
}

}  // namespace skim::python
