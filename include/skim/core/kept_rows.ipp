#include "skim/core/kept_rows.hpp"

#include <algorithm>
#include <memory>
#include <span>
#include <stdexcept>
#include <string_view>
#include <utility>
#include <vector>

namespace skim {

SKIM_API KeptRows::KeptRows(Index cells, std::span<const Index> dropped) : cells_(cells) {
    detail::check_rows(dropped, cells);
    detail::check_range("the number of cells that are dropped", std::ssize(dropped), 0, cells - 1);
    rows_.reserve(cells - dropped.size());
    for (Index row = 0, next = 0; row < cells; ++row) {
        if (next < std::ssize(dropped) && dropped[next] == row) {
            ++next;
        } else {
            rows_.push_back(row);
        }
    }
}

SKIM_API Cells KeptRows::of(const Cells& cells) const {
    detail::check_range("the number of cells", cells.rows(), cells_, cells_);
    const auto rows = std::make_shared<const std::vector<Index>>(rows_);
    return {std::ssize(rows_), cells.cols(), [cells, rows](Index first, Index count, BlockBuffer& buffer) {
                constexpr Index widest_window = 2048;
                const std::span<const Index> wanted = std::span(*rows).subspan(first, count);
                const Index cols = cells.cols();
                BlockBuffer window;
                buffer.doubles.resize(count * cols);
                for (Index begin = 0, end = 0; begin < count; begin = end) {
                    while (end < count && wanted[end] - wanted[begin] < widest_window) {
                        ++end;
                    }
                    const Block block = cells.read(wanted[begin], wanted[end - 1] - wanted[begin] + 1, window);
                    for (Index at = begin; at < end; ++at) {
                        for (Index col = 0; col < cols; ++col) {
                            buffer.doubles[at * cols + col] = block(wanted[at] - wanted[begin], col);
                        }
                    }
                }
                return Block{buffer.doubles.data(), count, cols, cols, 1};
            }};
}

SKIM_API std::vector<Index> KeptRows::places(std::span<const Index> rows, std::string_view what) const {
    std::vector<Index> found;
    for (const Index row : rows) {
        detail::check_range("a row number", row, 0, cells_ - 1);
        if (const auto place = std::lower_bound(rows_.begin(), rows_.end(), row);
            place != rows_.end() && *place == row) {
            found.push_back(place - rows_.begin());
        } else if (!what.empty()) {
            throw std::invalid_argument(
                detail::message("row ", row, " (counted from 0) is ", what, ", but fails the cell filters"));
        }
    }
    return found;
}

SKIM_API void KeptRows::widen(RowMatrix<float>& matrix) const {
    RowMatrix<float> all = RowMatrix<float>::Zero(matrix.rows() == 0 ? 0 : cells_, matrix.cols());
    for (Index at = 0; at < matrix.rows(); ++at) {
        std::copy_n(&matrix(at, 0), matrix.cols(), &all(rows_[at], 0));
    }
    matrix = std::move(all);
}

}  // namespace skim
