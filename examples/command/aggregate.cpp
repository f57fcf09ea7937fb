#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "filters.hpp"
#include "input.hpp"
#include "options.hpp"
#include "pooling.hpp"
#include "table_options.hpp"

namespace skim::cli {
namespace {

struct AggregateArguments {
    InputArguments input;
    CommonArguments common;
    FilterArguments filters;
    MetaArguments meta;
    std::vector<std::string> by;
    GivenOptions given;
};

void run_aggregate(AggregateArguments& arguments) {
    refuse_if(arguments.by.empty(), "say with --by which cells to pool");
    Normalisation normalisation;
    check_usage([&] { set_options(normalisation.table(), arguments.given, "pooling"); });
    arguments.input.given["counts"] = true;
    arguments.filters.check();
    Run run(arguments.common, arguments.input.files());
    io::Output* output = run.add_h5ad(arguments.common.output);

    const io::Dataset input = arguments.input.open(run);
    const std::vector<io::Annotation> columns = arguments.meta.read(input, arguments.by);
    const Labels groups = combine_labels(columns, arguments.filters.dropped(input, run));
    const Pooling pooling(input, columns, run);
    io::Names names;
    std::ranges::for_each(groups.levels, [&](const std::string& level) { names.push_back(level); });

    pooling.write(*output, names,
                  pooled_slots(pooling.sources(normalisation.total), groups.codes, names.size(), run.working()),
                  run.console);
    run.outputs.commit();
    const Index unlabelled = std::ranges::count(groups.codes, -1);
    run.console.say(
        message("pooled ", counted(input.rows() - unlabelled, "cell"), " in ", counted(names.size(), "group"),
                unlabelled > 0 ? message(", and left out ", unlabelled, " that failed or have no label") : ""));
}

Command aggregate_command() {
    const auto arguments = std::make_shared<AggregateArguments>();
    OptionGroup group{
        "Pseudobulk",
        {texts("--by", "COLUMN", arguments->by, "Pool the cells that agree in this column; may be repeated"),
         arguments->meta.option()}};
    return {"aggregate",
            "Sum the counts of each sample, type or both, and write them to the h5ad that -o names",
            {group.add(options_of(Normalisation{}.table(), arguments->given)), arguments->common.options(),
             arguments->filters.options(), arguments->input.options()},
            [arguments] { run_aggregate(*arguments); }};
}

const Subcommand aggregate_subcommand(6, aggregate_command);

}  // namespace
}  // namespace skim::cli
