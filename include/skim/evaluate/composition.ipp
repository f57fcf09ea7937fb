#include "skim/evaluate/composition.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "skim/core/checks.hpp"

namespace skim {

SKIM_API std::vector<TypeCount> composition(std::span<const std::int32_t> labels, const Selection& sketch,
                                            const Selection& uniform) {
    std::unordered_map<std::int32_t, TypeCount> counts;
    for (const std::int32_t label : labels) {
        ++counts[std::max(label, -1)].cells;
    }
    const auto add = [&](const Selection& selection, TypePicks TypeCount::*side) {
        detail::check_rows(selection.indices, std::ssize(labels));
        const double cells_a_pick = static_cast<double>(labels.size()) / static_cast<double>(selection.indices.size());
        for (std::size_t at = 0; at < selection.indices.size(); ++at) {
            TypeCount& type = counts[std::max(labels[selection.indices[at]], -1)];
            TypePicks& held = type.*side;
            held.enrichment = static_cast<double>(++held.picks) * cells_a_pick / static_cast<double>(type.cells);
            held.weight += selection.weights.empty() ? 0 : selection.weights.at(at);
        }
    };
    add(sketch, &TypeCount::sketch);
    add(uniform, &TypeCount::uniform);

    std::vector<TypeCount> types;
    for (auto& [label, type] : counts) {
        type.label = label;
        types.push_back(type);
    }
    std::ranges::sort(types, {}, [](const TypeCount& type) { return std::pair(-type.cells, type.label); });
    return types;
}

SKIM_API std::vector<std::int32_t> lost_types(std::span<const TypeCount> types, TypePicks TypeCount::*side) {
    std::vector<std::int32_t> lost;
    for (const TypeCount& type : types) {
        if (type.label >= 0 && (type.*side).picks == 0) {
            lost.push_back(type.label);
        }
    }
    return lost;
}

}  // namespace skim
