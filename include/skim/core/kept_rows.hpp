#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "skim/core/api.hpp"
#include "skim/core/cells.hpp"

namespace skim {

/// The rows that are left when some are dropped. Work on them alone gives what a file without the others would.
class KeptRows {
public:
    /// @throws std::invalid_argument unless `dropped` are ascending rows, and leave at least one.
    SKIM_API KeptRows(Index cells, std::span<const Index> dropped);

    [[nodiscard]] const std::vector<Index>& rows() const { return rows_; }

    /// The kept cells, which refer to the same matrix.
    [[nodiscard]] SKIM_API Cells of(const Cells& cells) const;

    /// The kept entries of a list that has one for every cell, or none.
    template <typename Value>
    [[nodiscard]] std::vector<Value> of(std::span<const Value> values) const {
        std::vector<Value> kept;
        if (!values.empty()) {
            detail::check_range("the number of labels", std::ssize(values), cells_, cells_);
            for (const Index row : rows_) {
                kept.push_back(values[row]);
            }
        }
        return kept;
    }

    /// Where some rows are among the kept ones.
    /// @param what What to call one that was dropped, in an error; or empty to skip those.
    [[nodiscard]] SKIM_API std::vector<Index> places(std::span<const Index> rows, std::string_view what) const;

    /// Turns places among the kept rows back into rows.
    void restore(std::span<Index> places) const {
        for (Index& place : places) {
            place = rows_[place];
        }
    }

    /// Gives a list with an entry for each kept cell, if it has any, an entry for every cell.
    template <typename Value>
    void widen(std::vector<Value>& values, std::type_identity_t<Value> missing) const {
        std::vector<Value> all(values.empty() ? 0 : cells_, missing);
        for (std::size_t at = 0; at < values.size(); ++at) {
            all[rows_[at]] = values[at];
        }
        values = std::move(all);
    }

    /// The same for the rows of a matrix, with zeros.
    SKIM_API void widen(RowMatrix<float>& matrix) const;

private:
    Index cells_;
    std::vector<Index> rows_;
};

}  // namespace skim

#if !defined(SKIM_COMPILED)
#include "skim/core/kept_rows.ipp"
#endif
