#pragma once

// The loss curves, summarised for all cells, the picks and the filtered cells.

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "skim/core/random.hpp"
#include "skim/report/html.hpp"
#include "skim/scaling/standardise.hpp"

namespace skim::detail::html {

/// The logarithm of some cells' 10th percentile, median and 90th percentile of loss, at each of some columns.
struct LossBand {
    std::string_view name;
    std::string_view colour;
    std::vector<std::array<double, 3>> levels;
};

[[nodiscard]] inline std::vector<std::array<double, 3>> loss_levels(const Cells& feedback, std::span<const Index> rows,
                                                                    std::span<const Index> columns) {
    const Index sample = std::min<Index>(std::ssize(rows), 10'000);
    std::vector<std::vector<double>> logs(columns.size());
    BlockBuffer buffer;
    for (const Index drawn : Random(0, "losses").spread(sample, std::ssize(rows))) {
        const Index row = rows[drawn];
        const Block losses = feedback.read(row, 1, buffer);
        check_finite(losses, row);
        for (std::size_t at = 0; at < columns.size(); ++at) {
            logs[at].push_back(std::log10(std::max(losses(0, columns[at]), 1e-12)));
        }
    }
    std::vector<std::array<double, 3>> levels;
    for (std::vector<double>& column : logs) {
        std::ranges::sort(column);
        levels.push_back({column[sample / 10], column[sample / 2], column[sample * 9 / 10]});
    }
    return levels;
}

/// Places epochs and logarithms of losses in the picture.
struct LossAxes {
    static constexpr int width = 680;
    static constexpr int height = 240;
    Index last_column = 1;
    double low = std::numeric_limits<double>::infinity();
    double high = -low;

    [[nodiscard]] long x(Index column) const { return width * column / std::max<Index>(last_column, 1); }
    [[nodiscard]] double y(double level) const { return std::round(10 * height * (high - level) / (high - low)) / 10; }

    [[nodiscard]] std::string svg(int stride) const {
        std::string svg;
        for (int tick = 0; tick <= 4; ++tick) {
            const double level = std::lerp(low, high, tick / 4.0);
            const Index column = last_column * tick / 4;
            svg +=
                message("<path stroke='#edf0f3' d='M0 ", y(level), "h", width, "'/><text text-anchor='end' x='-8' y='",
                        y(level) + 4, "'>", figure(std::pow(10, level), 2), "</text><text text-anchor='middle' x='",
                        x(column), "' y='", height + 18, "'>", (column + 1) * stride, "</text>");
        }
        return message(svg, "<text text-anchor='middle' x='", width / 2, "' y='", height + 38,
                       "'>Epoch of training</text><text text-anchor='middle' transform='translate(-72 ", height / 2,
                       ") rotate(-90)'>Loss (log scale)</text>");
    }
};

[[nodiscard]] inline std::string band_svg(const LossBand& band, std::span<const Index> columns, const LossAxes& axes) {
    std::string outline;
    std::string median;
    for (std::size_t at = 0; at < columns.size(); ++at) {
        const auto point = [&](int level) {
            return message(axes.x(columns[at]), ',', axes.y(band.levels[at][level]), ' ');
        };
        outline = point(0) + outline + point(2);
        median += (at == 0 ? point(1) : "") + point(1);  // Twice, so that a single epoch shows as a dot.
    }
    return message("<polygon opacity='0.14' fill='", band.colour, "' points='", outline,
                   "'/><path stroke-width='2.5' stroke='", band.colour, "' d='M", median, "'/>");
}

[[nodiscard]] inline std::string loss_section(const Cells& feedback, std::span<const Index> picks,
                                              std::span<const Index> filtered, int stride) {
    const Index drawn = std::min<Index>(feedback.cols(), 60);
    std::vector<Index> columns = all_rows(drawn);
    for (Index& column : columns) {
        column = column * (feedback.cols() - 1) / std::max<Index>(drawn - 1, 1);
    }
    std::vector<LossBand> bands{{"All cells", "#5c6775", loss_levels(feedback, all_rows(feedback.rows()), columns)},
                                {"This sketch", sketch_colour, loss_levels(feedback, picks, columns)}};
    if (!filtered.empty()) {
        bands.push_back({"Left out by the filter", filtered_colour, loss_levels(feedback, filtered, columns)});
    }
    LossAxes axes{feedback.cols() - 1};
    for (const LossBand& band : bands) {
        for (const auto& levels : band.levels) {
            axes.low = std::min(axes.low, levels[0] - 0.02);
            axes.high = std::max(axes.high, levels[2] + 0.02);
        }
    }
    std::string curves;
    std::string legend;
    for (const LossBand& band : bands) {
        curves += band_svg(band, columns, axes);
        legend += message("<span>", dot(band.colour), band.name, "</span>");
    }
    return message(
        "<section id='losses'><h2>Loss curves</h2><p>The method trains a small model to rebuild every cell, and a "
        "cell's <i>loss</i> is how far off the model is. Unusual cells keep a high loss for longer, so a sketch that "
        "favours them lies above the curve of all cells. Lines are medians; bands hold the middle 80% of cells.</p>"
        "<svg class='losses' role='img' aria-label='Loss curves' viewBox='-88 -10 ",
        LossAxes::width + 106, " ", LossAxes::height + 54, "'>", axes.svg(stride), curves, "</svg><p class='legend'>",
        legend, "</p></section>\n");
}

}  // namespace skim::detail::html
