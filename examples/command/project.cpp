#include "skim/project.hpp"

#include <memory>

#include "filters.hpp"
#include "input.hpp"
#include "options.hpp"
#include "preprocess.hpp"
#include "skim/io/projection_tables.hpp"
#include "skim/io/result_tables.hpp"
#include "skim/scaling/gather.hpp"
#include "table_options.hpp"

namespace skim::cli {
namespace {

struct ProjectArguments {
    InputArguments input;
    CommonArguments common;
    FilterArguments filters;
    MetaArguments meta;
    std::string sketch;
    std::vector<std::string> labels;
    std::string values;
    std::string umap;
    GivenOptions given;
    PreprocessArguments preprocess;
    std::string pca_output;
    bool refit = false;

    [[nodiscard]] bool has_analysis() const { return !labels.empty() || !values.empty() || !umap.empty(); }
};

OptionGroup projection_options(ProjectArguments& arguments) {
    OptionGroup group{
        "Projection",
        {input_file("--sketch", "FILE", arguments.sketch,
                    "A subset or metacells as h5ad, a sketch's table, or a list of cell names"),
         arguments.meta.option(),
         texts("--label", "COLUMN", arguments.labels, "A column of the sketch's labels; may be repeated"),
         input_file("--values", "TABLE", arguments.values,
                    "Numbers of the sketch, such as pseudotime or corrected PCs: a table, or FILE.h5ad:KEY"),
         input_file("--umap", "TABLE", arguments.umap,
                    "The sketch's UMAP, as a table or an h5ad, to place all cells in")}};
    return group.add(options_of(ProjectOptions{}.table(), arguments.given));
}

OptionGroup own_pca_options(ProjectArguments& arguments) {
    OptionGroup group = arguments.preprocess.options();
    group.options.push_back(flag("--refit", arguments.refit,
                                 "Vote in a PCA of the sketch alone, as Seurat does: 30 components of 2000 genes"));
    group.options.push_back(text("--pca", "FILE", arguments.pca_output, "Also write every cell's components"));
    return group;
}

ProjectOptions check_project(const ProjectArguments& arguments) {
    refuse_if(arguments.sketch.empty(), "give the sketch with --sketch");
    refuse_if(arguments.labels.empty() && !arguments.meta.path.empty(),
              "say with --label which column of --meta to project");
    refuse_if(!arguments.has_analysis() && (arguments.pca_output.empty() || arguments.common.output != "-"),
              "there is nothing to project: give --label, --values or --umap");
    (void)check_usage([&] { return pca_options(arguments.preprocess.unread()); });
    ProjectOptions options;
    check_usage([&] { set_options(options.table(), arguments.given, "a projection"); });
    refuse_if(options.carry != Carry::automatic && arguments.values.empty(), "--carry needs --values");
    return options;
}

/// Each column comes from --meta if that is given, and otherwise from the sketch if it has it.
std::vector<io::Annotation> read_labels(const ProjectArguments& arguments, const io::StoredSketch& sketch,
                                        const io::Dataset& input, std::span<const Index> rows) {
    if (!arguments.meta.path.empty() || !sketch.is_h5ad()) {
        return arguments.meta.read(input, arguments.labels, {.cells = rows, .columns = arguments.labels});
    }
    std::vector<io::Annotation> columns;
    for (const std::string& label : arguments.labels) {
        const bool from_input = !sketch.has_column(label) && std::ranges::count(input.obs_columns, label) > 0;
        columns.push_back(MetaArguments{from_input ? "" : arguments.sketch}.read(
            input, {label}, {.cells = rows, .columns = {label}})[0]);
    }
    return columns;
}

SketchAnalysis read_analysis(const ProjectArguments& arguments, const io::StoredSketch& sketch,
                             const io::Dataset& input, std::span<const Index> rows, io::AnalysisHeadings& headings,
                             Console& console) {
    SketchAnalysis analysis;
    const std::string meta = !arguments.meta.path.empty() ? io::input_name(arguments.meta.path)
                             : sketch.is_h5ad()           ? arguments.sketch
                                                          : input.file;
    for (const io::Annotation& column : read_labels(arguments, sketch, input, rows)) {
        headings.labels.push_back(column.name);
        analysis.labels.push_back(io::labels_of(column, rows, meta));
        if (const Index missing = std::ranges::count(analysis.labels.back(), ""); missing > 0) {
            console.say(message(column.name, ": no label, and so no vote, for ", counted(missing, "sketch cell")));
        }
    }
    if (!arguments.labels.empty() && !arguments.given.contains("neighbours") && !arguments.refit) {
        analysis.members = sketch.members(input, rows);
    }
    if (!arguments.labels.empty()) {
        console.say(analysis.members.empty() ? "the nearest sketch cells vote on each label"
                                             : "each cell takes the label of its pick");
    }
    if (!arguments.values.empty()) {
        io::CellValues table = io::read_cell_values(arguments.values, input, rows, /*allow_missing=*/true);
        analysis.values = std::move(table.values);
        headings.values = std::move(table.columns);
    }
    if (!arguments.umap.empty()) {
        io::CellValues table = io::read_umap(arguments.umap, input, rows);
        analysis.umap = std::move(table.values);
        headings.umap = std::move(table.columns);
    }
    return analysis;
}

/// The cells in the space to project in.
Cells cells_for(const ProjectArguments& arguments, const io::StoredSketch& sketch, const io::Dataset& input,
                std::span<const Index> rows, std::span<const Index> dropped, Run& run) {
    if (input.embedding && !arguments.pca_output.empty()) {
        throw io::FileError(input.source(), "this is an embedding, which has no gene loadings; --pca needs counts, ",
                            "which --counts reads");
    }
    if (!arguments.refit) {
        return space_of(sketch, input, arguments.preprocess, dropped, run);
    }
    const PcaOptions options = pca_options(arguments.preprocess.for_input(input, run.console), sketch_pca_options());
    const PcaModel model = fit_sketch_pca(input.counts.value(), rows, options, run.working());
    run.console.say(message("fitted ", counted(model.components(), "component"), " of ",
                            counted(std::ssize(model.genes), "gene"), " on the sketch"));
    return Cells::owning(project_pca(model, *input.counts, run.working()));
}

void tell_outcome(const io::AnalysisHeadings& headings, const Projector& projector, const Projection& projection,
                  Console& console) {
    for (std::size_t column = 0; column < headings.labels.size(); ++column) {
        const ProjectedLabels& labels = projection.labels[column];
        if (const auto lost = labels.without_wins(); !lost.empty() && lost.size() < labels.names.size()) {
            console.say(
                message(headings.labels[column], ": no cell outside the sketch got ", io::detail::listing(lost)));
        }
    }
    std::vector<std::string> corrections;
    std::vector<std::string> means;
    for (std::size_t column = 0; column < headings.values.size(); ++column) {
        (projector.corrections()[column].sign != 0 ? corrections : means).push_back(headings.values[column]);
    }
    if (!corrections.empty()) {
        console.say("carried as a correction of the embedding: " + io::detail::listing(corrections));
    }
    if (!means.empty()) {
        console.say("carried as the neighbours' mean: " + io::detail::listing(means));
    }
}

void run_project(ProjectArguments& arguments) {
    const ProjectOptions options = check_project(arguments);
    if (arguments.refit) {
        arguments.input.given["counts"] = true;
    }
    arguments.filters.check();
    Run run(arguments.common, arguments.input.files());
    io::Output* output = run.add_text(arguments.has_analysis() ? arguments.common.output : "");
    io::Output* pca_output = run.add_text(arguments.pca_output);

    const io::StoredSketch sketch(arguments.sketch);
    const io::Dataset input = arguments.input.open(run, &sketch);
    const std::vector<Index> rows = sketch.picks(input).indices;
    io::AnalysisHeadings headings;
    SketchAnalysis analysis = read_analysis(arguments, sketch, input, rows, headings, run.console);

    analysis.dropped = arguments.filters.dropped(input, run, &sketch);
    const Cells cells = cells_for(arguments, sketch, input, rows, analysis.dropped, run);
    if (pca_output != nullptr) {
        io::write_pcs(*pca_output, gather_rows({cells, {}}, all_rows(cells.rows()), run.working()), input.cell_names,
                      run.writing());
    }
    if (output != nullptr) {
        const Projector projector = fit_projector(cells, rows, std::move(analysis), options, run.working());
        const Projection projection = projector(cells, 0, run.working());
        tell_outcome(headings, projector, projection, run.console);
        io::write_projection(*output, projection, headings, input.rows(), input.cell_names, run.writing());
    }
    run.outputs.commit();
    run.console.say(message("projected ", counted(std::ssize(rows), "sketch cell"), " onto ", input.rows()));
}

Command project_command() {
    const auto arguments = std::make_shared<ProjectArguments>();
    return {"project",
            "Carry a sketch's labels, values and UMAP to every cell, and write them as cell,label,score,distance",
            {projection_options(*arguments), own_pca_options(*arguments), arguments->common.options(),
             arguments->filters.options(), arguments->input.options()},
            [arguments] { run_project(*arguments); }};
}

const Subcommand project_subcommand(4, project_command);

}  // namespace
}  // namespace skim::cli
