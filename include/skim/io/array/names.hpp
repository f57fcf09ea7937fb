#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "skim/core/types.hpp"

namespace skim::io {

/// A list of strings that costs 8 bytes each beyond their text, for the names of millions of cells.
class Names {
public:
    [[nodiscard]] Index size() const { return static_cast<Index>(ends_.size()); }
    [[nodiscard]] bool empty() const { return ends_.empty(); }

    /// Valid until the list changes.
    [[nodiscard]] std::string_view operator[](Index index) const {
        const auto at = static_cast<std::size_t>(index);
        const std::size_t start = at == 0 ? 0 : ends_[at - 1];
        return std::string_view(text_).substr(start, ends_[at] - start);
    }

    void push_back(std::string_view name) {
        text_ += name;
        ends_.push_back(text_.size());
    }

    void append(const Names& other) {
        for (const std::size_t end : other.ends_) {
            ends_.push_back(text_.size() + end);
        }
        text_ += other.text_;
    }

    /// The names at `rows`. An empty list stays empty.
    [[nodiscard]] Names subset(std::span<const Index> rows) const {
        Names names;
        for (const Index row : rows.first(empty() ? 0 : rows.size())) {
            names.push_back((*this)[row]);
        }
        return names;
    }

    [[nodiscard]] std::vector<std::string> strings() const {
        std::vector<std::string> all;
        for (Index index = 0; index < size(); ++index) {
            all.emplace_back((*this)[index]);
        }
        return all;
    }

    [[nodiscard]] bool operator==(const Names&) const = default;

    void clear() {
        text_.clear();
        ends_.clear();
    }

private:
    std::string text_;
    std::vector<std::size_t> ends_;
};

}  // namespace skim::io
