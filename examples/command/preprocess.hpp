#pragma once

#include <span>
#include <string>
#include <vector>

#include "run.hpp"
#include "skim/io/dataset/dataset.hpp"
#include "skim/io/stored_sketch.hpp"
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

/// Says what a PCA was made of.
void say_pca(const PcaModel& model, const PcaOptions& options, Console& console);

/// The PCA of the counts of `input`.
[[nodiscard]] PcaResult pca_of(const io::Dataset& input, const PcaOptions& options, std::span<const Index> dropped,
                               Run& run);

/// The cells in the space that a sketch was drawn in. For counts that it has no PCA for, or if the call has options for
/// one, that is the PCA of `skim pca`. The result owns its values.
[[nodiscard]] Cells space_of(const io::StoredSketch& sketch, const io::Dataset& input,
                             const PreprocessArguments& arguments, std::span<const Index> dropped, Run& run);

}  // namespace skim::cli
