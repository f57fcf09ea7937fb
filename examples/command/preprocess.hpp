#pragma once

#include <optional>
#include <string>
#include <vector>

#include "run.hpp"
#include "skim/io/dataset/dataset.hpp"
#include "skim/leverage/leverage_options.hpp"
#include "skim/preprocess/pca_options.hpp"

namespace skim {
struct PcaResult;
}

namespace skim::cli {

/// The options that turn counts into principal components or leverage scores. What is unset keeps its default.
struct PreprocessArguments {
    std::optional<Index> genes;
    std::string features;
    std::optional<double> span;
    std::optional<double> total;
    std::optional<Index> components;
    std::optional<double> clip;
    std::optional<Index> rank;
    bool estimate = false;
    std::optional<Index> buckets;
    std::optional<double> distortion;

    /// The options for a PCA: those of `gene_options()`, the components and the clip.
    [[nodiscard]] OptionGroup options(const PcaOptions& defaults = {});
    [[nodiscard]] OptionGroup gene_options(const std::string& default_genes);
    [[nodiscard]] OptionGroup leverage_options();

    /// Call it before reading anything.
    /// @throws UsageError if an option is out of range, or would have no effect.
    void check(bool for_leverage = false) const;

    /// The library's options for the counts of `input`. It reads the gene list, and says what did not match.
    [[nodiscard]] PcaOptions for_pca(const io::Dataset& input, Console& console, PcaOptions defaults = {}) const;

    /// The same for leverage, on counts or an embedding. Unless `by_group`, it chooses the genes and says how many.
    [[nodiscard]] LeverageOptions for_leverage(const io::Dataset& input, bool by_group, Run& run) const;

    /// The PCA of the counts of `input`.
    [[nodiscard]] PcaResult pca(const io::Dataset& input, Run& run) const;

    /// The embedding of `input`, or the principal components of its counts. The result owns its values.
    [[nodiscard]] Cells embedding(const io::Dataset& input, Run& run) const;
};

}  // namespace skim::cli
