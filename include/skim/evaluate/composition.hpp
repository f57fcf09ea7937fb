#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "skim/core/api.hpp"
#include "skim/core/types.hpp"

namespace skim {

/// What one sketch holds of one type.
struct TypePicks {
    Index picks = 0;
    double enrichment = 0;  ///< The type's share of the picks over its share of the cells.
    double weight = 0;      ///< The sum of its picks' weights, or 0 without weights.
};

/// A cell type, a sample or any other label, in all cells and in two sketches.
struct TypeCount {
    std::int32_t label = 0;  ///< -1 for the cells whose label is missing.
    Index cells = 0;
    TypePicks sketch = {};
    TypePicks uniform = {};
};

/// Counts each label that occurs, the commonest first.
/// @param labels A number for each cell. All negative numbers mean "missing".
/// @throws std::invalid_argument if a selection does not fit the labels.
[[nodiscard]] SKIM_API std::vector<TypeCount> composition(std::span<const std::int32_t> labels, const Selection& sketch,
                                                          const Selection& uniform);

/// The labels of which a sketch, `&TypeCount::sketch` or `&TypeCount::uniform`, has no cell. "Missing" is no type.
[[nodiscard]] SKIM_API std::vector<std::int32_t> lost_types(std::span<const TypeCount> types,
                                                            TypePicks TypeCount::*side = &TypeCount::sketch);

}  // namespace skim

#if !defined(SKIM_COMPILED)
#include "skim/evaluate/composition.ipp"
#endif
