#include "skim/preprocess/pca.hpp"

#include <memory>

#include "filters.hpp"
#include "input.hpp"
#include "options.hpp"
#include "preprocess.hpp"
#include "skim/io/result_tables.hpp"

namespace skim::cli {
namespace {

struct PcaArguments {
    InputArguments input;
    CommonArguments common;
    FilterArguments filters;
    PreprocessArguments preprocess;
    std::string loadings;
};

void run_pca(PcaArguments& arguments) {
    (void)check_usage([&] { return pca_options(arguments.preprocess.unread()); });
    refuse_if(arguments.input.given.contains("embedding"), "this needs counts, so --embedding cannot be given");
    arguments.input.given["counts"] = true;
    arguments.filters.check();
    Run run(arguments.common, arguments.input.files());
    io::Output* output = run.add_text(arguments.common.output);
    io::Output* loadings = run.add_text(arguments.loadings);

    const io::Dataset input = arguments.input.open(run);
    const PcaResult result = pca_of(input, pca_options(arguments.preprocess.for_input(input, run.console)),
                                    arguments.filters.dropped(input, run), run);
    if (loadings != nullptr) {
        io::write_loadings(*loadings, result.model, input.gene_ids, run.writing());
    }
    io::write_pcs(*output, result.embedding, input.cell_names, run.writing());
    run.outputs.commit();
}

Command pca_command() {
    const auto arguments = std::make_shared<PcaArguments>();
    OptionGroup counts = arguments->preprocess.options();
    counts.options.push_back(
        text("--loadings", "FILE", arguments->loadings, "Also write the model, as gene,mean,deviation,PC1,..."));
    return {"pca",
            "Normalise counts, choose variable genes, scale them, and write cell,PC1,...",
            {counts, arguments->common.options(), arguments->filters.options(), arguments->input.options()},
            [arguments] { run_pca(*arguments); }};
}

const Subcommand pca_subcommand(2, pca_command);

}  // namespace
}  // namespace skim::cli
