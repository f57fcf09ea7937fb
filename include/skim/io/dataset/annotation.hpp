#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "skim/core/labels.hpp"
#include "skim/io/array/names.hpp"
#include "skim/io/text/fields.hpp"

namespace skim::io {

/// Its `levels` are those in use: numbers by value, then text by its bytes.
using Annotation = Labels;

namespace detail {

/// Merges equal levels, drops the unused and sorts the rest, so that codes do not depend on how labels were stored.
inline void tidy_levels(Annotation& annotation) {
    std::vector<std::int32_t> renumbered(annotation.levels.size(), -1);
    std::vector<std::tuple<bool, double, std::string, std::int32_t>> used;
    for (const std::int32_t code : annotation.codes) {
        if (code >= 0 && std::exchange(renumbered[code], 0) < 0) {
            const std::optional<double> number = to_number(annotation.levels[code], '.');
            used.emplace_back(!number, number.value_or(0), std::move(annotation.levels[code]), code);
        }
    }
    std::sort(used.begin(), used.end());
    annotation.levels.clear();
    for (auto& [is_text, number, level, code] : used) {
        if (annotation.levels.empty() || annotation.levels.back() != level) {
            annotation.levels.push_back(std::move(level));
        }
        renumbered[code] = static_cast<std::int32_t>(annotation.levels.size()) - 1;
    }
    for (std::int32_t& code : annotation.codes) {
        code = code < 0 ? -1 : renumbered[code];
    }
}

/// Gives `labels` to `cells`, of which -1 is none, among `total` cells. An empty label is missing.
[[nodiscard]] inline Annotation annotate(const Names& labels, std::span<const Index> cells, Index total) {
    Annotation annotation{.codes = std::vector<std::int32_t>(static_cast<std::size_t>(total), -1)};
    std::unordered_map<std::string_view, std::int32_t> codes;
    for (Index row = 0; row < labels.size(); ++row) {
        if (cells[row] >= 0 && !labels[row].empty()) {
            const auto [entry, is_new] = codes.try_emplace(labels[row], static_cast<std::int32_t>(codes.size()));
            if (is_new) {
                annotation.levels.emplace_back(labels[row]);
            }
            annotation.codes[cells[row]] = entry->second;
        }
    }
    tidy_levels(annotation);
    return annotation;
}

}  // namespace detail
}  // namespace skim::io
