#include "skim/evaluate.hpp"

#include "keywords.hpp"
#include "skim/report.hpp"

namespace skim::python {
namespace {

Evaluation evaluation_of(const Cells& cells, nb::handle indices, nb::handle weights, nb::handle dropped,
                         std::uint64_t seed, const nb::dict& given, int threads, nb::handle listener) {
    const Selection picks{vector_of<Index>(indices), vector_of<double>(weights)};
    EvaluateOptions options{.seed = seed, .threads = threads, .progress = execution_for(threads, listener).progress};
    options.dropped = vector_of<Index>(dropped);
    set_options(options.table(), given_options(given), "an evaluation");
    return without_gil([&] { return evaluate(cells, picks, options); });
}

nb::tuple distance_fields(const Distances& distances) {
    return nb::make_tuple(distances.hausdorff, distances.robust_hausdorff, distances.mean,
                          distances.wasserstein_weighted, distances.wasserstein_unweighted);
}

nb::list composition_rows(const Evaluation& evaluation, const Vector<std::int32_t>& labels) {
    nb::list rows;
    for (const auto& [label, cells, sketch, uniform] :
         without_gil([&] { return evaluation.count_types(span_of(labels)); })) {
        rows.append(nb::make_tuple(label, cells, sketch.picks, sketch.enrichment, sketch.weight, uniform.picks,
                                   uniform.enrichment, uniform.weight));
    }
    return rows;
}

/// @param labels A code for each cell, or none.
nb::tuple verdict_fields(const Evaluation& evaluation, const Vector<std::int32_t>& labels) {
    const Verdict& verdict = evaluation.verdict;
    nb::list groups;
    for (const MissedGroup& group : verdict.poorly_covered) {
        groups.append(nb::make_tuple(group.rows.size(), group.typical, group.distance, group.spread,
                                     labels.size() == 0 ? -1 : commonest_label(group.rows, span_of(labels))));
    }
    return nb::make_tuple(verdict.enough, groups, verdict.suggested_size, verdict.missed_groups, verdict.missed_cells);
}

/// @param labels For each set, its name, its codes and its levels.
std::string report_of(const Evaluation& evaluation, const Cells& cells, const nb::list& labels, const nb::dict& parts) {
    ReportOptions options{nb::cast<std::string>(parts["title"]), nb::cast<std::string>(parts["method"])};
    std::vector<std::vector<std::int32_t>> codes(labels.size());
    std::vector<std::vector<std::string>> levels(labels.size());
    for (std::size_t at = 0; at < labels.size(); ++at) {
        codes[at] = vector_of<std::int32_t>(labels[at][1]);
        levels[at] = nb::cast<std::vector<std::string>>(labels[at][2]);
        options.labels.push_back({nb::cast<std::string>(labels[at][0]), codes[at], levels[at]});
    }
    const std::vector<std::uint8_t> filtered = vector_of<std::uint8_t>(parts["filtered"]);
    options.filtered = filtered;
    options.typical_names = nb::cast<std::vector<std::string>>(parts["names"]);
    if (parts.contains("umap")) {
        options.map = nb::cast<Cells>(parts["umap"]);
        options.x_name = "UMAP 1";
        options.y_name = "UMAP 2";
    }
    if (parts.contains("feedback")) {
        options.feedback = nb::cast<Cells>(parts["feedback"]);
        options.stride = nb::cast<int>(parts["stride"]);
    }
    return without_gil([&] { return report(cells, evaluation, options); });
}

}  // namespace

void bind_evaluate(nb::module_& module) {
    nb::class_<Evaluation>(module, "Evaluation")
        .def_prop_ro("sketch", [](const Evaluation& self) { return distance_fields(self.sketch); })
        .def_prop_ro("uniform", [](const Evaluation& self) { return distance_fields(self.uniform); })
        .def_ro("robust_q", &Evaluation::q)
        .def_prop_ro("estimator", &Evaluation::estimator)
        .def("verdict", verdict_fields)
        .def("composition", composition_rows)
        .def("report", report_of);
    module.attr("evaluate_table") = describe(EvaluateOptions{}.table());
    module.def("evaluate", evaluation_of);
}

}  // namespace skim::python
