#pragma once

// Which features are genes. Antibodies, guides and peaks are counted beside them, on other scales.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "skim/core/api.hpp"
#include "skim/core/labels.hpp"
#include "skim/core/words.hpp"
#include "skim/preprocess/refusal.hpp"

namespace skim::detail {

inline constexpr std::string_view gene_expression = "Gene Expression";

/// Whether a column of a table of features holds the genes' symbols.
[[nodiscard]] inline bool heads_symbols(std::string_view heading) {
    return is_one_of(heading, {"genesymbols", "genesymbol", "featurename", "genename", "symbol"});
}

/// Each feature's type, or nothing if nothing tells. A name such as "chr1:100-600" is a peak's. The values of a column
/// show whether it holds types, whatever its heading. Genes get 10x's word, as does a feature without a type.
/// @param names One a feature, or empty.
/// @param columns The columns of text in the table of features.
/// @param wanted As for `choose_features()`.
[[nodiscard]] SKIM_API std::vector<std::string> types_of_features(std::span<const std::string> names,
                                                                  std::span<const Labels> columns,
                                                                  std::string_view wanted = {});

/// Whether some are peaks, and none is a gene.
[[nodiscard]] SKIM_API bool only_peaks(std::span<const std::string> types);

struct ChosenFeatures {
    std::vector<Index> kept;
    std::string note = {};  ///< Names what was left out.
};

/// Those of `count` features whose type is `wanted`, which may be "all", or empty for the genes.
/// @throws Refusal if there is none.
[[nodiscard]] SKIM_API ChosenFeatures choose_features(Index count, std::span<const std::string> types,
                                                      std::string_view wanted);

}  // namespace skim::detail

#if !defined(SKIM_COMPILED)
#include "skim/preprocess/feature_choice.ipp"
#endif
