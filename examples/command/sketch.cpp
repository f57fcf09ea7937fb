#include <memory>
#include <optional>

#include "filters.hpp"
#include "groups.hpp"
#include "input.hpp"
#include "options.hpp"
#include "pooling.hpp"
#include "preprocess.hpp"
#include "report.hpp"
#include "skim/io/dataset/picked_rows.hpp"
#include "skim/io/result_tables.hpp"
#include "skim/io/subset.hpp"
#include "skim/sketch.hpp"
#include "table_options.hpp"

namespace skim::cli {
namespace {

struct SketchArguments {
    InputArguments input;
    CommonArguments common;
    FilterArguments filters;
    MetaArguments meta;
    GroupArguments groups;
    PreprocessArguments preprocess;
    ReportArguments report;
    std::optional<Index> size;
    std::optional<double> fraction;
    std::vector<std::string> labels;
    std::string details;
    std::string subset;
    std::string metacells;
    std::optional<Method> named_method;

    [[nodiscard]] Method method() const { return named_method.value_or(default_method(preprocess.given)); }
};

OptionGroup main_options(SketchArguments& arguments) {
    std::vector<std::pair<std::string, Method>> names;
    for (const MethodEntry& entry : methods()) {
        names.emplace_back(entry.name, entry.method);
    }
    return {
        "Sketch",
        {number("-n,--cells", "CELLS", arguments.size, "How many cells to pick [a tenth, but from 500 to 5000]"),
         number("--fraction", "F", arguments.fraction, "Or what share of them, above 0 and at most 1"),
         choice<Method>("--method", "NAME", arguments.named_method, names,
                        "How to pick; by default refined, or the method of a given option"),
         arguments.meta.option(),
         text("--details", "FILE", arguments.details, "Also write a table with a row for every input cell"),
         text("--subset", "FILE", arguments.subset,
              "Also write the picked cells' data: .h5ad, .npy, .csv, or a 10x folder/"),
         text("--metacells", "FILE.h5ad", arguments.metacells, "Also write the summed counts of each pick's members")}};
}

OptionGroup tuning_options(GivenOptions& given) {
    OptionGroup group{"Tuning (each option belongs to one method)", {}};
    SketchOptions defaults;
    for (const MethodEntry& entry : methods()) {
        group.add(options_of(entry.table(defaults), given, message(entry.name, ": ")));
    }
    return group;
}

void check_sketch(const SketchArguments& arguments) {
    refuse_if(arguments.size && arguments.fraction, "give the size of the sketch with either -n or --fraction");
    refuse_if(arguments.size.value_or(1) < 1, message("-n must be at least 1, but is ", arguments.size.value_or(1)));
    refuse_if(!arguments.meta.path.empty() && arguments.groups.by.empty() && arguments.labels.empty(),
              "say which column of --meta to use: with --by to share the picks among its groups, or with --label to "
              "count them");
    check_usage([&] {
        (void)size_for_fraction(arguments.fraction.value_or(1), 1);
        (void)sketch_options(arguments.method(), arguments.preprocess.unread(), true);
    });
    arguments.groups.check();
    arguments.report.check();
}

Index sketch_size(const SketchArguments& arguments, Index cells, GroupOptions& groups) {
    if (arguments.size > cells) {
        throw io::FileError(io::input_name(arguments.input.path), "cannot pick ", *arguments.size, " cells from only ",
                            cells);
    }
    return settle_size(arguments.size, arguments.fraction, cells, !arguments.filters.given.empty(), groups);
}

void say_outcome(const SketchArguments& arguments, const SketchResult& result, Index cells,
                 std::span<const io::Annotation> columns, Console& console) {
    for (const io::Annotation& column : columns) {
        if (&column == &columns.back() || column.name != columns.back().name) {
            say_shares(column, result, console);
        }
    }
    const auto unscored = [&](Index row) { return !result.leverage.empty() && result.leverage[row] == 0; };
    if (const Index count = std::ranges::count_if(result.indices, unscored); count > 0) {
        console.say(message("too few cells have a leverage above zero, so ", count, count == 1 ? " was" : " were",
                            " drawn at random"));
    }
    console.say(message("picked ", counted(std::ssize(result.indices), "cell"), " of ", cells, " by the method ",
                        method_entry(arguments.method()).name,
                        arguments.size || arguments.fraction ? "" : "; -n sets another size"));
}

SketchOptions options_for(const SketchArguments& arguments, const io::Dataset& input,
                          std::span<const io::Annotation> columns, Run& run) {
    const bool grouped = !arguments.groups.by.empty();
    SketchOptions options =
        sketch_options(arguments.method(), arguments.preprocess.for_input(input, run.console), true);
    options.seed = arguments.common.seed;
    options.threads = run.threads;
    options.progress = run.console.progress();
    options.groups = arguments.groups.read(input, grouped ? &columns.back() : nullptr);
    options.groups.dropped = arguments.filters.dropped(input, run);
    if (options.method == Method::leverage && options.groups.dropped.empty()) {
        choose_leverage_genes(options.leverage, input, grouped, run);
    }
    return options;
}

Provenance provenance_of(const SketchArguments& arguments, const io::Dataset& input, const SketchOptions& options) {
    GivenOptions given = arguments.preprocess.given;
    given.merge(options_among(arguments.input.given, Normalisation{}.table()));
    given.merge(GivenOptions(arguments.filters.given));
    if (!arguments.groups.by.empty()) {
        given["by"] = arguments.groups.by;
    }
    return {.inputs = {input.file},
            .space = io::matrix_name(input),
            .method = std::string(method_entry(options.method).name),
            .seed = options.seed,
            .options = std::move(given),
            .gene_names = input.gene_symbols.strings()};
}

void run_sketch(const SketchArguments& arguments) {
    check_sketch(arguments);
    const io::SubsetFormat format = check_usage([&] { return io::subset_format(arguments.subset); });
    arguments.filters.check();
    Run run(arguments.common, arguments.input.files());
    io::Output* output = run.add_text(arguments.common.output);
    io::Output* details = run.add_text(arguments.details);
    io::Output* report = run.add_text(arguments.report.path);
    io::Output* subset =
        arguments.subset.empty() ? nullptr : &run.outputs.add(arguments.subset, io::output_kind(format));
    io::Output* metacells = run.add_h5ad(arguments.metacells);
    const bool analysed = subset != nullptr && format == io::SubsetFormat::h5ad;

    // All is read first, so that what is missing shows before the long work.
    const io::Dataset input = arguments.input.open(run);
    std::vector<std::string> headings = arguments.labels;
    headings.push_back(arguments.groups.by);  // Last, where `options_for` looks for it.
    const std::vector<io::Annotation> columns =
        arguments.meta.read(input, headings, {.all = !arguments.groups.by.empty(), .columns = arguments.labels});
    const std::optional<Cells> umap = arguments.report.read_umap(input);
    const bool needs_counts = subset != nullptr && format == io::SubsetFormat::tenx_folder && !input.counts;
    const auto counts = needs_counts ? std::optional(io::counts_beside(input, run.working())) : std::nullopt;
    const auto pooling = metacells != nullptr ? std::make_optional<Pooling>(input, columns, run) : std::nullopt;

    SketchOptions options = options_for(arguments, input, columns, run);
    options.keep_feedback = report != nullptr;
    options.find_members =
        analysed || details != nullptr || metacells != nullptr || (report != nullptr && input.counts);
    const Index size = sketch_size(arguments, input.rows(), options.groups);
    const SketchResult result =
        input.counts ? sketch(*input.counts, size, options) : sketch(input.embedding.value(), size, options);
    if (result.pca.model.components() > 0) {
        say_pca(result.pca.model, options.pca, run.console);
    }

    const Cells cells = input.embedding.value_or(Cells(result.pca.embedding));
    const Provenance provenance = provenance_of(arguments, input, options);
    if (report != nullptr) {
        write_report(*report, {input, cells, columns, umap}, result, options, provenance.method);
    }
    if (subset != nullptr) {
        const Slots slots =
            analysed ? subset_slots(result, cells, provenance, input.counts && io::pcs_beside(input), run.working())
                     : Slots();
        run.console.say_all(io::write_subset(*subset, counts ? *counts : input, result,
                                             arguments.subset == "-" ? run.writing() : run.working(), slots));
    }
    if (pooling) {
        const Slots slots =
            metacell_slots(result, cells, provenance, pooling->sources(options.pca.normalisation.total), run.working());
        pooling->write(*metacells, io::detail::names_or_indices(input.cell_names, result.indices), slots, run.console);
    }
    if (details != nullptr) {
        io::write_details(*details, result, input.rows(), input.cell_names, run.writing());
    }
    // The sketch goes last, because standard output cannot be taken back if another output fails.
    io::write_sketch(*output, result, input.cell_names, run.writing());
    run.outputs.commit();
    say_outcome(arguments, result, input.rows() - std::ssize(options.groups.dropped), columns, run.console);
}

Command sketch_command() {
    const auto arguments = std::make_shared<SketchArguments>();
    OptionGroup report = arguments->report.options();
    report.options.push_back(
        texts("--label", "COLUMN", arguments->labels, "Count the picks of each type in this column of --meta or obs"));
    return {"sketch",
            "Pick a subset of cells that keeps the rare types, and write it as index,cell,weight",
            {main_options(*arguments), arguments->common.options(), arguments->filters.options(),
             arguments->groups.options(), report, arguments->input.options(), arguments->preprocess.options(),
             tuning_options(arguments->preprocess.given)},
            [arguments] { run_sketch(*arguments); }};
}

const Subcommand sketch_subcommand(1, sketch_command);

}  // namespace
}  // namespace skim::cli
