#pragma once

#include <memory>
#include <span>
#include <vector>

#include "skim/core/api.hpp"
#include "skim/core/cells.hpp"
#include "skim/core/execution.hpp"
#include "skim/project/projection.hpp"

namespace skim {

namespace detail {
class Voting;
}

/// Carries the analysis of a sketch to other cells of the same embedding, through their exact nearest sketch cells.
///
/// It holds the sketch alone. A cell's result depends on nothing but the cell, so blocks of any size can be projected
/// apart, on any thread or machine.
class Projector {
public:
    /// @param sketch The sketch cells' coordinates.
    /// @param rows Their ascending row numbers among all cells.
    /// @throws std::invalid_argument if sizes disagree, a value is not finite or an option is out of range.
    SKIM_API Projector(const Cells& sketch, std::vector<Index> rows, SketchAnalysis analysis,
                       const ProjectOptions& options = {}, const Execution& execution = {});

    /// For each column of values, what it is taken to correct.
    [[nodiscard]] SKIM_API const std::vector<CorrectedColumn>& corrections() const;

    /// Projects a block of cells that starts at row `first_row` of all cells, in one pass.
    /// @throws std::invalid_argument if its columns are not the sketch's, or a value is not finite.
    [[nodiscard]] SKIM_API Projection operator()(const Cells& block, Index first_row = 0,
                                                 const Execution& execution = {}) const;

private:
    std::shared_ptr<const detail::Voting> voting_;
};

/// The projector of a sketch that consists of the ascending `rows` of `cells`.
[[nodiscard]] SKIM_API Projector fit_projector(const Cells& cells, std::span<const Index> rows, SketchAnalysis analysis,
                                               const ProjectOptions& options = {}, const Execution& execution = {});

}  // namespace skim

#if !defined(SKIM_COMPILED)
#include "skim/project/projector.ipp"
#endif
