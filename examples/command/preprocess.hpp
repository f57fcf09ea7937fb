#pragma once

#include <string>
#include <vector>

#include "run.hpp"
#include "skim/io/dataset/dataset.hpp"
#include "skim/options/by_name.hpp"
#include "skim/preprocess/pca_model.hpp"

namespace skim::cli {

/// The options that a subcommand takes from the library's tables, among them those that turn counts into PCs.
struct PreprocessArguments {
    GivenOptions given;
    std::string features;

    /// The flags of a table that has the options of genes, and --features.
    [[nodiscard]] OptionGroup options(const OptionTable& table = PcaOptions{}.table());

    /// The options before any file is read, for checking the call.
    [[nodiscard]] GivenOptions unread() const;

    /// The options for `input`. It reads the gene list, and says what did not match.
    /// @throws UsageError if one needs counts, and `input` is an embedding.
    [[nodiscard]] GivenOptions for_input(const io::Dataset& input, Console& console) const;
};

/// Chooses the genes that leverage scores counts on, unless each group has its own, and says how many.
void choose_leverage_genes(LeverageOptions& options, const io::Dataset& input, bool by_group, Run& run);

/// The PCA of the counts of `input`.
[[nodiscard]] PcaResult pca_of(const io::Dataset& input, const PcaOptions& options, Run& run);

/// The embedding of `input`, or the principal components of its counts. The result owns its values.
[[nodiscard]] Cells embedding_of(const io::Dataset& input, const PcaOptions& options, Run& run);

}  // namespace skim::cli
