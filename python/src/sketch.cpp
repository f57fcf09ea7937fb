#include "skim/sketch.hpp"

#include "keywords.hpp"
#include "pca_model.hpp"
#include "skim/methods/gs.hpp"
#include "skim/sketch.hpp"

namespace skim::python {
namespace {

SketchOptions options_for(const std::string& method, std::uint64_t seed, const nb::dict& keywords, bool on_counts,
                          bool members) {
    SketchOptions options = sketch_options(method_named(method), given_options(keywords), on_counts);
    options.seed = seed;
    options.find_members = members;
    return options;
}

void set_groups(SketchOptions& options, nb::handle labels, bool equal, Index cap, Index minimum, nb::handle include,
                nb::handle exclude, nb::handle dropped) {
    options.groups = {vector_of<std::int32_t>(labels),
                      equal ? Shares::equal : Shares::proportional,
                      cap,
                      minimum,
                      vector_of<Index>(include),
                      vector_of<Index>(exclude),
                      vector_of<Index>(dropped)};
}

template <typename Input>
SketchResult sketch_of(const Input& input, Index size, SketchOptions options, int threads, nb::handle listener) {
    options.threads = threads;
    options.progress = execution_for(threads, listener).progress;
    return without_gil([&] { return sketch(input, size, options); });
}

/// Moves the arrays out of a result.
nb::dict take_arrays(SketchResult& result) {
    nb::dict arrays;
    const auto add = [&](const char* name, auto& values) {
        if (values.size() > 0) {
            arrays[name] = to_numpy(std::move(values));
        }
    };
    add("indices", result.indices);
    add("weights", result.weights);
    add("filtered", result.filtered);
    add("cluster", result.cluster);
    add("decrement", result.decrement);
    add("feedback", result.feedback);
    add("leverage", result.leverage);
    add("members", result.members);
    if (result.pca.embedding.size() > 0) {
        arrays["pca"] =
            nb::make_tuple(model_fields(std::move(result.pca.model)), to_numpy(std::move(result.pca.embedding)));
    }
    return arrays;
}

nb::object gs_of(const Cells& cells, Index size, Index boxes, double tolerance, bool replace, std::uint64_t seed,
                 nb::handle listener) {
    const Execution execution = execution_for(0, listener);
    return to_numpy(without_gil([&] { return gs(cells, size, {boxes, tolerance, replace, seed}, execution); }));
}

}  // namespace

void bind_sketch(nb::module_& module) {
    nb::dict tables;
    for (SketchOptions defaults; const MethodEntry& entry : methods()) {
        tables[nb::cast(entry.name)] = describe(entry.table(defaults));
    }
    module.attr("methods") = tables;
    nb::class_<SketchOptions>(module, "SketchOptions")
        .def("set_groups", set_groups)
        .def(
            "settle_size",
            [](SketchOptions& self, std::optional<Index> size, std::optional<double> fraction, Index cells,
               bool filtered) { return settle_size(size, fraction, cells, filtered, self.groups); },
            nb::arg().none(), nb::arg().none(), nb::arg(), nb::arg());
    nb::class_<SketchResult>(module, "SketchResult").def("take_arrays", take_arrays);
    module.def("default_method", [](const nb::dict& given, bool on_one_machine) {
        return method_entry(default_method(given_options(given), on_one_machine)).name;
    });
    module.def("sketch_options", options_for);
    module.def("sketch", sketch_of<Cells>);
    module.def("sketch", sketch_of<Counts>);
    module.def("gs", gs_of);
}

}  // namespace skim::python
