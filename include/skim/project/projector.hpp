#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "skim/project/projection.hpp"
#include "skim/project/umap_placer.hpp"

namespace skim {

namespace detail {

/// Copies the ascending `rows` of some cells as they are.
[[nodiscard]] inline RowMatrix<double> copy_rows(const Cells& cells, std::span<const Index> rows,
                                                 const Execution& execution) {
    const ScaledCells source{cells, {}};
    RowMatrix<double> result(std::ssize(rows), cells.cols());
    PerThread<ScaledReader> readers(execution);
    parallel_for(result.rows(), 256, execution, "gathering the sketch", [&](const Chunk& chunk) {
        readers.of(chunk, source).each_run(rows.subspan(chunk.first, chunk.count), [&](Index at, const Block& run) {
            check_finite(run, rows[chunk.first + at]);
            for (Index row = 0; row < run.rows; ++row) {
                for (Index col = 0; col < run.cols; ++col) {
                    result(chunk.first + at + row, col) = run(row, col);
                }
            }
        });
    });
    return result;
}

}  // namespace detail

/// Carries the analysis of a sketch to other cells of the same embedding, through their exact nearest sketch cells.
///
/// It holds the sketch alone. A cell's result depends on nothing but the cell, so blocks of any size can be projected
/// apart, on any thread or machine.
class Projector {
public:
    /// @param sketch The sketch cells' coordinates.
    /// @param rows Their ascending row numbers among all cells.
    /// @throws std::invalid_argument if sizes disagree, a value is not finite or an option is out of range.
    Projector(const Cells& sketch, std::vector<Index> rows, SketchAnalysis analysis, const ProjectOptions& options = {},
              const Execution& execution = {})
        : rows_(std::move(rows)),
          cols_(sketch.cols()),
          neighbours_(options.neighbours),
          space_(sketch, options.metric),
          analysis_(std::move(analysis)) {
        options.check();
        detail::check_range("the number of sketch cells", sketch.rows(), 1, simd::max_centres);
        detail::check_range("the number of the sketch's row numbers", std::ssize(rows_), sketch.rows(), sketch.rows());
        detail::check_rows(rows_, std::numeric_limits<Index>::max());
        analysis_.check(sketch.rows());

        const std::vector<Index> everyone = all_rows(sketch.rows());
        const RowMatrix<double> coordinates = detail::copy_rows(sketch, everyone, execution.silent());
        simd::Matrix<> points(sketch.rows(), cols_);
        space_.convert({coordinates.data(), sketch.rows(), cols_, cols_}, 0, points);
        if (has_values() || has_umap()) {
            (void)search_among(everyone, points, execution);  // The first search.
        }
        for (const std::vector<std::string>& labels : analysis_.labels) {
            search_among(columns_.emplace_back(labels).voters, points, execution)
                .columns.push_back(columns_.size() - 1);
        }
        if (has_values()) {
            carrier_ = {coordinates, analysis_.values, choose_corrections(coordinates, points, options.carry)};
        }
        if (has_umap()) {
            placer_ = {analysis_.umap, options.metric, execution};
            searches_.front().k = std::max(searches_.front().k, umap_neighbours());
        }
    }

    /// For each column of values, what it is taken to correct.
    [[nodiscard]] const std::vector<CorrectedColumn>& corrections() const { return carrier_.sources(); }

    /// Projects a block of cells that starts at row `first_row` of all cells, in one pass.
    /// @throws std::invalid_argument if its columns are not the sketch's, or a value is not finite.
    [[nodiscard]] Projection operator()(const Cells& block, Index first_row = 0,
                                        const Execution& execution = {}) const {
        constexpr Index chunk_rows = detail::NeighbourSearch::batch;
        detail::check_range("the cells' number of columns", block.cols(), cols_, cols_);
        detail::check_range("the first row", first_row, 0, std::numeric_limits<Index>::max() - block.rows());
        Projection result{{}, {block.rows(), analysis_.values.cols()}, {block.rows(), analysis_.umap.cols()}};
        for (const detail::LabelColumn& column : columns_) {
            result.labels.push_back({column.names, std::vector<std::int32_t>(block.rows()),
                                     std::vector<double>(block.rows()), std::vector<Index>(column.names.size())});
        }
        detail::PerThread<Workspace> workspaces(execution);
        detail::parallel_for(block.rows(), chunk_rows, execution, "projecting", [&](const detail::Chunk& chunk) {
            Workspace& work = workspaces.of(chunk, *this);
            const Block cells = block.read(chunk.first, chunk.count, work.buffer);
            space_.convert(cells, first_row + chunk.first, work.points);
            for (std::size_t search = 0; search < searches_.size(); ++search) {
                work.searches[search].find(work.points, chunk.count);
                for (Index start = 0; start < chunk.count; start += simd::panel_cells) {
                    project_panel(search, cells, start, work, result, chunk.first);
                }
            }
        });
        restore_sketch(result, first_row, block.rows());
        return result;
    }

private:
    /// A search serves all outputs that the same sketch cells vote on. Only missing labels call for a second.
    struct Search {
        std::vector<Index> voters;
        simd::Matrix<> points;
        detail::NeighbourIndex index;
        Index k;
        std::vector<std::size_t> columns;  ///< Of labels.
    };

    struct Workspace {
        BlockBuffer buffer;
        simd::Matrix<> points;
        std::vector<detail::NeighbourSearch> searches;
        std::vector<detail::Neighbour> neighbours;
        std::vector<double> weights;
        std::vector<double> tally;
        simd::MapPanel map;

        explicit Workspace(const Projector& owner)
            : points(detail::NeighbourSearch::batch, owner.cols_),
              neighbours(simd::panel_cells * std::max(owner.voting_neighbours(), owner.umap_neighbours())),
              weights(owner.voting_neighbours()),
              tally(owner.rows_.size()),
              map(owner.umap_neighbours()) {
            for (const Search& search : owner.searches_) {
                searches.emplace_back(search.index, search.k);
            }
        }
    };

    [[nodiscard]] bool has_values() const { return analysis_.values.cols() > 0; }
    [[nodiscard]] bool has_umap() const { return analysis_.umap.cols() > 0; }
    [[nodiscard]] Index voting_neighbours() const { return std::min<Index>(neighbours_, std::ssize(rows_)); }
    [[nodiscard]] Index umap_neighbours() const {
        return std::min<Index>(detail::UmapPlacer::max_neighbours, std::ssize(rows_));
    }

    Search& search_among(const std::vector<Index>& voters, const simd::Matrix<>& points, const Execution& execution) {
        if (const auto known = std::ranges::find(searches_, voters, &Search::voters); known != searches_.end()) {
            return *known;
        }
        const Index count = std::ssize(voters);
        simd::Matrix<> chosen(count, cols_);
        RowMatrix<float> unpadded(count, cols_);
        for (Index at = 0; at < count; ++at) {
            std::copy_n(points[voters[at]], cols_, chosen[at]);
            std::copy_n(points[voters[at]], cols_, &unpadded(at, 0));
        }
        searches_.push_back({voters, std::move(chosen), {unpadded, execution}, std::min(neighbours_, count), {}});
        return searches_.back();
    }

    [[nodiscard]] std::vector<CorrectedColumn> choose_corrections(const RowMatrix<double>& sketch,
                                                                  const simd::Matrix<>& points, Carry carry) const {
        if (carry == Carry::automatic) {
            // Judged with the default vote, so that the meaning of a column does not turn on the user's number.
            return detail::find_corrections(sketch, analysis_.values, points, searches_.front().index,
                                            ProjectOptions{}.neighbours);
        }
        std::vector<CorrectedColumn> sources(analysis_.values.cols());
        if (carry == Carry::correction) {
            detail::check_range("the number of corrected columns", std::ssize(sources), 1, cols_);
            for (Index col = 0; col < std::ssize(sources); ++col) {
                sources[col] = {col, 1};
            }
        }
        return sources;
    }

    /// Fills in what one search serves, for the panel from row `start` of a chunk that starts at `first` of the result.
    void project_panel(std::size_t number, const Block& chunk, Index start, Workspace& work, Projection& result,
                       Index first) const {
        const Block cells = chunk.slice(start, std::min(simd::panel_cells, chunk.rows - start));
        first += start;
        const Search& search = searches_[number];
        const simd::Rows<detail::Neighbour> found{work.neighbours.data(), search.k};
        for (Index cell = 0; cell < cells.rows; ++cell) {
            for (Index rank = 0; rank < search.k; ++rank) {
                found[cell][rank] = work.searches[number].neighbour(start + cell, rank);
            }
            const std::span<const detail::Neighbour> voters(found[cell], std::min(neighbours_, search.k));
            detail::vote_weights(work.points[start + cell], search.points, cols_, voters, work.weights);
            for (const std::size_t column : search.columns) {
                columns_[column].vote(voters, work.weights, work.tally, result.labels[column], first + cell);
            }
            if (number == 0 && has_values()) {
                carrier_.carry(cells, cell, voters, work.weights, &result.values(first + cell, 0));
            }
        }
        if (number == 0 && has_umap()) {
            placer_.place(found, cells.rows, work.map, {&result.umap(first, 0), result.umap.cols()});
        }
    }

    /// Gives the sketch cells of a block their own analysis back, and counts the other cells' labels.
    void restore_sketch(Projection& result, Index first_row, Index count) const {
        for (ProjectedLabels& labels : result.labels) {
            for (const std::int32_t code : labels.codes) {
                ++labels.wins[code];
            }
        }
        const Index end = std::ranges::lower_bound(rows_, first_row + count) - rows_.begin();
        for (Index at = std::ranges::lower_bound(rows_, first_row) - rows_.begin(); at < end; ++at) {
            const Index cell = rows_[at] - first_row;
            for (std::size_t column = 0; column < columns_.size(); ++column) {
                if (const std::int32_t own = columns_[column].codes[at]; own != detail::LabelColumn::missing) {
                    ProjectedLabels& labels = result.labels[column];
                    --labels.wins[std::exchange(labels.codes[cell], own)];
                    labels.scores[cell] = 1;
                }
            }
            if (has_values()) {
                result.values.row(cell) = analysis_.values.row(at);
            }
            if (has_umap()) {
                result.umap.row(cell) = analysis_.umap.row(at);
            }
        }
    }

    std::vector<Index> rows_;
    Index cols_;
    Index neighbours_;
    detail::MetricSpace space_;
    SketchAnalysis analysis_;
    std::vector<detail::LabelColumn> columns_;
    std::vector<Search> searches_;
    detail::ValueCarrier carrier_;
    detail::UmapPlacer placer_;
};

/// The projector of a sketch that consists of the ascending `rows` of `cells`.
[[nodiscard]] inline Projector fit_projector(const Cells& cells, std::span<const Index> rows, SketchAnalysis analysis,
                                             const ProjectOptions& options = {}, const Execution& execution = {}) {
    detail::check_shape(cells);
    detail::check_range("the number of sketch cells", std::ssize(rows), 1, simd::max_centres);
    detail::check_rows(rows, cells.rows());
    return {
        detail::copy_rows(cells, rows, execution), {rows.begin(), rows.end()}, std::move(analysis), options, execution};
}

}  // namespace skim
