#pragma once

// The report's figures in words and tables.

#include <algorithm>
#include <cmath>
#include <span>
#include <string>
#include <vector>

#include "skim/evaluate.hpp"
#include "skim/evaluate/coverage.hpp"
#include "skim/report/html.hpp"

namespace skim::detail::html {

[[nodiscard]] inline std::string card(const std::string& what, const std::string& value, const std::string& beside,
                                      bool worse = false) {
    return message("<div class='card", worse ? " worse" : "", "'>", what, "<b>", value, "</b>", beside, "</div>");
}

/// The headline figures. Those that are worse than the uniform sketch's are red.
[[nodiscard]] inline std::string cards(const Evaluation& evaluation, const ReportOptions& options,
                                       std::span<const TypeCount> types) {
    const Index size = std::ssize(evaluation.picks.indices);
    std::string row =
        card("Cells picked", count(size), message(percent(size, evaluation.cells), " of ", count(evaluation.cells)));
    const Index named = std::ranges::count_if(types, [](const TypeCount& type) { return type.label >= 0; });
    if (named > 0) {
        const Index kept = named - std::ssize(lost_types(types));
        const Index by_chance = named - std::ssize(lost_types(types, &TypeCount::uniform));
        row += card("Kept, by " + name(options.labels[0].name), count(kept) + " of " + count(named),
                    "uniform keeps " + count(by_chance), kept < by_chance);
    }
    const auto distance = [&](const std::string& what, double Distances::*field) {
        const double ours = evaluation.sketch.*field;
        const double theirs = evaluation.uniform.*field;
        return card(what, figure(ours), "uniform: " + figure(theirs), ours > 1.02 * theirs);
    };
    return "<div class='row'>" + row + distance("Farthest cell from any pick", &Distances::hausdorff) +
           distance("Mean distance to a pick", &Distances::mean) + "</div>\n";
}

[[nodiscard]] inline std::string distance_row(std::string_view title, const std::string& meaning, double sketch,
                                              double uniform) {
    const double longest = std::max(sketch, uniform);
    const auto change = uniform > 0 ? std::lround(std::min(100 * (sketch / uniform - 1), 1e9)) : 0;
    const std::string verdict = sketch > 0 && uniform == 0 ? "larger"
                                : change == 0              ? "the same"
                                              : count(std::abs(change)) + (change < 0 ? "% smaller" : "% larger");
    return message("<tr><td>", title, "<small>", meaning, "</small></td>",
                   bars(sketch / longest, figure(sketch, 4), uniform / longest, figure(uniform, 4)), "<td>", verdict,
                   "</td></tr>\n");
}

[[nodiscard]] inline std::string distance_section(const Evaluation& evaluation) {
    const Distances& ours = evaluation.sketch;
    const Distances& theirs = evaluation.uniform;
    std::string rows =
        distance_row("Hausdorff distance",
                     "From the worst-covered cell to its nearest pick. A missed rare type shows here.", ours.hausdorff,
                     theirs.hausdorff) +
        distance_row("Robust Hausdorff distance",
                     message("The same without the farthest cells, which may be debris: ",
                             count(cells_set_aside(evaluation.q, evaluation.cells)), " here (q = ", evaluation.q, ")."),
                     ours.robust_hausdorff, theirs.robust_hausdorff) +
        distance_row("Mean distance", "From a cell to its nearest pick, on average.", ours.mean, theirs.mean);
    if (ours.wasserstein_weighted) {
        rows += distance_row("Wasserstein distance, weighted",
                             "How far cells must move, on average, for each pick to receive as many as its weight.",
                             *ours.wasserstein_weighted, theirs.wasserstein_unweighted);
    }
    rows += distance_row("Wasserstein distance, unweighted",
                         "The same if all picks count alike. Favouring rare types raises it, on purpose.",
                         ours.wasserstein_unweighted, theirs.wasserstein_unweighted);
    return message(
        "<section id='distances'><h2>How close the sketch is to all cells</h2><p>Smaller is closer. Distances "
        "are in the units of the data, over all ",
        count(evaluation.columns), " of its dimensions.</p><table><tr><th>Measure</th><th class='bars'>",
        bars_heading(), "</th><th>Against uniform</th></tr>\n", rows,
        "</table><p class='note'>Wasserstein distances: ", evaluation.estimator(), ".</p></section>\n");
}

/// "This sketch lost 2: a, b."
[[nodiscard]] inline std::string losses_in_words(std::string_view who, std::span<const std::int32_t> lost,
                                                 const ReportLabels& labels) {
    constexpr Index most_named = 12;
    std::string names;
    for (Index at = 0; at < std::min(std::ssize(lost), most_named); ++at) {
        names += (at == 0 ? ": " : ", ") + level_name(labels, lost[at]);
    }
    return message(who, " lost ", lost.empty() ? "none" : count(std::ssize(lost)), names,
                   std::ssize(lost) > most_named ? " and others. " : ". ");
}

[[nodiscard]] inline std::string type_row(const std::string& title, const TypeCount& type, Index most_picks,
                                          const Evaluation& evaluation) {
    const auto length = [&](const TypePicks& held) {
        return std::log1p(static_cast<double>(held.picks)) / std::log1p(static_cast<double>(most_picks));
    };
    const auto text = [&](const TypePicks& held, std::string_view none) {
        return held.picks == 0 && type.label >= 0 ? std::string(none) : count(held.picks);
    };
    return message(
        "<tr><td>", title, "</td><td>", count(type.cells), "</td><td>", percent(type.cells, evaluation.cells), "</td>",
        bars(length(type.sketch), text(type.sketch, "<b class='lost'>lost by this sketch</b>"), length(type.uniform),
             text(type.uniform, "lost by uniform")),
        "<td>", figure(type.sketch.enrichment, 2), "&times;</td><td>",
        evaluation.picks.weights.empty() ? "&ndash;" : count(std::llround(type.sketch.weight)), "</td></tr>\n");
}

/// @param coloured Whether these labels colour the map.
/// @param most_rows Beyond this, the commonest quarter and the rarest three quarters of so many are shown.
[[nodiscard]] inline std::string composition_section(const ReportLabels& labels, std::span<const TypeCount> types,
                                                     const Evaluation& evaluation, bool coloured, Index most_rows) {
    Index most_picks = 1;
    for (const TypeCount& type : types) {
        most_picks = std::max({most_picks, type.sketch.picks, type.uniform.picks});
    }
    const Index hidden = std::ssize(types) - most_rows;
    std::string rows;
    for (Index rank = 0; rank < std::ssize(types); ++rank) {
        if (hidden > 0 && rank == most_rows / 4) {
            rows += "<tr><td colspan='6'><i>" + count(hidden) + " of middling size are not shown</i></td></tr>\n";
            rank += hidden;
        }
        const TypeCount& type = types[rank];
        rows += type_row((coloured ? dot(colour_of(type.label, rank)) : "") + level_name(labels, type.label), type,
                         most_picks, evaluation);
    }
    return message(
        "<section class='composition'><h2>What was kept, by ", name(labels.name), "</h2><p>",
        losses_in_words("This sketch", lost_types(types), labels),
        losses_in_words("The uniform sketch", lost_types(types, &TypeCount::uniform), labels), "</p><table><tr><th>",
        name(labels.name), "</th><th>Cells</th><th>Share</th><th class='bars'>Picks: &nbsp; ", bars_heading(),
        "</th><th>Enrichment</th><th>Cells by weight</th></tr>\n", rows,
        "</table><p class='note'>Bars are on a log scale. <b>Enrichment</b> is a group's share of this sketch "
        "over its share of all cells: above 1, the sketch favours it. <b>Cells by weight</b> adds up the "
        "weights of its picks, and should be near its true number of cells.</p></section>\n");
}

}  // namespace skim::detail::html
