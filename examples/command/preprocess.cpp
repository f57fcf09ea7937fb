#include "preprocess.hpp"

#include <utility>

#include "options.hpp"
#include "skim/io/lists.hpp"
#include "skim/preprocess/pca.hpp"
#include "skim/preprocess/variable_genes.hpp"
#include "table_options.hpp"

namespace skim::cli {

OptionGroup PreprocessArguments::options(const OptionTable& table) {
    OptionGroup group{"Counts", options_of(table, given)};
    group.options.push_back(input_file("--features", "FILE", features, "Use these genes: ids or symbols, one a line"));
    return group;
}

GivenOptions PreprocessArguments::unread() const {
    GivenOptions all = given;
    if (!features.empty()) {
        all["features"] = std::vector<Index>();
    }
    return all;
}

GivenOptions PreprocessArguments::for_input(const io::Dataset& input, Console& console) const {
    GivenOptions all = unread();
    if (input.embedding) {
        refuse_if(!options_among(all, PcaOptions{}.table()).empty(),
                  message(input.source(), " was read as an embedding, so the options for genes and PCA do not ",
                          "apply; add --counts to use counts"));
        return all;
    }
    refuse_if(input.normalised && all.contains("total"),
              message(input.source(), " is normalised already, so --total does not apply"));
    all["normalised"] = input.normalised;
    if (!features.empty()) {
        io::GeneList list = io::read_gene_list(features, input);
        console.say_all(list.notes);
        all["features"] = std::move(list.genes);
    }
    return all;
}

void choose_leverage_genes(LeverageOptions& options, const io::Dataset& input, bool by_group, Run& run) {
    if (input.counts && by_group && options.genes.list.empty()) {
        run.console.say(
            message("scoring each group on up to ", counted(options.genes.count, "variable gene"), " of its own"));
    } else if (input.counts) {
        options.genes.list = choose_genes(*input.counts, options.genes, run.working());
        run.console.say(message("scoring on ", counted(std::ssize(options.genes.list), "gene")));
    }
}

void say_pca(const PcaModel& model, const PcaOptions& options, Console& console) {
    console.say(
        message("took ", counted(model.components(), "principal component"), " of ",
                counted(std::ssize(model.genes), options.genes.list.empty() ? "variable gene" : "listed gene")));
}

PcaResult pca_of(const io::Dataset& input, const PcaOptions& options, std::span<const Index> dropped, Run& run) {
    PcaResult result = pca_without(input.counts.value(), dropped, options, run.working());
    say_pca(result.model, options, run.console);
    return result;
}

Cells space_of(const io::StoredSketch& sketch, const io::Dataset& input, const PreprocessArguments& arguments,
               std::span<const Index> dropped, Run& run) {
    const PcaOptions options = pca_options(arguments.for_input(input, run.console));
    const std::optional<Cells> drawn = arguments.unread().empty() ? sketch.space(input, run.working()) : std::nullopt;
    return drawn ? *drawn : Cells::owning(pca_of(input, options, dropped, run).embedding);
}

}  // namespace skim::cli
