#include "skim/report.hpp"

#include <algorithm>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "skim/core/kept_rows.hpp"
#include "skim/report/loss_curves.hpp"
#include "skim/report/map.hpp"
#include "skim/report/tables.hpp"
#include "skim/report/verdict_section.hpp"
#include "skim/version.hpp"

namespace skim {

namespace detail::html {

inline void check(const Cells& map, const Evaluation& evaluation, const ReportOptions& options) {
    const auto check_count = [&](std::string_view what, Index rows) {
        if (rows != evaluation.cells) {
            throw std::invalid_argument(message(what, " has ", rows, " rows for ", evaluation.cells, " cells"));
        }
    };
    check_shape(map);
    check_count("the map", map.rows());
    check_rows(evaluation.picks.indices, map.rows());
    check_rows(evaluation.uniform_picks.indices, map.rows());
    for (const MissedGroup& group : evaluation.verdict.poorly_covered) {
        check_rows(group.rows, map.rows());
        check_range("a typical cell", group.typical, 0, map.rows() - 1);
    }
    if (const Index names = std::ssize(options.typical_names); names > 0) {
        const Index groups = std::ssize(evaluation.verdict.poorly_covered);
        check_range("the number of typical cells' names", names, groups, groups);
    }
    check_range("the number of sets of labels", std::ssize(options.labels), 0, max_report_labels);
    for (const ReportLabels& labels : options.labels) {
        check_count("a set of labels", std::ssize(labels.codes));
        check_range("a label's code", Index{std::max(std::ranges::max(labels.codes), -1)}, -1,
                    std::ssize(labels.levels) - 1);
    }
    if (!options.filtered.empty()) {
        check_count("the list of filtered cells", std::ssize(options.filtered));
    }
    if (options.feedback && options.feedback->cols() > 0) {
        check_count("the feedback", options.feedback->rows());
    }
}

[[nodiscard]] inline std::string head(const ReportOptions& options) {
    const std::string title = options.input.empty() ? "Sketch report" : "Sketch of " + escaped(options.input);
    return message(
        "<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'>"
        "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; style-src 'unsafe-inline'\">"
        "<meta name='viewport' content='width=device-width,initial-scale=1'><title>",
        title, "</title><style>", style(), "</style></head>\n<body><main><h1>", title,
        "</h1><p>A sketch is a small set of cells picked to stand for all of them",
        options.method.empty() ? "" : ", here by the method <b>" + name(options.method) + "</b>",
        ". It should keep the rare types.</p>\n");
}

[[nodiscard]] inline std::string foot(const ReportOptions& options) {
    constexpr std::size_t longest_command = 50'000;
    return message("<section id='origin'><h2>How this was made</h2>skim ", version,
                   options.command.empty() ? "" : "<pre>" + escaped(options.command, longest_command) + "</pre>",
                   "</section></main></body></html>\n");
}

}  // namespace detail::html

SKIM_API std::string report(const Cells& cells, const Evaluation& evaluation, const ReportOptions& options) {
    namespace html = detail::html;
    if (!evaluation.dropped.empty()) {
        const KeptRows kept(cells.rows(), evaluation.dropped);
        ReportOptions narrow = options;
        std::vector<std::vector<std::int32_t>> codes;
        for (ReportLabels& labels : narrow.labels) {
            labels.codes = codes.emplace_back(kept.of(labels.codes));
        }
        const std::vector<std::uint8_t> filtered = kept.of(options.filtered);
        narrow.filtered = filtered;
        narrow.map = kept.of(options.map.value_or(cells));
        if (options.feedback && options.feedback->cols() > 0) {
            narrow.feedback = kept.of(*options.feedback);
        }
        return report(kept.of(cells), evaluation.of_kept(), narrow);
    }
    const Cells& map = options.map ? *options.map : cells;
    html::check(map, evaluation, options);
    std::vector<Index> filtered = all_rows(std::ssize(options.filtered));
    std::erase_if(filtered, [&](Index row) { return options.filtered[row] == 0; });

    std::vector<TypeCount> first_types;
    std::string compositions;
    const Index most_rows = 400 / std::max<Index>(std::ssize(options.labels), 2);
    for (const ReportLabels& labels : options.labels) {
        std::vector<TypeCount> types = composition(labels.codes, evaluation.picks, evaluation.uniform_picks);
        compositions += html::composition_section(labels, types, evaluation, first_types.empty(), most_rows);
        if (first_types.empty()) {
            first_types = std::move(types);
        }
    }
    std::string page = html::head(options) + html::verdict_section(evaluation, options) +
                       html::cards(evaluation, options, first_types) +
                       html::map_section(map, evaluation, options, first_types, filtered) +
                       html::distance_section(evaluation) + compositions;
    if (options.feedback && options.feedback->cols() > 0) {
        page += html::loss_section(*options.feedback, evaluation.picks.indices, filtered, options.stride);
    }
    return page + html::foot(options);
}

}  // namespace skim
