#pragma once

#include <Eigen/Core>
#include <cmath>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "skim/core/checks.hpp"
#include "skim/core/types.hpp"

namespace skim {

/// Consecutive rows of a matrix in someone else's memory. Strides count values, not bytes.
struct Block {
    std::variant<const float*, const double*> data;
    Index rows = 0;
    Index cols = 0;
    Index row_stride = 0;
    Index col_stride = 1;

    [[nodiscard]] double operator()(Index row, Index col) const {
        return std::visit([&](const auto* values) -> double { return values[row * row_stride + col * col_stride]; },
                          data);
    }

    /// The `count` rows from row `first` of this block.
    [[nodiscard]] Block slice(Index first, Index count) const {
        Block part = *this;
        std::visit([&](auto& values) { values += first * row_stride; }, part.data);
        part.rows = count;
        return part;
    }
};

/// Memory that a reader may fill. Each thread has its own, and reuses it from block to block.
struct BlockBuffer {
    std::vector<float> floats;
    std::vector<double> doubles;
    std::vector<double> packed;  ///< For `Cells::read` itself.
};

namespace detail {
class Remote;
}

/// A matrix with one row a cell, in memory, streamed or on other machines. All of skim reads its input through this.
///
/// Any dense Eigen matrix, Map, Block or expression converts to it implicitly, with no copy. Like `std::span` it
/// then only refers to the matrix, which must outlive it.
class Cells {
public:
    /// Returns the `count` rows from row `first`, in `buffer` or in memory that outlives the `Cells`.
    /// Several threads call it at once, for any rows and in any order.
    using Reader = std::function<Block(Index first, Index count, BlockBuffer& buffer)>;

    /// Cells that `reader` supplies on demand, from a file for example.
    Cells(Index rows, Index cols, Reader reader) : rows_(rows), cols_(cols), reader_(std::move(reader)) {}

    /// Cells that only passes can reach. `remote_cells()` makes them.
    Cells(Index rows, Index cols, std::shared_ptr<const detail::Remote> remote, Reader refusal)
        : rows_(rows), cols_(cols), reader_(std::move(refusal)), remote_(std::move(remote)) {}

    /// Cells in memory.
    Cells(const Block& block)
        : Cells(block.rows, block.cols,
                [block](Index first, Index count, BlockBuffer& /*buffer*/) { return block.slice(first, count); }) {
        if (block.col_stride == 1) {
            rows_in_memory_ = block;
        }
    }

    /// Cells in an Eigen matrix.
    template <typename Derived>
    Cells(const Eigen::DenseBase<Derived>& matrix) : Cells(refer_to(matrix.derived())) {}

    /// Cells that keep their matrix alive.
    template <typename Scalar>
    [[nodiscard]] static Cells owning(RowMatrix<Scalar> matrix) {
        const auto owner = std::make_shared<const RowMatrix<Scalar>>(std::move(matrix));
        Cells cells(*owner);
        cells.owner_ = owner;
        return cells;
    }

    [[nodiscard]] Index rows() const { return rows_; }
    [[nodiscard]] Index cols() const { return cols_; }

    /// Null unless the cells are on other machines.
    [[nodiscard]] const detail::Remote* remote() const { return remote_.get(); }

    /// The whole matrix, if it is in memory with each row's values together.
    [[nodiscard]] const std::optional<Block>& rows_in_memory() const { return rows_in_memory_; }

    /// The `count` rows from row `first`, valid until `buffer` is used again. One of the block's strides is 1.
    [[nodiscard]] Block read(Index first, Index count, BlockBuffer& buffer) const {
        const Block block = reader_(first, count, buffer);
        if (block.row_stride == 1 || block.col_stride == 1) {
            return block;
        }
        buffer.packed.resize(static_cast<std::size_t>(count * cols_));
        for (Index row = 0; row < count; ++row) {
            for (Index col = 0; col < cols_; ++col) {
                buffer.packed[row * cols_ + col] = block(row, col);
            }
        }
        return {buffer.packed.data(), count, cols_, cols_, 1};
    }

private:
    template <typename Derived>
    static Cells refer_to(const Derived& matrix) {
        using Scalar = typename Derived::Scalar;
        constexpr bool has_memory = (Derived::Flags & Eigen::DirectAccessBit) != 0;
        if constexpr (has_memory && (std::is_same_v<Scalar, float> || std::is_same_v<Scalar, double>)) {
            return Block{matrix.data(), matrix.rows(), matrix.cols(), matrix.rowStride(), matrix.colStride()};
        } else {
            struct Held {
                typename Derived::Nested matrix;  // A reference to a matrix, but a copy of an expression.
            };
            return {matrix.rows(), matrix.cols(), [held = Held{matrix}](Index first, Index count, BlockBuffer& buffer) {
                        const Index cols = held.matrix.cols();
                        buffer.doubles.resize(static_cast<std::size_t>(count * cols));
                        Eigen::Map<RowMatrix<double>>(buffer.doubles.data(), count, cols) =
                            held.matrix.middleRows(first, count).template cast<double>().matrix();
                        return Block{buffer.doubles.data(), count, cols, cols, 1};
                    }};
        }
    }

    Index rows_;
    Index cols_;
    Reader reader_;
    std::shared_ptr<const void> owner_;
    std::shared_ptr<const detail::Remote> remote_;
    std::optional<Block> rows_in_memory_;
};

/// The widest matrix that skim takes. Embeddings have tens of columns, and whole transcriptomes some 60,000.
inline constexpr Index max_columns = Index{1} << 20;

namespace detail {

inline void check_shape(const Cells& cells) {
    if (cells.rows() < 1 || cells.cols() < 1) {
        throw std::invalid_argument(message("the matrix is empty: it has ", cells.rows(), " rows and ", cells.cols(),
                                            " columns, and needs at least one of each"));
    }
    check_range("the number of columns", cells.cols(), 1, max_columns);
}

inline void check_finite(const Block& block, Index first_row) {
    for (Index row = 0; row < block.rows; ++row) {
        for (Index col = 0; col < block.cols; ++col) {
            if (const double value = block(row, col); !std::isfinite(value)) {
                throw std::invalid_argument(message("row ", first_row + row, ", column ", col, " (counted from 0) is ",
                                                    std::isnan(value) ? "NaN" : "infinite",
                                                    ": every value must be finite"));
            }
        }
    }
}

}  // namespace detail
}  // namespace skim
