// Principal components, variable genes and leverage.

#include "keywords.hpp"
#include "pca_model.hpp"
#include "skim/leverage.hpp"
#include "skim/preprocess/cell_filter.hpp"
#include "skim/preprocess/pca.hpp"
#include "skim/preprocess/sketch_pca.hpp"

namespace skim::python {
namespace {

nb::object failing_of(const Counts& counts, const nb::dict& given, bool normalised,
                      const std::vector<std::string>& symbols, int threads, nb::handle listener) {
    CellFilter filter;
    set_options(filter.table(), given_options(given), "the cell filters");
    return to_numpy(without_gil(
        [&] { return failing_cells(counts, filter, normalised, symbols, execution_for(threads, listener)); }));
}

nb::tuple pca_of(const Counts& counts, const Vector<Index>& dropped, const nb::dict& given, int threads,
                 nb::handle listener) {
    const PcaOptions options = pca_options(given_options(given));
    PcaResult result =
        without_gil([&] { return pca_without(counts, span_of(dropped), options, execution_for(threads, listener)); });
    return nb::make_tuple(model_fields(std::move(result.model)), to_numpy(std::move(result.embedding)));
}

nb::dict sketch_pca_of(const Counts& counts, const Vector<Index>& rows, const nb::dict& given, int threads,
                       nb::handle listener) {
    const PcaOptions options = pca_options(given_options(given), sketch_pca_options());
    return model_fields(
        without_gil([&] { return fit_sketch_pca(counts, span_of(rows), options, execution_for(threads, listener)); }));
}

nb::object transform(nb::handle fields, const Counts& counts, int threads, nb::handle listener) {
    const PcaModel model = model_of(fields);
    return to_numpy(without_gil([&] { return project_pca(model, counts, execution_for(threads, listener)); }));
}

double variance_in_all(nb::handle fields, const Counts& counts, const Vector<Index>& dropped, int threads,
                       nb::handle listener) {
    const PcaModel model = model_of(fields);
    const Counts kept = subset_cells(counts, KeptRows(counts.rows(), span_of(dropped)).rows());
    return without_gil([&] { return total_variance(model, kept, execution_for(threads, listener)); });
}

LeverageOptions leverage_options_for(const nb::dict& given, bool on_counts) {
    return leverage_options(given_options(given), on_counts);
}

nb::object leverage_of_cells(const Cells& cells, const LeverageOptions& options, std::uint64_t seed, int threads,
                             nb::handle listener) {
    return to_numpy(without_gil([&] { return leverage(cells, options, execution_for(threads, listener), seed); }));
}

nb::object leverage_of_counts(const Counts& counts, const LeverageOptions& options, const Vector<std::int32_t>& groups,
                              std::uint64_t seed, int threads, nb::handle listener) {
    const Execution execution = execution_for(threads, listener);
    return to_numpy(without_gil([&] { return leverage(counts, options, execution, span_of(groups), seed); }));
}

}  // namespace

void bind_preprocess(nb::module_& module) {
    module.attr("pca_table") = describe(PcaOptions{}.table());
    module.attr("leverage_table") = describe(LeverageOptions{}.table());
    module.attr("filter_table") = describe(CellFilter{}.table());
    module.def("failing_cells", failing_of);
    module.def("pca", pca_of);
    module.def("fit_sketch_pca", sketch_pca_of);
    module.def("project_pca", transform);
    module.def("total_variance", variance_in_all);
    nb::class_<LeverageOptions>(module, "LeverageOptions").def(nb::new_(&leverage_options_for));
    module.def("leverage_of_cells", leverage_of_cells);
    module.def("leverage_of_counts", leverage_of_counts);
}

}  // namespace skim::python
