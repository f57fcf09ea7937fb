// The library's rules about data: which matrix, which features, what its values are and which way round it lies.

#include <nanobind/stl/function.h>
#include <nanobind/stl/tuple.h>

#include <tuple>

#include "binding.hpp"
#include "skim/preprocess/column_view.hpp"
#include "skim/preprocess/feature_choice.hpp"
#include "skim/preprocess/matrix_choice.hpp"
#include "skim/preprocess/row_checks.hpp"

namespace skim::python {
namespace {

using Texts = std::vector<std::string>;

/// A message of the library, with its options as Python spells them.
std::string with_keywords(std::string text) {
    constexpr std::pair<std::string_view, std::string_view> spellings[] = {
        {"`embedding=X`", "counts=False (for AnnData, use_rep='X')"},
        {"`embedding`", "use_rep"},
        {"`counts`", "counts=True"},
        {"`feature_type=all`", "feature_type='all'"},
        {"`genes_in_rows`", "its transpose"},
        {"`all_columns`", "an AnnData of it"},
        {"=true`", "=True"},
        {"=false`", "=False"},
        {"`", ""}};
    for (const auto& [option, keyword] : spellings) {
        for (std::size_t at = 0; (at = text.find(option, at)) != std::string::npos;) {
            text.replace(at, option.size(), keyword);
        }
    }
    return text;
}

nb::tuple matrix_chosen(Texts paths, decltype(detail::Holdings::kind) kind, std::function<bool()> only_peaks,
                        std::string embedding, bool counts, std::string layer, std::optional<bool> normalised) {
    const detail::ChosenMatrix chosen =
        detail::choose_matrix({std::move(paths), std::move(kind), std::move(only_peaks)},
                              {std::move(embedding), counts, std::move(layer), normalised});
    return nb::make_tuple(chosen.path, chosen.is_embedding, with_keywords(chosen.note));
}

Texts types_of(const Texts& names, const std::vector<std::tuple<nb::handle, Texts>>& columns,
               const std::string& wanted) {
    std::vector<Labels> labels;
    labels.reserve(columns.size());
    for (const auto& [codes, levels] : columns) {
        labels.push_back({"", vector_of<std::int32_t>(codes), levels});
    }
    return detail::types_of_features(names, labels, wanted);
}

nb::tuple features_chosen(Index count, const Texts& types, const std::string& wanted) {
    detail::ChosenFeatures chosen = detail::choose_features(count, types, wanted);
    return nb::make_tuple(to_numpy(std::move(chosen.kept)), with_keywords(chosen.note));
}

}  // namespace

void bind_rules(nb::module_& module) {
    nb::register_exception_translator([](const std::exception_ptr& error, void* /*payload*/) {
        try {
            std::rethrow_exception(error);
        } catch (const Refusal& refusal) {
            PyErr_SetString(PyExc_ValueError, with_keywords(refusal.what()).c_str());
        }
    });
    const auto released = nb::call_guard<nb::gil_scoped_release>();
    nb::enum_<detail::ValueKind>(module, "ValueKind")
        .value("counts", detail::ValueKind::counts)
        .value("logs", detail::ValueKind::logs)
        .value("linear", detail::ValueKind::linear)
        .value("mixed", detail::ValueKind::mixed)
        .value("negative", detail::ValueKind::negative);
    module.attr("widest_embedding") = detail::widest_embedding;
    module.def("kind_of", detail::kind_of, released);
    // `decided(normalised)` hears what the values are.
    module.def(
        "settle_values",
        [](const Counts& counts, std::optional<bool> normalised, const nb::callable& decided) {
            Counts held = without_gil([&] { return detail::settle_values(counts, normalised); });
            decided(normalised);
            return held;
        },
        nb::arg(), nb::arg().none(), nb::arg(), nb::keep_alive<0, 1>());
    module.def("find_matrix",
               [](const std::string& key, const Texts& paths) { return detail::find_matrix(key, paths); });
    module.def("find_pcs", [](const Texts& paths) { return detail::find_pcs(paths); });
    module.def("choose_matrix", matrix_chosen, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
               nb::arg().none());
    module.def("heads_symbols", [](const std::string& heading) { return detail::heads_symbols(heading); });
    module.def("types_of_features", types_of);
    module.def("only_peaks", [](const Texts& types) { return detail::only_peaks(types); });
    module.def("choose_features", features_chosen);
    module.def(
        "column_view",
        [](const Counts& counts, const Vector<Index>& kept) { return detail::column_view(counts, span_of(kept)); },
        nb::keep_alive<0, 1>());
    module.def("check_cells_in_rows", detail::check_cells_in_rows, released);
    module.def(
        "check_embedding",
        [](const Cells& cells, bool embedding, bool cells_in_rows) {
            detail::check_embedding(cells, {embedding, cells_in_rows});
        },
        released);
}

}  // namespace skim::python
