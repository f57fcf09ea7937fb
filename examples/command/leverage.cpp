#include "skim/leverage.hpp"

#include <memory>

#include "input.hpp"
#include "options.hpp"
#include "preprocess.hpp"
#include "skim/io/result_tables.hpp"

namespace skim::cli {
namespace {

struct LeverageArguments {
    InputArguments input;
    CommonArguments common;
    PreprocessArguments preprocess;
    MetaArguments meta;
    std::string by;
};

std::vector<double> score_cells(const LeverageArguments& arguments, const io::Dataset& input, Run& run) {
    const bool by_group = !arguments.by.empty();
    if (by_group && input.embedding) {
        throw UsageError(message("--by needs counts, but ", input.source(), " was read as an embedding; add --counts"));
    }
    const std::vector<std::int32_t> groups =
        by_group ? arguments.meta.read(input, {arguments.by}, {.all = true})[0].codes : std::vector<std::int32_t>();
    LeverageOptions options =
        leverage_options(arguments.preprocess.for_input(input, run.console), input.counts.has_value());
    choose_leverage_genes(options, input, by_group, run);
    return input.counts ? leverage(*input.counts, options, run.working(), groups, arguments.common.seed)
                        : leverage(input.embedding.value(), options, run.working(), arguments.common.seed);
}

void run_leverage(const LeverageArguments& arguments) {
    (void)check_usage([&] { return leverage_options(arguments.preprocess.unread(), true); });
    refuse_if(!arguments.meta.path.empty() && arguments.by.empty(), "--meta needs --by, to name the column of groups");
    Run run(arguments.common, arguments.input.files());
    io::Output* output = run.add_text(arguments.common.output);

    const io::Dataset input = arguments.input.open(run);
    const std::vector<double> scores = score_cells(arguments, input, run);
    io::write_leverage(*output, scores, input.cell_names, run.writing());
    run.outputs.commit();
}

Command leverage_command() {
    const auto arguments = std::make_shared<LeverageArguments>();
    OptionGroup counts = arguments->preprocess.options(LeverageOptions{}.table());
    counts.heading = "Leverage";
    counts.options.push_back(
        text("--by", "COLUMN", arguments->by, "Score each group alone, as Seurat does its layers"));
    counts.options.push_back(arguments->meta.option());
    return {"leverage",
            "Score how much of the data's structure rests on each cell, and write cell,leverage",
            {counts, arguments->common.options(), arguments->input.options()},
            [arguments] { run_leverage(*arguments); }};
}

const Subcommand leverage_subcommand(3, leverage_command);

}  // namespace
}  // namespace skim::cli
