#include "preprocess.hpp"

#include <utility>

#include "options.hpp"
#include "skim/io/lists.hpp"
#include "skim/preprocess/pca.hpp"

namespace skim::cli {
namespace {

/// Sets what `PcaOptions` and `LeverageOptions` share.
template <typename Options>
Options with_gene_arguments(Options options, const PreprocessArguments& arguments) {
    options.genes.count = arguments.genes.value_or(options.genes.count);
    options.genes.span = arguments.span.value_or(options.genes.span);
    options.normalisation.total = arguments.total.value_or(options.normalisation.total);
    return options;
}

PcaOptions with_arguments(PcaOptions options, const PreprocessArguments& arguments) {
    options.components = arguments.components.value_or(options.components);
    options.clip = arguments.clip.value_or(options.clip);
    return with_gene_arguments(std::move(options), arguments);
}

LeverageOptions with_arguments(LeverageOptions options, const PreprocessArguments& arguments) {
    options.rank = arguments.rank.value_or(options.rank);
    options.estimate = arguments.estimate;
    options.buckets = arguments.buckets.value_or(options.buckets);
    options.distortion = arguments.distortion.value_or(options.distortion);
    return with_gene_arguments(std::move(options), arguments);
}

template <typename Options>
Options for_input(Options options, const PreprocessArguments& arguments, const io::Dataset& input, Console& console) {
    if (input.embedding && (arguments.genes || !arguments.features.empty() || arguments.span || arguments.total ||
                            arguments.components || arguments.clip)) {
        throw UsageError(message(input.source(), " was read as an embedding, so the options for genes and PCA do not ",
                                 "apply; add --counts to use counts"));
    }
    if (input.normalised && arguments.total) {
        throw UsageError(message(input.source(), " is normalised already, so --total does not apply"));
    }
    options.normalisation.done = input.normalised;
    if (!arguments.features.empty()) {
        io::GeneList list = io::read_gene_list(arguments.features, input);
        console.say_all(list.notes);
        options.genes.list = std::move(list.genes);
    }
    return with_arguments(std::move(options), arguments);
}

}  // namespace

OptionGroup PreprocessArguments::gene_options(const std::string& default_genes) {
    return {
        "Counts",
        {number("--genes", "N", genes, message("How many variable genes to use [", default_genes, "]")),
         input_file("--features", "FILE", features, "Or use these genes: ids or symbols, one a line"),
         number("--span", "X", span, message("Smoothing of the trend of gene variance [", GeneOptions{}.span, "]")),
         number("--total", "X", total, message("What a cell's counts are scaled to [", Normalisation{}.total, "]"))}};
}

OptionGroup PreprocessArguments::options(const PcaOptions& defaults) {
    OptionGroup group = gene_options(std::to_string(defaults.genes.count));
    group.options.push_back(
        number("--components", "N", components, message("Principal components [", defaults.components, "]")));
    group.options.push_back(
        number("--clip", "X", clip, message("The most deviations above a gene's mean [", defaults.clip, "]")));
    return group;
}

OptionGroup PreprocessArguments::leverage_options() {
    const LeverageOptions defaults;
    return {
        message("Leverage (on counts, of ", defaults.genes.count, " genes by default)"),
        {number("--rank", "K", rank, message("Score the K leading singular vectors [", defaults.rank, "]")),
         flag("--estimate", estimate, "Give Seurat's CountSketch estimate of full-rank leverage instead"),
         number("--buckets", "N", buckets, message("For --estimate: Seurat's nsketch [", defaults.buckets, "]")),
         number("--distortion", "X", distortion, message("For --estimate: Seurat's eps [", defaults.distortion, "]"))}};
}

void PreprocessArguments::check(bool for_leverage) const {
    refuse_if(!features.empty() && (genes || span), "--features names the genes, so --genes and --span do not apply");
    refuse_if(for_leverage && (components || clip), "leverage needs no PCA, so --components and --clip do not apply");
    refuse_if(!for_leverage && (rank || estimate), "--rank and --estimate need --method leverage");
    refuse_if(estimate && rank, "--estimate is of full-rank leverage, so --rank does not apply");
    refuse_if(!estimate && (buckets || distortion), "--buckets and --distortion need --estimate");
    check_usage([this] {
        with_arguments(PcaOptions{}, *this).check();
        with_arguments(LeverageOptions{}, *this).check();
    });
}

PcaOptions PreprocessArguments::for_pca(const io::Dataset& input, Console& console, PcaOptions defaults) const {
    return for_input(std::move(defaults), *this, input, console);
}

LeverageOptions PreprocessArguments::for_leverage(const io::Dataset& input, bool by_group, Run& run) const {
    LeverageOptions options = for_input(LeverageOptions{}, *this, input, run.console);
    if (input.counts && by_group && options.genes.list.empty()) {
        run.console.say(
            message("scoring each group on up to ", counted(options.genes.count, "variable gene"), " of its own"));
    } else if (input.counts) {
        options.genes.list = choose_genes(*input.counts, options.genes, run.working());
        run.console.say(message("scoring on ", counted(std::ssize(options.genes.list), "gene")));
    }
    return options;
}

PcaResult PreprocessArguments::pca(const io::Dataset& input, Run& run) const {
    PcaResult result = skim::pca(input.counts.value(), for_pca(input, run.console), run.working());
    run.console.say(
        message("took ", counted(result.model.components(), "principal component"), " of ",
                counted(std::ssize(result.model.genes), features.empty() ? "variable gene" : "listed gene")));
    return result;
}

Cells PreprocessArguments::embedding(const io::Dataset& input, Run& run) const {
    if (input.embedding) {
        (void)for_pca(input, run.console);  // Refuses the options that need counts.
        return *input.embedding;
    }
    return Cells::owning(pca(input, run).embedding);
}

}  // namespace skim::cli
