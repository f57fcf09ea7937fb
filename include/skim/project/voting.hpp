#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "skim/project/label_vote.hpp"
#include "skim/project/umap_placer.hpp"
#include "skim/project/value_carrier.hpp"
#include "skim/scaling/gather.hpp"

namespace skim::detail {

/// What a `Projector` holds and does.
class Voting {
public:
    Voting(const Cells& sketch, std::vector<Index> rows, SketchAnalysis analysis, const ProjectOptions& options,
           const Execution& execution)
        : rows_(std::move(rows)),
          cols_(sketch.cols()),
          neighbours_(options.neighbours),
          space_(sketch, options.metric),
          analysis_(std::move(analysis)) {
        options.check();
        check_range("the number of sketch cells", sketch.rows(), 1, simd::max_centres);
        check_range("the number of the sketch's row numbers", std::ssize(rows_), sketch.rows(), sketch.rows());
        check_rows(rows_, std::numeric_limits<Index>::max());
        analysis_.check(sketch.rows());
        check_rows(analysis_.dropped, std::numeric_limits<Index>::max());
        std::erase_if(analysis_.dropped,
                      [&](Index row) { return std::binary_search(rows_.begin(), rows_.end(), row); });

        const std::vector<Index> everyone = all_rows(sketch.rows());
        const RowMatrix<double> coordinates = copy_rows(sketch, everyone, execution.silent());
        simd::Matrix<> points(sketch.rows(), cols_);
        space_.convert({coordinates.data(), sketch.rows(), cols_, cols_}, 0, points);
        if (has_values() || has_umap()) {
            (void)search_among(everyone, points, execution);  // The first search.
        }
        for (const std::vector<std::string>& labels : analysis_.labels) {
            search_among(columns_.emplace_back(labels).voters, points, execution)
                .columns.push_back(columns_.size() - 1);
        }
        find_nestings();
        if (!columns_.empty()) {
            const MetricSpace space(sketch, Metric::euclidean);
            const RowMatrix<float> placed = gather_rows({sketch, space.scaling()}, everyone, execution.silent());
            plain_.emplace(Plain{space, {placed, execution}, static_cast<float>(space.scaling().input_distance(1))});
        }
        if (has_values()) {
            carrier_ = {coordinates, analysis_.values, choose_corrections(coordinates, points, options.carry)};
        }
        if (has_umap()) {
            placer_ = {analysis_.umap, options.metric, execution};
            searches_.front().k = std::max(searches_.front().k, umap_neighbours());
        }
    }

    [[nodiscard]] const std::vector<CorrectedColumn>& corrections() const { return carrier_.sources(); }

    [[nodiscard]] Projection operator()(const Cells& block, Index first_row, const Execution& execution) const {
        constexpr Index chunk_rows = Search::batch;
        check_range("the cells' number of columns", block.cols(), cols_, cols_);
        check_range("the first row", first_row, 0, std::numeric_limits<Index>::max() - block.rows());
        if (!analysis_.members.empty()) {
            check_range("the number of cells that the members are for", std::ssize(analysis_.members),
                        first_row + block.rows(), std::numeric_limits<Index>::max());
        }
        Projection result{{}, {block.rows(), analysis_.values.cols()}, {block.rows(), analysis_.umap.cols()}};
        for (const LabelColumn& column : columns_) {
            result.labels.push_back({column.names, std::vector<std::int32_t>(block.rows()),
                                     std::vector<double>(block.rows()), std::vector<Index>(column.names.size())});
        }
        result.distances.resize(plain_ ? block.rows() : 0);
        PerThread<Workspace> workspaces(execution);
        parallel_for(block.rows(), chunk_rows, execution, "projecting", [&](const Chunk& chunk) {
            Workspace& work = workspaces.of(chunk, *this);
            const Block cells = block.read(chunk.first, chunk.count, work.buffer);
            if (plain_) {
                plain_->space.convert(cells, first_row + chunk.first, work.points);
                work.searches.back().find(work.points, chunk.count);
                for (Index at = 0; at < chunk.count; ++at) {
                    result.distances[chunk.first + at] =
                        plain_->unit * std::sqrt(work.searches.back().neighbour(at).cost);
                }
            }
            space_.convert(cells, first_row + chunk.first, work.points);
            for (std::size_t search = 0; search < searches_.size(); ++search) {
                work.searches[search].find(work.points, chunk.count);
                for (Index start = 0; start < chunk.count; start += simd::panel_cells) {
                    project_panel(search, cells, start, work, result, chunk.first, first_row);
                }
            }
        });
        restore_sketch(result, first_row, block.rows());
        clear_dropped(result, first_row, block.rows());
        return result;
    }

private:
    /// Some sketch cells, and the outputs that they vote on. Only missing labels call for a second.
    struct Electorate {
        std::vector<Index> voters;
        simd::Matrix<> points;
        BoxIndex index;
        Index k;
        std::vector<std::size_t> columns;  ///< Of labels.
    };

    /// The sketch in the cells' own space, for their distances from it.
    struct Plain {
        MetricSpace space;
        BoxIndex index;
        float unit;
    };

    /// A column of labels that a finer one determines follows it, so that no cell gets a pair that no pick has.
    struct Nesting {
        std::size_t finer = 0;
        std::vector<std::int32_t> implied;  ///< Empty if it follows none.
    };

    struct Workspace {
        BlockBuffer buffer;
        simd::Matrix<> points;
        std::vector<BoxSearch> searches;
        std::vector<Neighbour> neighbours;
        std::vector<double> weights;
        std::vector<double> tally;
        simd::MapPanel map;

        explicit Workspace(const Voting& owner)
            : points(Search::batch, owner.cols_),
              neighbours(simd::panel_cells * std::max(owner.voting_neighbours(), owner.umap_neighbours())),
              weights(owner.voting_neighbours()),
              tally(owner.rows_.size()),
              map(owner.umap_neighbours()) {
            for (const Electorate& search : owner.searches_) {
                searches.emplace_back(search.index, search.k);
            }
            if (owner.plain_) {
                searches.emplace_back(owner.plain_->index, 1);
            }
        }
    };

    [[nodiscard]] bool has_values() const { return analysis_.values.cols() > 0; }
    [[nodiscard]] bool has_umap() const { return analysis_.umap.cols() > 0; }
    [[nodiscard]] Index voting_neighbours() const { return std::min<Index>(neighbours_, std::ssize(rows_)); }
    [[nodiscard]] Index umap_neighbours() const {
        return std::min<Index>(UmapPlacer::max_neighbours, std::ssize(rows_));
    }

    Electorate& search_among(const std::vector<Index>& voters, const simd::Matrix<>& points,
                             const Execution& execution) {
        if (const auto known = std::ranges::find(searches_, voters, &Electorate::voters); known != searches_.end()) {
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
            return find_corrections(sketch, analysis_.values, points, searches_.front().index,
                                    ProjectOptions{}.neighbours);
        }
        std::vector<CorrectedColumn> sources(analysis_.values.cols());
        if (carry == Carry::correction) {
            check_range("the number of corrected columns", std::ssize(sources), 1, cols_);
            for (Index col = 0; col < std::ssize(sources); ++col) {
                sources[col] = {col, 1};
            }
        }
        return sources;
    }

    /// Puts each electorate's columns in order, finest first.
    void find_nestings() {
        nestings_.resize(columns_.size());
        for (Electorate& search : searches_) {
            std::vector<std::size_t>& order = search.columns;
            std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
                return std::pair(columns_[b].names.size(), a) < std::pair(columns_[a].names.size(), b);
            });
            for (std::size_t at = 1; at < order.size(); ++at) {
                Nesting& nesting = nestings_[order[at]];
                for (std::size_t finer = at; finer > 0 && nesting.implied.empty(); --finer) {
                    nesting = {order[finer - 1], columns_[order[at]].implied_by(columns_[order[finer - 1]])};
                }
            }
        }
    }

    /// Takes away what the dropped cells of a block were given.
    void clear_dropped(Projection& result, Index first_row, Index count) const {
        constexpr double none = std::numeric_limits<double>::quiet_NaN();
        const std::vector<Index>& dropped = analysis_.dropped;
        for (auto row = std::lower_bound(dropped.begin(), dropped.end(), first_row);
             row != dropped.end() && *row < first_row + count; ++row) {
            const Index cell = *row - first_row;
            for (ProjectedLabels& labels : result.labels) {
                --labels.wins[std::exchange(labels.codes[cell], -1)];
                labels.scores[cell] = none;
                result.distances[cell] = static_cast<float>(none);
            }
            std::fill_n(result.values.data() + cell * result.values.cols(), result.values.cols(), none);
            std::fill_n(result.umap.data() + cell * result.umap.cols(), result.umap.cols(), none);
        }
    }

    /// Fills in what one search serves, for the panel from row `start` of a chunk that starts at `first` of the result.
    void project_panel(std::size_t number, const Block& chunk, Index start, Workspace& work, Projection& result,
                       Index first, Index first_row) const {
        const Block cells = chunk.slice(start, std::min(simd::panel_cells, chunk.rows - start));
        first += start;
        const Electorate& search = searches_[number];
        const simd::Rows<Neighbour> found{work.neighbours.data(), search.k};
        for (Index cell = 0; cell < cells.rows; ++cell) {
            for (Index rank = 0; rank < search.k; ++rank) {
                found[cell][rank] = work.searches[number].neighbour(start + cell, rank);
            }
            const std::span<const Neighbour> voters(found[cell], std::min(neighbours_, search.k));
            vote_weights(work.points[start + cell], search.points, cols_, voters, work.weights);
            const std::int32_t pick = analysis_.members.empty() ? -1 : analysis_.members[first_row + first + cell];
            for (const std::size_t column : search.columns) {
                std::int32_t own = pick < 0 ? LabelColumn::missing : columns_[column].codes[pick];
                if (const Nesting& nesting = nestings_[column]; !nesting.implied.empty()) {
                    own = nesting.implied[result.labels[nesting.finer].codes[first + cell]];
                }
                columns_[column].vote(own, voters, work.weights, work.tally, result.labels[column], first + cell);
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
                if (const std::int32_t own = columns_[column].codes[at]; own != LabelColumn::missing) {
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
    MetricSpace space_;
    SketchAnalysis analysis_;
    std::vector<LabelColumn> columns_;
    std::vector<Electorate> searches_;
    std::vector<Nesting> nestings_;
    std::optional<Plain> plain_;
    ValueCarrier carrier_;
    UmapPlacer placer_;
};

}  // namespace skim::detail
