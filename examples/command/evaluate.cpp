#include "skim/evaluate.hpp"

#include <memory>
#include <nlohmann/json.hpp>

#include "filters.hpp"
#include "input.hpp"
#include "options.hpp"
#include "preprocess.hpp"
#include "report.hpp"
#include "table_options.hpp"

namespace skim::cli {
namespace {

using Json = nlohmann::ordered_json;

struct EvaluateArguments {
    InputArguments input;
    CommonArguments common;
    FilterArguments filters;
    PreprocessArguments preprocess;
    MetaArguments meta;
    ReportArguments report;
    std::string sketch;
    std::string label;
    std::string by;
    GivenOptions given;
};

OptionGroup evaluate_options(EvaluateArguments& arguments) {
    OptionGroup group{
        "Evaluate",
        {input_file("--sketch", "FILE", arguments.sketch, "The sketch: index,cell,weight, an h5ad, or a list of names"),
         arguments.meta.option(), text("--label", "COLUMN", arguments.label, "Count the cell types in this column"),
         text("--by", "COLUMN", arguments.by, "Also count the groups, such as samples, in this one")}};
    return group.add(options_of(EvaluateOptions{}.table(), arguments.given));
}

EvaluateOptions check_evaluate(const EvaluateArguments& arguments) {
    refuse_if(arguments.sketch.empty(), "give the sketch to evaluate with --sketch");
    refuse_if(!arguments.meta.path.empty() && arguments.label.empty() && arguments.by.empty(),
              "say which column of --meta to count, with --label or --by");
    arguments.report.check();
    (void)check_usage([&] { return pca_options(arguments.preprocess.unread()); });
    EvaluateOptions options;
    check_usage([&] { set_options(options.table(), arguments.given, "an evaluation"); });
    return options;
}

Json distances_json(const Distances& distances) {
    return {{"hausdorff", distances.hausdorff},
            {"robust_hausdorff", distances.robust_hausdorff},
            {"mean_distance", distances.mean},
            {"wasserstein_weighted", distances.wasserstein_weighted.value()},
            {"wasserstein_unweighted", distances.wasserstein_unweighted}};
}

Json composition_json(const io::Annotation& labels, const Evaluation& evaluation) {
    const std::vector<TypeCount> types = evaluation.count_types(labels.codes);
    const auto lost = [&](TypePicks TypeCount::*side) {
        std::vector<std::string> names;
        for (const std::int32_t label : lost_types(types, side)) {
            names.push_back(labels.levels[label]);
        }
        return Json(names);
    };
    const auto held = [](const TypePicks& picks) {
        return Json{{"picks", picks.picks}, {"enrichment", picks.enrichment}, {"weight", picks.weight}};
    };
    Json counts = Json::array();
    for (const TypeCount& type : types) {
        counts.push_back({{"name", type.label < 0 ? Json() : Json(labels.levels[type.label])},
                          {"cells", type.cells},
                          {"sketch", held(type.sketch)},
                          {"uniform", held(type.uniform)}});
    }
    return {{"column", labels.name},
            {"lost", {{"sketch", lost(&TypeCount::sketch)}, {"uniform", lost(&TypeCount::uniform)}}},
            {"counts", std::move(counts)}};
}

/// @param types Null without --label.
Json verdict_json(const io::Dataset& input, const Evaluation& evaluation, const io::Annotation* types) {
    const Verdict& verdict = evaluation.verdict;
    const std::vector<std::string> names = typical_names(input, evaluation);
    Json groups = Json::array();
    for (const MissedGroup& group : verdict.poorly_covered) {
        groups.push_back({{"cells", group.rows.size()},
                          {"index", group.typical},
                          {"cell", names[groups.size()]},
                          {"distance", group.distance},
                          {"spread", group.spread}});
        if (types != nullptr) {
            const std::int32_t label = commonest_label(group.rows, types->codes);
            groups.back()["label"] = label < 0 ? Json() : Json(types->levels[label]);
        }
    }
    return {{"enough", verdict.enough},
            {"suggested_size", verdict.suggested_size},
            {"missed_groups", verdict.missed_groups},
            {"missed_cells", verdict.missed_cells},
            {"poorly_covered", std::move(groups)}};
}

std::string evaluation_text(const io::Dataset& input, const Evaluation& evaluation,
                            std::span<const io::Annotation> labels, const EvaluateArguments& arguments) {
    Json json{{"cells", evaluation.cells},
              {"columns", evaluation.columns},
              {"picks", evaluation.picks.indices.size()},
              {"verdict", verdict_json(input, evaluation, arguments.label.empty() ? nullptr : labels.data())},
              {"seed", arguments.common.seed},
              {"robust_q", evaluation.q},
              {"wasserstein_estimator", evaluation.estimator()},
              {"sketch", distances_json(evaluation.sketch)},
              {"uniform", distances_json(evaluation.uniform)}};
    if (!arguments.label.empty()) {
        json["types"] = composition_json(labels.front(), evaluation);
    }
    if (!arguments.by.empty()) {
        json["groups"] = composition_json(labels.back(), evaluation);
    }
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

void run_evaluate(const EvaluateArguments& arguments) {
    EvaluateOptions options = check_evaluate(arguments);
    arguments.filters.check();
    Run run(arguments.common, arguments.input.files());
    io::Output* page = run.add_text(arguments.report.path);
    io::Output* output = run.add_text(arguments.common.output);

    const io::StoredSketch sketch(arguments.sketch);
    const io::Dataset input = arguments.input.open(run, &sketch);
    const Selection picks = sketch.picks(input);
    const std::vector<io::Annotation> labels = arguments.meta.read(
        input, {arguments.label, arguments.by}, {.cells = picks.indices, .columns = {arguments.label}});
    const std::optional<Cells> umap = arguments.report.read_umap(input);
    options.dropped = arguments.filters.dropped(input, run, &sketch);
    std::erase_if(options.dropped, [&](Index row) { return std::ranges::binary_search(picks.indices, row); });
    const Cells cells = space_of(sketch, input, arguments.preprocess, options.dropped, run);

    options.seed = arguments.common.seed;
    options.threads = run.threads;
    options.progress = run.console.progress();
    const Evaluation evaluation = evaluate(cells, picks, options);
    run.console.clear();

    if (page != nullptr) {
        write_report(*page, {input, cells, labels, umap}, evaluation);
    }
    output->write(evaluation_text(input, evaluation, labels, arguments));
    run.outputs.commit();
}

Command evaluate_command() {
    const auto arguments = std::make_shared<EvaluateArguments>();
    return {"evaluate",
            "Say whether a sketch is large enough, measure it beside a uniform one, and write JSON",
            {evaluate_options(*arguments), arguments->report.options(), arguments->common.options(),
             arguments->filters.options(), arguments->input.options(), arguments->preprocess.options()},
            [arguments] { run_evaluate(*arguments); }};
}

const Subcommand evaluate_subcommand(5, evaluate_command);

}  // namespace
}  // namespace skim::cli
