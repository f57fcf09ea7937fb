#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "skim/distributed/leverage_passes.hpp"
#include "skim/methods/skim/autoencoder.hpp"
#include "skim/methods/skim/filter.hpp"
#include "skim/neighbours/nearest.hpp"

namespace skim {

/// The two numbers of each cell's feedback that the filter and the k-means sample need.
struct LossSummary {
    std::vector<float> decrement;
    std::vector<float> norms;
};

[[nodiscard]] inline LossSummary summarise_losses(const Cells& feedback, const Execution& execution = {}) {
    return {decrements(feedback, execution), squared_norms({feedback, {}}, all_rows(feedback.rows()), execution)};
}

/// A matrix that lies elsewhere, in blocks that start on multiples of `tile_rows`, and the passes over it.
///
/// An implementation runs the function that each pass names on every block, wherever and however often it likes, and
/// joins the results. Rows are ascending, and counted from the start of the whole matrix.
class BlockPasses {
public:
    BlockPasses(Index rows, Index cols) : rows_(rows), cols_(cols) {}
    virtual ~BlockPasses() = default;

    [[nodiscard]] Index rows() const { return rows_; }
    [[nodiscard]] Index cols() const { return cols_; }

    /// `skim::moments()`, merged.
    [[nodiscard]] virtual Moments moments() = 0;
    /// `skim::batch_grams()` for `BatchPlan(rows(), batches, seed)`, merged.
    [[nodiscard]] virtual BatchGrams batch_grams(const Scaling& scaling, int batches, std::uint64_t seed) = 0;
    /// `losses()`, which are kept beside the blocks, and `summarise_losses()` of them.
    [[nodiscard]] virtual LossSummary record_losses(const Scaling& scaling, const Trajectory& models) = 0;
    /// `gather_rows()` of the cells.
    [[nodiscard]] virtual RowMatrix<float> gather_cells(const Scaling& scaling, std::span<const Index> rows) = 0;
    /// `gather_rows()` of the recorded losses.
    [[nodiscard]] virtual RowMatrix<float> gather_losses(std::span<const Index> rows) = 0;
    /// `skim::assign_clusters()` of the recorded losses.
    [[nodiscard]] virtual std::vector<std::int32_t> assign_clusters(std::span<const Index> rows,
                                                                    const RowMatrix<float>& centres) = 0;
    /// `detail::tile_grams()`, added one by one from the first tile to the last.
    [[nodiscard]] virtual RowMatrix<double> leverage_gram(const ColumnScales& scales) = 0;
    /// `detail::whitened_squares()`.
    [[nodiscard]] virtual std::vector<double> leverage_scores(const ColumnScales& scales,
                                                              const RowMatrix<double>& whitening) = 0;

private:
    Index rows_;
    Index cols_;
};

}  // namespace skim
