#include "skim/project.hpp"

#include <span>
#include <utility>

#include "skim/preprocess/value_kind.hpp"

namespace skim {

SKIM_API Projection project(const Cells& cells, std::span<const Index> rows, SketchAnalysis analysis,
                            const ProjectOptions& options, const Execution& execution) {
    return fit_projector(cells, rows, std::move(analysis), options, execution)(cells, 0, execution);
}

SKIM_API Projection project(const Counts& counts, std::span<const Index> rows, SketchAnalysis analysis,
                            const ProjectOptions& options, PcaOptions pca_options, const Execution& execution) {
    options.check();
    analysis.check(std::ssize(rows));
    const Counts judged = detail::judge_values(counts, pca_options.normalisation);
    const PcaModel model = fit_sketch_pca(judged, rows, pca_options, execution);
    return project(project_pca(model, judged, execution), rows, std::move(analysis), options, execution);
}

}  // namespace skim
