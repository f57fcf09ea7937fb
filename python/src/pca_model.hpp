#pragma once

#include <utility>

#include "binding.hpp"
#include "skim/preprocess/pca_model.hpp"

namespace skim::python {

/// The fields of Python's `PcaModel`.
inline nb::dict model_fields(PcaModel model) {
    nb::dict fields;
    fields["matrix_genes"] = model.matrix_genes;
    fields["genes"] = to_numpy(std::move(model.genes));
    fields["total"] = model.normalisation.total;
    fields["normalised"] = model.normalisation.done.value_or(false);
    fields["clip"] = model.clip;
    fields["means"] = to_numpy(std::move(model.means));
    fields["deviations"] = to_numpy(std::move(model.deviations));
    fields["loadings"] = to_numpy(std::move(model.loadings));
    fields["component_deviations"] = to_numpy(std::move(model.component_deviations));
    return fields;
}

inline PcaModel model_of(nb::handle model) {
    return {nb::cast<Index>(model.attr("matrix_genes")),
            vector_of<Index>(model.attr("genes")),
            {nb::cast<double>(model.attr("total")), nb::cast<bool>(model.attr("normalised"))},
            nb::cast<double>(model.attr("clip")),
            vector_of<double>(model.attr("means")),
            vector_of<double>(model.attr("deviations")),
            matrix_of<double>(model.attr("loadings")),
            vector_of<double>(model.attr("component_deviations"))};
}

}  // namespace skim::python
