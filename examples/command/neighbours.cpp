#include <memory>
#include <string>
#include <vector>

#include "input.hpp"
#include "options.hpp"
#include "preprocess.hpp"

namespace skim::cli {
namespace {

struct NeighboursArguments {
    InputArguments input;
    CommonArguments common;
    PreprocessArguments preprocess;
    std::string sketch;
};

void run_neighbours(const NeighboursArguments& arguments) {
    refuse_if(arguments.sketch.empty(), "give the subset or the metacells with --sketch");
    (void)check_usage([&] { return pca_options(arguments.preprocess.unread()); });
    Run run(arguments.common, arguments.input.files());
    io::Output* output = run.add_h5ad(arguments.common.output);

    const io::StoredSketch sketch(arguments.sketch);
    const io::Dataset input = arguments.input.open(run, &sketch);
    const std::vector<Index> rows = sketch.rows(input);
    const Provenance provenance{.key = sketch.key(), .space = io::matrix_name(input), .seed = arguments.common.seed};
    const Slots slots = neighbour_slots(
        space_of(sketch, input, arguments.preprocess, sketch.dropped(input).value_or(std::vector<Index>()), run), rows,
        sketch.members(input, rows), provenance, run.working());

    run.console.say_all(sketch.write_with(*output, input, slots));
    run.outputs.commit();
    run.console.say(message("made the graphs of ", counted(std::ssize(rows), "pick")));
}

Command neighbours_command() {
    const auto arguments = std::make_shared<NeighboursArguments>();
    return {"neighbours",
            "Make a sketch's graphs again in another embedding of all cells, and write it to the h5ad that -o names",
            {{"Graphs", {input_file("--sketch", "FILE.h5ad", arguments->sketch, "A subset, or metacells")}},
             arguments->common.options(),
             arguments->input.options(),
             arguments->preprocess.options()},
            [arguments] { run_neighbours(*arguments); }};
}

const Subcommand neighbours_subcommand(7, neighbours_command);

}  // namespace
}  // namespace skim::cli
