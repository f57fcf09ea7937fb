#include "input.hpp"

#include <hdf5.h>

#include "options.hpp"
#include "skim/io/open.hpp"

namespace skim::cli {

OptionGroup InputArguments::options() {
    io::TextOptions& layout = open_options.text;
    return {
        "Input (the format and layout are worked out from the file, unless given)",
        {text("INPUT", "FILE", path, "h5ad, 10x folder or h5, mtx, npy, CSV or TSV; - for standard input"),
         text("--embedding", "KEY", open_options.embedding,
              "The obsm entry to use [X_pca], or X for the matrix as it is"),
         flag("--counts", open_options.counts, "Use counts, even where the file would give an embedding"),
         text("--layer", "NAME", open_options.layer, "Use the counts in this matrix of an h5ad: X, raw or a layer"),
         flag("--normalised", open_options.normalised, true, "Use counts, which are log-normalised already"),
         flag("--not-normalised", open_options.normalised, false, "Use counts, and normalise them even if not whole"),
         text("--genome", "NAME", open_options.genome, "The genome to read from a 10x h5 file"),
         text("--feature-type", "TYPE", open_options.feature_type,
              "The 10x features to read, or all [Gene Expression]"),
         text("--barcodes", "FILE", open_options.barcodes, "The cell names of an mtx, if not found beside it"),
         text("--features-file", "FILE", open_options.features, "The gene names of an mtx, if not found beside it"),
         choice<char>("--separator", "NAME", layout.separator,
                      {{"comma", ','}, {"tab", '\t'}, {"semicolon", ';'}, {"space", ' '}}, "Between fields"),
         choice<char>("--decimal", "NAME", layout.decimal, {{"point", '.'}, {"comma", ','}}, "The decimal mark"),
         flag("--header", layout.header, true, "The first row names the columns"),
         flag("--no-header", layout.header, false, "The first row is data"),
         flag("--names", layout.names, true, "The first column names the rows"),
         flag("--no-names", layout.names, false, "The first column is data"),
         texts("--ignore-column", "COLUMN", layout.ignored_columns,
               "Leave out a column, by name or position from 1; may be repeated"),
         flag("--all-columns", layout.all_columns,
              "Keep columns that look like labels or cells, and rows that look like genes"),
         flag("--genes-in-rows", layout.genes_in_rows, "The file has one column a cell")}};
}

std::vector<std::string> InputArguments::files() const {
    check_usage([&] { open_options.check(); });
    return io::input_files(path, open_options);
}

io::Dataset InputArguments::open(Run& run) const {
    H5dont_atexit();  // After a failed write, such as to a full disk, HDF5 1.10 crashes in its own clean-up.
    io::Dataset input = io::open(path, open_options, run.working());
    run.console.say(message("read ", counted(input.rows(), "cell"), " and ",
                            counted(input.cols(), input.counts ? "gene" : "column"), " from ", input.source()));
    run.console.say_all(input.notes);
    return input;
}

Option MetaArguments::option() {
    return input_file("--meta", "TABLE", path,
                      "Labels of cells, with a header and names first; by default an h5ad's obs");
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
