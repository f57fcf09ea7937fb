#pragma once

// What passes take and give, as bytes. Both ends must run the same release on the same kind of processor.

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <iterator>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "skim/leverage/dense_leverage.hpp"
#include "skim/methods/skim/batch_grams.hpp"
#include "skim/scaling/standardise.hpp"

namespace skim::detail {

/// The members of a struct that is not plain bytes.
inline auto members_of(Scaling& value) {
    return std::tie(value.scale, value.shift, value.gain, value.evens_lengths);
}
inline auto members_of(Moments& value) {
    return std::tie(value.low, value.high, value.tiles);
}
inline auto members_of(Moments::Tile& value) {
    return std::tie(value.rows, value.mean, value.power, value.squares);
}
inline auto members_of(BatchGrams& value) {
    return std::tie(value.sums);
}
inline auto members_of(Autoencoder& value) {
    return std::tie(value.encoder, value.decoder);
}
inline auto members_of(GramTerms& value) {
    return std::tie(value.terms);
}

/// Writes values to bytes or, by the same steps, reads them back.
class Archive {
public:
    template <typename... Values>
    [[nodiscard]] static std::string encode(const Values&... values) {
        Archive archive;
        (archive.visit(const_cast<Values&>(values)), ...);  // Writing changes nothing.
        return std::move(archive.written_);
    }

    /// @throws std::invalid_argument if the bytes end too soon.
    template <typename... Values>
    static void decode(std::string_view bytes, Values&... values) {
        Archive archive;
        archive.unread_ = bytes;
        (archive.visit(values), ...);
    }

private:
    void copy(void* place, std::size_t size) {
        if (size > 0 && !unread_) {
            written_.append(static_cast<const char*>(place), size);
        } else if (size > 0) {
            check_range("the size of a message between machines", size, 0, unread_->size());
            std::memcpy(place, unread_->data(), size);
            unread_->remove_prefix(size);
        }
    }

    template <typename Value>
    void visit(Value& value) {
        if constexpr (std::is_trivially_copyable_v<Value>) {
            copy(&value, sizeof(value));
        } else {
            std::apply([this](auto&... members) { (this->visit(members), ...); }, members_of(value));
        }
    }

    template <typename Value>
    void visit(std::vector<Value>& values) {
        std::size_t size = values.size();
        visit(size);
        values.resize(size);
        if constexpr (std::is_arithmetic_v<Value>) {
            copy(values.data(), size * sizeof(Value));
        } else {
            std::ranges::for_each(values, [this](Value& value) { visit(value); });
        }
    }

    template <typename Scalar>
    void visit(RowMatrix<Scalar>& matrix) {
        Index shape[] = {matrix.rows(), matrix.cols()};
        visit(shape);
        if (unread_) {
            matrix.resize(shape[0], shape[1]);
        }
        copy(matrix.data(), matrix.size() * sizeof(Scalar));
    }

    template <typename Value>
    void visit(std::map<Index, Value>& values) {
        std::vector<Index> keys;
        std::ranges::transform(values, std::back_inserter(keys), [](const auto& entry) { return entry.first; });
        visit(keys);
        std::ranges::for_each(keys, [&](Index key) { visit(values[key]); });
    }

    std::string written_;
    std::optional<std::string_view> unread_;
};

}  // namespace skim::detail
