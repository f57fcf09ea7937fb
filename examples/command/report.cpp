#include "report.hpp"

#include <filesystem>

#include "options.hpp"
#include "skim/io/cell_tables.hpp"
#include "skim/io/open.hpp"
#include "skim/options.hpp"
#include "skim/report.hpp"

namespace skim::cli {
namespace {

/// The call, as a POSIX shell would take it back.
std::string quoted_command_line() {
    constexpr std::string_view plain = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+=.,:/@%";
    std::string line;
    for (const std::string& word : call().words) {
        const std::string quote = word.empty() || word.find_first_not_of(plain) != std::string::npos ? "'" : "";
        line += line.empty() ? quote : " " + quote;
        for (const char letter : word) {
            line += letter == '\'' ? "'\\''" : std::string(1, letter);
        }
        line += quote;
    }
    return line;
}

std::string axis_name(const ReportSubject& subject, Index axis) {
    const io::Dataset& input = subject.input;
    if (axis >= subject.cells.cols() && !subject.umap) {
        return "Random spread";
    }
    if (subject.umap || input.counts || input.part == "obsm/X_pca") {
        return message(subject.umap ? "UMAP " : "PC ", axis + 1);
    }
    const std::string heading(input.gene_ids.empty() ? "" : input.gene_ids[axis]);
    return heading.empty() || io::detail::to_number(heading, '.') ? message("Column ", axis + 1) : heading;
}

void write_page(io::Output& output, const ReportSubject& subject, const Evaluation& evaluation, ReportOptions options) {
    options.input = std::filesystem::path(subject.input.file).filename().string();
    options.command = quoted_command_line();
    for (const io::Annotation& labels : subject.labels) {
        if (std::ranges::count(options.labels, labels.name, &ReportLabels::name) == 0) {
            options.labels.push_back({labels.name, labels.codes, labels.levels});
        }
    }
    options.typical_names = typical_names(subject.input, evaluation);
    options.map = subject.umap;
    options.x_name = axis_name(subject, 0);
    options.y_name = axis_name(subject, 1);
    output.write(report(subject.cells, evaluation, options));
}

}  // namespace

OptionGroup ReportArguments::options() {
    return {
        "Report",
        {text("--report", "FILE.html", path, "Also write a web page that shows what the sketch kept"),
         input_file("--umap", "TABLE", umap, "Draw its map from these two columns for every cell, or this obsm key")}};
}

void ReportArguments::check() const {
    refuse_if(path.empty() && !umap.empty(), "--umap only draws the map of a report; give --report too");
}

std::optional<Cells> ReportArguments::read_umap(const io::Dataset& input) const {
    if (umap.empty()) {
        return std::nullopt;
    }
    if (!input.h5ad || umap == "-" || std::filesystem::exists(umap)) {
        return Cells::owning(io::read_umap(umap, input, all_rows(input.rows())).values);
    }
    Cells map = io::open_beside(input, {.embedding = umap}).embedding.value();
    if (map.cols() < 2 || map.cols() > 3) {
        throw io::FileError(umap, "a UMAP has 2 or 3 columns of numbers, but this has ", map.cols());
    }
    return map;
}

std::vector<std::string> typical_names(const io::Dataset& input, const Evaluation& evaluation) {
    std::vector<std::string> names;
    for (const MissedGroup& group : evaluation.verdict.poorly_covered) {
        names.emplace_back(input.cell_names.empty() ? std::to_string(group.typical)
                                                    : std::string(input.cell_names[group.typical]));
    }
    return names;
}

void write_report(io::Output& output, const ReportSubject& subject, const SketchResult& result,
                  const SketchOptions& options, std::string method) {
    const Evaluation evaluation = evaluate(subject.cells, result,
                                           {.seed = options.seed,
                                            .threads = options.threads,
                                            .progress = options.progress,
                                            .dropped = options.groups.dropped});
    write_page(output, subject, evaluation,
               {.method = std::move(method),
                .filtered = result.filtered,
                .feedback = result.feedback,
                .stride = static_cast<int>(options.autoencoder.stride)});
}

void write_report(io::Output& output, const ReportSubject& subject, const Evaluation& evaluation) {
    write_page(output, subject, evaluation, {});
}

}  // namespace skim::cli
