#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "skim/scaling/scaled_cells.hpp"
#include "skim/simd/columns.hpp"
#include "skim/simd/even_lengths.hpp"
#include "skim/simd/matrix.hpp"
#include "skim/simd/transpose.hpp"

namespace skim {

/// One thread's access to scaled cells, which must outlive it.
class ScaledReader {
public:
    explicit ScaledReader(const ScaledCells& source)
        : source_(&source),
          scaling_(source.scaling),
          unscaled_(scaling_.scale.empty() && !scaling_.evens_lengths),
          rows_(simd::panel_cells, source.cols()),
          panel_(source.cols() + 1, simd::panel_cells) {
        scaling_.scale.resize(source.cols(), 1.0);
        scaling_.shift.resize(source.cols(), 0.0);
        std::fill_n(panel_[source.cols()], simd::panel_cells, 1.0F);
    }

    /// Rows as they are stored, valid until the next `read` or `gather`.
    [[nodiscard]] Block read(Index first, Index count) { return source_->cells.read(first, count, buffer_); }

    /// Scales a block into `out`.
    void scale(const Block& block, simd::Rows<float> out) const {
        simd::convert(block, scaling_.scale.data(), scaling_.shift.data(), scaling_.gain, out);
        if (scaling_.evens_lengths) {
            const auto usual = static_cast<float>(4 * block.cols);  // The mean squared length of standardised cells.
            simd::even_lengths(out, block.rows, block.cols, usual, usual / 40);
        }
    }

    /// Scales up to `simd::panel_cells` rows into a panel, valid until the next. A row of ones follows its columns.
    [[nodiscard]] const float* panel(const Block& block) {
        const auto* const* floats = std::get_if<const float*>(&block.data);
        if (unscaled_ && floats != nullptr && block.col_stride == 1) {
            simd::transpose({*floats, block.row_stride}, block.rows, block.cols, panel_);
        } else {
            scale(block, rows_);
            simd::transpose(rows_, block.rows, block.cols, panel_);
        }
        return panel_[0];
    }

    /// Calls `visit(position, block)` on each run of consecutive rows among the ascending `rows`.
    template <typename Visit>
    void each_run(std::span<const Index> rows, const Visit& visit) {
        if (const std::optional<Block>& memory = source_->cells.rows_in_memory()) {
            constexpr Index ahead = 8;  // Scattered rows would else wait for memory one by one.
            for (Index run = 0, next = 0; run < std::ssize(rows); run = next) {
                next = run_end(rows, run, tile_rows);
                simd::prefetch(memory->slice(rows[std::min(run + ahead, std::ssize(rows) - 1)], 1));
                visit(run, memory->slice(rows[run], next - run));
            }
            return;
        }
        constexpr Index max_gap = 64;  // Rows this close are fetched by one read.
        for (Index begin = 0, end = 0; begin < std::ssize(rows); begin = end) {
            end = run_end(rows, begin, tile_rows);
            while (end < std::ssize(rows) && rows[end] - rows[end - 1] <= max_gap &&
                   rows[end] - rows[begin] < tile_rows) {
                end = run_end(rows, end, tile_rows - (rows[end] - rows[begin]));
            }
            const Block window = read(rows[begin], rows[end - 1] - rows[begin] + 1);
            for (Index run = begin, next = 0; run < end; run = next) {
                next = run_end(rows, run, end - run);
                visit(run, window.slice(rows[run] - rows[begin], next - run));
            }
        }
    }

    /// Scales the ascending `rows` into `out`.
    void gather(std::span<const Index> rows, simd::Rows<float> out) {
        each_run(rows, [&](Index position, const Block& run) {
            const auto* const* floats = std::get_if<const float*>(&run.data);
            if (unscaled_ && floats != nullptr && run.row_stride == run.cols && out.stride == run.cols) {
                std::copy_n(*floats, run.rows * run.cols, out[position]);
            } else {
                scale(run, out.from(position));
            }
        });
    }

private:
    /// Where the run of at most `limit` consecutive rows that starts at position `begin` ends.
    static Index run_end(std::span<const Index> rows, Index begin, Index limit) {
        const Index last = std::min(std::ssize(rows), begin + limit);
        Index end = begin + 1;
        for (const Index step : {32, 1}) {
            while (end + step <= last && rows[end + step - 1] - rows[begin] == end + step - 1 - begin) {
                end += step;
            }
        }
        return end;
    }

    const ScaledCells* source_;
    Scaling scaling_;
    bool unscaled_;
    BlockBuffer buffer_;
    simd::Matrix<> rows_;
    simd::Matrix<> panel_;
};

}  // namespace skim
