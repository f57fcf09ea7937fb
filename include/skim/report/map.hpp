#pragma once

// The maps of cells. Cells snap to a grid and each spot is drawn once, so the page does not grow with their number.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "skim/core/random.hpp"
#include "skim/evaluate.hpp"
#include "skim/report/html.hpp"
#include "skim/scaling/scaled_cells.hpp"

namespace skim::detail::html {

inline constexpr int map_side = 320;

/// Each cell's spot on the grid, counted row by row from the top left. A single column is spread out at random.
[[nodiscard]] inline std::vector<std::int32_t> spots_of(const Cells& map) {
    const Random jitter(0, "map");
    std::vector<double> places[2] = {std::vector<double>(map.rows()), std::vector<double>(map.rows())};
    BlockBuffer buffer;
    for (Index first = 0; first < map.rows(); first += tile_rows) {
        const Block tile = map.read(first, std::min(tile_rows, map.rows() - first), buffer);
        check_finite({tile.data, tile.rows, std::min<Index>(tile.cols, 2), tile.row_stride, tile.col_stride}, first);
        for (Index row = 0; row < tile.rows; ++row) {  // Halved, so that no range overflows.
            places[0][first + row] = tile(row, 0) / 2;
            places[1][first + row] = tile.cols > 1 ? -tile(row, 1) / 2 : jitter.uniform(first + row);
        }
    }
    std::vector<std::int32_t> spots(map.rows());
    for (const int axis : {0, 1}) {
        const double low = *std::min_element(places[axis].begin(), places[axis].end());
        const double range = *std::max_element(places[axis].begin(), places[axis].end()) - low;
        for (Index row = 0; row < map.rows(); ++row) {
            const double share = range > 0 ? (places[axis][row] - low) / range : 0.5;
            spots[row] += static_cast<std::int32_t>(std::lround(share * (map_side - 1))) * (axis == 0 ? 1 : map_side);
        }
    }
    return spots;
}

/// Which of a few colours each cell has.
struct Colouring {
    std::vector<std::string_view> colours;
    std::vector<std::uint8_t> of_cell;
};

[[nodiscard]] inline Colouring colour_by_label(const ReportLabels& labels, std::span<const TypeCount> types) {
    Colouring colouring{{palette.begin(), palette.end()}, {}};
    colouring.colours.push_back(unlabelled_colour);
    std::vector<std::uint8_t> of_level(labels.levels.size());
    for (std::size_t rank = 0; rank < types.size(); ++rank) {
        if (types[rank].label >= 0) {
            of_level[types[rank].label] = rank % palette.size();
        }
    }
    for (const std::int32_t code : labels.codes) {
        colouring.of_cell.push_back(code < 0 ? palette.size() : of_level[code]);
    }
    return colouring;
}

/// Darker where more cells share a spot.
[[nodiscard]] inline Colouring colour_by_density(std::span<const std::int32_t> spots) {
    Colouring colouring{{"#a9c4de", "#7fa6cc", "#5686b7", "#34679c", "#1c4a79", "#0d2f52"}, {}};
    std::vector<double> crowds(std::size_t{map_side} * map_side);
    for (const std::int32_t spot : spots) {
        ++crowds[spot];
    }
    const double shades_a_fold = static_cast<double>(colouring.colours.size()) / std::log(std::ranges::max(crowds) + 1);
    for (const std::int32_t spot : spots) {
        colouring.of_cell.push_back(static_cast<std::uint8_t>(std::log(crowds[spot]) * shades_a_fold));
    }
    return colouring;
}

/// Draws some rows as dots, a path for each colour. Of the cells on one spot, a random one shows.
/// CSS's `--all`, where it is set, overrides every colour.
[[nodiscard]] inline std::string dots(std::span<const Index> rows, std::span<const std::int32_t> spots,
                                      const Colouring& colouring) {
    const Random lot(0, "spot");
    std::vector<Index> shown(std::size_t{map_side} * map_side, -1);
    for (const Index row : rows) {
        Index& holder = shown[spots[row]];
        holder = holder < 0 || lot.bits(row) < lot.bits(holder) ? row : holder;
    }
    std::vector<std::string> paths(colouring.colours.size());
    std::vector<int> last(paths.size());
    for (int spot = 0; spot < std::ssize(shown); ++spot) {
        if (shown[spot] >= 0) {
            const int colour = colouring.of_cell.empty() ? 0 : colouring.of_cell[shown[spot]];
            const int from = std::exchange(last[colour], spot);
            paths[colour] += 'm' + std::to_string(spot % map_side - from % map_side) + ' ' +
                             std::to_string(spot / map_side - from / map_side) + "h0";
        }
    }
    std::string svg;
    for (std::size_t colour = 0; colour < paths.size(); ++colour) {
        if (!paths[colour].empty()) {
            svg += message("<path style='stroke:var(--all,", colouring.colours[colour], ")' d='", paths[colour], "'/>");
        }
    }
    return svg;
}

/// Dots shrink as they multiply.
[[nodiscard]] inline std::string layer(std::string_view id, std::span<const Index> rows,
                                       std::span<const std::int32_t> spots, const Colouring& colouring) {
    const double width = std::clamp(22 / std::pow(static_cast<double>(rows.size()) + 1, 0.25), 1.6, 5.0);
    return message("<g id='", id, "' stroke-width='", width, "'>", dots(rows, spots, colouring), "</g>");
}

/// Marks some rows with crosses, which no label's colour can be mistaken for, on a coarser grid so that they stay
/// apart.
[[nodiscard]] inline std::string crosses(std::span<const Index> rows, std::span<const std::int32_t> spots) {
    constexpr int pitch = 5;
    std::set<int> taken;
    std::string path;
    for (const Index row : rows) {
        const int x = spots[row] % map_side;
        const int y = spots[row] / map_side;
        if (taken.insert(y / pitch * map_side + x / pitch).second) {
            path += message('M', x - 2, ' ', y - 2, "l4 4m0-4l-4 4");
        }
    }
    return "<path id='filtered' stroke='#111' stroke-width='0.8' d='" + path + "'/>";
}

/// Tints the cells of the groups that the sketch misses.
[[nodiscard]] inline std::string missed_cells(const Verdict& verdict, std::span<const std::int32_t> spots) {
    std::vector<Index> rows;
    for (const MissedGroup& group : verdict.poorly_covered) {
        rows.insert(rows.end(), group.rows.begin(), group.rows.end());
    }
    return "<g stroke-width='2.5'>" + dots(rows, spots, {{missed_colour}, {}}) + "</g>";
}

/// Numbers those groups, with a line from each typical cell to a place that hides no earlier number if there is one.
[[nodiscard]] inline std::string missed_numbers(const Verdict& verdict, std::span<const std::int32_t> spots) {
    constexpr int radius = 8;
    constexpr int step = 2 * radius + 1;
    std::vector<Eigen::Array2i> taken;
    const auto is_free = [&](const Eigen::Array2i& place) {
        return (place >= 0).all() && (place < map_side).all() &&
               std::ranges::none_of(taken, [&](const auto& other) { return ((place - other).abs() < step).all(); });
    };
    std::string lines;
    std::string numbers;
    for (const MissedGroup& group : verdict.poorly_covered) {
        const Eigen::Array2i cell(spots[group.typical] % map_side, spots[group.typical] / map_side);
        Eigen::Array2i place = cell;
        for (int tried = 0; tried < 16; ++tried) {  // The four diagonals, ever farther out.
            const Eigen::Array2i way(tried % 2 == 0 ? 1 : -1, tried % 4 < 2 ? -1 : 1);
            if (const Eigen::Array2i next = cell + way * step * (1 + tried / 4); is_free(next)) {
                place = next;
                break;
            }
        }
        taken.push_back(place);
        lines += message('M', cell.x(), ' ', cell.y(), 'L', place.x(), ' ', place.y());
        numbers += message("<circle r='", radius, "' cx='", place.x(), "' cy='", place.y(), "'/><text x='", place.x(),
                           "' y='", place.y() + 4, "'>", taken.size(), "</text>");
    }
    return "<g id='missed' fill='#b42318'><path stroke='#b42318' d='" + lines + "'/>" + numbers + "</g>";
}

[[nodiscard]] inline std::string panel(const std::string& caption, const std::string& layers,
                                       const ReportOptions& options) {
    constexpr int side = map_side;
    return message("<figure><figcaption>", caption, "</figcaption><svg role='img' aria-label='", caption,
                   "' viewBox='-28 -9 ", side + 37, " ", side + 37, "'><rect x='-8' y='-8' width='", side + 15,
                   "' height='", side + 15, "' rx='4' fill='none' stroke='#dfe4e9'/>", layers,
                   "<text text-anchor='middle' x='", side / 2, "' y='", side + 23, "'>", escaped(options.x_name, 40),
                   "</text><text text-anchor='middle' transform='translate(-15 ", side / 2, ") rotate(-90)'>",
                   escaped(options.y_name, 40), "</text></svg></figure>");
}

[[nodiscard]] inline std::string map_legend(const ReportOptions& options, std::span<const TypeCount> types,
                                            Index filtered, const Verdict& verdict) {
    std::string legend = "<p class='legend'>";
    for (std::size_t rank = 0; rank < std::min(types.size(), palette.size()); ++rank) {
        legend += message("<span>", dot(colour_of(types[rank].label, rank)),
                          level_name(options.labels[0], types[rank].label), "</span>");
    }
    if (types.size() > palette.size()) {
        legend +=
            message("<span>and ", count(std::ssize(types) - std::ssize(palette)), " rarer; colours repeat</span>");
    }
    if (types.empty()) {
        legend += "<span>Darker blue means more cells.</span>";
    }
    if (!verdict.enough) {
        legend += message("<br><span>", dot(missed_colour), "Groups that this sketch misses, numbered as above</span>");
    }
    if (filtered > 0) {
        legend += message("<br><span><b>&times;</b> Left out by the filter before picking: ", count(filtered),
                          " whose loss fell least in training</span>");
    }
    return legend + "</p>";
}

/// @param types The composition of the first labels, or empty.
[[nodiscard]] inline std::string map_section(const Cells& map, const Evaluation& evaluation,
                                             const ReportOptions& options, std::span<const TypeCount> types,
                                             std::span<const Index> filtered) {
    const std::vector<std::int32_t> spots = spots_of(map);
    const bool labelled = !types.empty();
    const Colouring all = labelled ? colour_by_label(options.labels[0], types) : colour_by_density(spots);
    const Colouring picked = labelled ? all : Colouring{{sketch_colour}, {}};

    const std::string backdrop = "<use href='#cells' style='--all:#d5dae0'/>";
    const std::string size = count(std::ssize(evaluation.picks.indices));
    return message(
        "<section id='map'><h2>Where the picks lie</h2><p>Each dot is a cell; grey ones were not picked. A good sketch "
        "reaches every island, however small. The uniform sketch is a plain random draw of the same size.</p>"
        "<div class='row'>",
        panel("All cells: " + count(evaluation.cells), layer("cells", all_rows(map.rows()), spots, all), options),
        panel("This sketch: " + size,
              backdrop + missed_cells(evaluation.verdict, spots) +
                  layer("picks", evaluation.picks.indices, spots, picked) +
                  (filtered.empty() ? "" : crosses(filtered, spots)) + missed_numbers(evaluation.verdict, spots),
              options),
        panel("Uniform sketch: " + size, backdrop + layer("uniform", evaluation.uniform_picks.indices, spots, picked),
              options),
        "</div>", map_legend(options, types, std::ssize(filtered), evaluation.verdict), "</section>\n");
}

}  // namespace skim::detail::html
