#pragma once

// The verdict in words, and the groups that the sketch misses.

#include <cstddef>
#include <string>

#include "skim/evaluate.hpp"
#include "skim/report/html.hpp"

namespace skim::detail::html {

[[nodiscard]] inline std::string missed_table(const Verdict& verdict, const ReportOptions& options) {
    const ReportLabels* labels = options.labels.empty() ? nullptr : options.labels.data();
    std::string rows;
    for (std::size_t at = 0; at < verdict.poorly_covered.size(); ++at) {
        const MissedGroup& group = verdict.poorly_covered[at];
        rows += message(
            "<tr><td><b class='lost'>", at + 1, "</b></td><td>", count(std::ssize(group.rows)), "</td><td>",
            labels == nullptr ? "" : level_name(*labels, commonest_label(group.rows, labels->codes)) + "</td><td>",
            options.typical_names.empty() ? message("index ", group.typical) : name(options.typical_names[at]),
            "</td><td>", figure(group.distance), "</td><td>", figure(group.spread), "</td></tr>\n");
    }
    return message("<table><tr><th>Group on the map</th><th>Cells</th><th>",
                   labels == nullptr ? "" : "Commonest " + name(labels->name) + "</th><th>",
                   "A typical cell</th><th>Distance to the sketch</th><th>Distance within</th></tr>\n", rows,
                   "</table>");
}

[[nodiscard]] inline std::string verdict_section(const Evaluation& evaluation, const ReportOptions& options) {
    const Verdict& verdict = evaluation.verdict;
    if (verdict.enough) {
        return "<section id='verdict'><h2>This sketch is large enough: go on with it.</h2><p>No distinct group of "
               "about 20 cells or more was found without a pick. This is judged without labels, so a type that "
               "blends into another can still be missing.</p></section>\n";
    }
    const Index listed = std::ssize(verdict.poorly_covered);
    return message("<section id='verdict' class='worse'><h2>This sketch is not large enough: try ",
                   count(verdict.suggested_size), " cells, with the method <i>refined</i>.</h2><p>It has no pick in ",
                   count(verdict.missed_groups), verdict.missed_groups == 1 ? " group" : " groups",
                   " of similar cells, with ", count(verdict.missed_cells), " cells in all (",
                   percent(verdict.missed_cells, evaluation.cells),
                   "). Such a group may be a type, a state or a batch of its own.",
                   listed < verdict.missed_groups ? " These are the worst " + count(listed) + "." : "", "</p>",
                   missed_table(verdict, options), "</section>\n");
}

}  // namespace skim::detail::html
