#include "skim/project/projector.hpp"

#include <span>
#include <utility>

#include "skim/core/api.hpp"
#include "skim/project/voting.hpp"

namespace skim {

SKIM_API Projector::Projector(const Cells& sketch, std::vector<Index> rows, SketchAnalysis analysis,
                              const ProjectOptions& options, const Execution& execution)
    : voting_(
          std::make_shared<const detail::Voting>(sketch, std::move(rows), std::move(analysis), options, execution)) {}

SKIM_API const std::vector<CorrectedColumn>& Projector::corrections() const {
    return voting_->corrections();
}

SKIM_API Projection Projector::operator()(const Cells& block, Index first_row, const Execution& execution) const {
    return (*voting_)(block, first_row, execution);
}

SKIM_API Projector fit_projector(const Cells& cells, std::span<const Index> rows, SketchAnalysis analysis,
                                 const ProjectOptions& options, const Execution& execution) {
    detail::check_shape(cells);
    detail::check_range("the number of sketch cells", std::ssize(rows), 1, simd::max_centres);
    detail::check_rows(rows, cells.rows());
    if (!analysis.members.empty()) {
        detail::check_range("the number of members", std::ssize(analysis.members), cells.rows(), cells.rows());
    }
    return {
        detail::copy_rows(cells, rows, execution), {rows.begin(), rows.end()}, std::move(analysis), options, execution};
}

}  // namespace skim
