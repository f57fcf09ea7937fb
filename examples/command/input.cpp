#include "input.hpp"

#include "options.hpp"
#include "skim/io/open.hpp"
#include "table_options.hpp"

namespace skim::cli {

namespace {

io::OpenOptions open_options(const GivenOptions& given) {
    io::OpenOptions options;
    check_usage([&] {
        set_options(options.table(), given, "an input");
        options.check();
    });
    return options;
}

}  // namespace

OptionGroup InputArguments::options() {
    OptionGroup group{
        "Input (the format and layout are worked out from the file, unless given)",
        {text("INPUT", "FILE", path, "h5ad, 10x folder or h5, mtx, npy, CSV or TSV; - for standard input")}};
    io::OpenOptions defaults;
    return group.add(options_of(defaults.table(), given));
}

std::vector<std::string> InputArguments::files() const {
    return io::input_files(path, open_options(given));
}

io::Dataset InputArguments::open(Run& run, const io::StoredSketch* sketch) const {
    io::OpenOptions options = open_options(given);
    if (sketch != nullptr) {
        sketch->choose_matrix(options, path);
    }
    io::Dataset input = io::open(path, options, run.working());
    run.console.say(message("read ", counted(input.rows(), "cell"), " and ",
                            counted(input.cols(), input.counts ? "gene" : "column"), " from ", input.source()));
    run.console.say_all(input.notes);
    return input;
}

Option MetaArguments::option() {
    return input_file("--meta", "TABLE", path,
                      "Labels of cells: a table with a header and names first, or an h5ad; by default INPUT's obs");
}

std::vector<io::Annotation> MetaArguments::read(const io::Dataset& input, std::vector<std::string> columns,
                                                const io::Required& required) const {
    std::erase(columns, "");
    if (!path.empty()) {
        return io::read_annotations(path, input, columns, required);
    }
    if (!columns.empty() && !input.read_obs) {
        throw UsageError(message("the column '", columns[0], "' needs a table; give one with --meta"));
    }
    return io::read_annotations(input, columns);
}

}  // namespace skim::cli
