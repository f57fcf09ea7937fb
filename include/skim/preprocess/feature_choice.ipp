#include "skim/preprocess/feature_choice.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include "skim/core/words.hpp"

namespace skim::detail {

[[nodiscard]] inline bool is_gene_type(std::string_view type) {
    return is_one_of(type, {"geneexpression", "gex", "rna", "mrna", "gene", "genes", "", "nan", "na", "none"});
}

[[nodiscard]] inline bool is_peak_type(std::string_view type) {
    return is_one_of(type, {"peaks", "peak", "atac"});
}

[[nodiscard]] inline bool is_other_assay(std::string_view type) {
    return is_peak_type(type) || folded(type).ends_with("capture") ||
           is_one_of(type, {"adt", "antibody", "ab", "abseq", "protein", "prot", "hto"});
}

/// Whether a name ends with two places on a chromosome, further apart than the numbers in any gene's name.
[[nodiscard]] inline bool is_interval(std::string_view name) {
    Index places[2] = {};
    for (Index& place : places) {
        const std::size_t mark = name.find_last_not_of("0123456789");
        if (mark == npos || std::string_view(":-_").find(name[mark]) == npos ||
            std::from_chars(name.data() + mark + 1, name.data() + name.size(), place).ec != std::errc()) {
            return false;
        }
        name = name.substr(0, mark);
    }
    return places[0] - places[1] >= 50;
}

SKIM_API std::vector<std::string> types_of_features(std::span<const std::string> names, std::span<const Labels> columns,
                                                    std::string_view wanted) {
    constexpr std::size_t most_types = 20;  // A column of more holds names.
    std::vector<std::string> types;
    for (const Labels& column : columns) {
        // "gene" and "mRNA" alone show nothing, as they also stand beside biotypes such as "lncRNA".
        const auto names_assay = [&](const std::string& level) {
            return is_one_of(level, {"geneexpression", "gex", "rna"}) || is_other_assay(level) ||
                   (!wanted.empty() && folded(level) == folded(wanted));
        };
        if (column.levels.size() > most_types || std::ranges::none_of(column.levels, names_assay)) {
            continue;
        }
        const bool names_genes = std::ranges::any_of(column.levels, [](const std::string& level) {
            return is_gene_type(level) && !is_one_of(level, {"", "nan", "na", "none"});
        });
        types.resize(column.codes.size(), std::string(gene_expression));
        for (std::size_t code = 0; code < column.levels.size(); ++code) {
            const std::string& level = column.levels[code];
            const bool is_other = !is_gene_type(level) && (names_genes || names_assay(level));
            for (std::size_t at = 0; is_other && at < types.size(); ++at) {
                if (column.codes[at] == static_cast<Index>(code)) {
                    types[at] = level;
                }
            }
        }
    }
    // The names speak only where no column does, and where they are too many for chance.
    if (types.empty() && 20 * std::ranges::count_if(names, is_interval) > std::ssize(names)) {
        for (const std::string& name : names) {
            types.emplace_back(is_interval(name) ? "Peaks" : gene_expression);
        }
    }
    return types;
}

SKIM_API bool only_peaks(std::span<const std::string> types) {
    return std::ranges::find(types, gene_expression) == types.end() && std::ranges::any_of(types, is_peak_type);
}

SKIM_API ChosenFeatures choose_features(Index count, std::span<const std::string> types, std::string_view wanted) {
    const std::string_view type = is_gene_type(wanted) ? gene_expression : wanted;
    const std::string name = folded(type);
    if (name == "all" || (types.empty() && type == gene_expression)) {
        return {all_rows(count)};
    }
    ChosenFeatures chosen;
    std::set<std::string> others;
    for (Index feature = 0; feature < std::ssize(types); ++feature) {
        if (types[feature] == type || folded(types[feature]) == name) {
            chosen.kept.push_back(feature);
        } else {
            others.insert(types[feature]);
        }
    }
    const std::string rest = others.empty() ? "no such labels" : listing(std::vector(others.begin(), others.end()));
    if (chosen.kept.empty() && wanted.empty() && only_peaks(types)) {
        throw Refusal("its features are peaks, which a PCA of genes does not suit; give an embedding of them, such as ",
                      "LSI, or take them as genes all the same with `feature_type=all`");
    }
    if (chosen.kept.empty()) {
        throw Refusal("no feature is of ", excerpt(type), "; for `feature_type` it has ", rest);
    }
    if (!others.empty()) {
        chosen.note =
            message("left out ", count - std::ssize(chosen.kept), " features of ", rest, "; see `feature_type`");
    }
    return chosen;
}

}  // namespace skim::detail
