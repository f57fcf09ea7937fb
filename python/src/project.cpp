#include "skim/project.hpp"

#include "keywords.hpp"
#include "skim/scaling/gather.hpp"

namespace skim::python {
namespace {

ProjectOptions project_options(const nb::dict& given) {
    ProjectOptions options;
    set_options(options.table(), given_options(given), "a projection");
    return options;
}

Projector make_projector(const Cells& sketch, nb::handle rows, std::vector<std::vector<std::string>> labels,
                         nb::handle values, nb::handle umap, nb::handle members, nb::handle dropped,
                         const ProjectOptions& options, int threads, nb::handle listener) {
    std::vector<Index> sketch_rows = vector_of<Index>(rows);
    SketchAnalysis analysis{std::move(labels), matrix_of<double>(values), matrix_of<double>(umap),
                            vector_of<std::int32_t>(members), vector_of<Index>(dropped)};
    return without_gil([&] {
        return Projector(sketch, std::move(sketch_rows), std::move(analysis), options,
                         execution_for(threads, listener));
    });
}

nb::object copy_rows_of(const Cells& cells, const Vector<Index>& rows, int threads, nb::handle listener) {
    detail::check_shape(cells);
    detail::check_rows(span_of(rows), cells.rows());
    return to_numpy(
        without_gil([&] { return detail::copy_rows(cells, span_of(rows), execution_for(threads, listener)); }));
}

/// For each column of labels its names, codes and scores; then the values, the UMAP and the distances.
nb::tuple project_block(const Projector& projector, const Cells& block, Index first_row, int threads,
                        nb::handle listener) {
    Projection result = without_gil([&] { return projector(block, first_row, execution_for(threads, listener)); });
    nb::list labels;
    for (ProjectedLabels& column : result.labels) {
        labels.append(
            nb::make_tuple(column.names, to_numpy(std::move(column.codes)), to_numpy(std::move(column.scores))));
    }
    return nb::make_tuple(labels, to_numpy(std::move(result.values)), to_numpy(std::move(result.umap)),
                          to_numpy(std::move(result.distances)));
}

}  // namespace

void bind_project(nb::module_& module) {
    module.attr("project_table") = describe(ProjectOptions{}.table());
    nb::class_<ProjectOptions>(module, "ProjectOptions").def(nb::new_(&project_options));
    nb::class_<Projector>(module, "Projector").def("project", project_block);
    module.def("make_projector", make_projector);
    module.def("copy_rows", copy_rows_of);
}

}  // namespace skim::python
