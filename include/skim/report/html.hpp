#pragma once

// Text and numbers as they appear on the page.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <iomanip>
#include <string>
#include <string_view>

#include "skim/core/checks.hpp"
#include "skim/report/content.hpp"

namespace skim::detail::html {

/// Someone's text, safe in an element or a quoted attribute. It is cut at about `limit` bytes to bound the page.
[[nodiscard]] inline std::string escaped(std::string_view text, std::size_t limit = 160) {
    std::string result;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const auto byte = static_cast<unsigned char>(text[at]);
        const bool continues_letter = (byte & 0xC0) == 0x80;
        if (at >= limit + (continues_letter ? 3 : 0)) {
            return result + "&hellip;";
        }
        const bool is_markup = std::string_view("&<>\"'").find(text[at]) != std::string_view::npos;
        result += is_markup || byte < ' ' ? "&#" + std::to_string(byte) + ";" : std::string(1, text[at]);
    }
    return result;
}

/// A name from the data, set apart so that right-to-left text cannot reorder what surrounds it.
[[nodiscard]] inline std::string name(std::string_view text) {
    return "<bdi>" + escaped(text) + "</bdi>";
}

[[nodiscard]] inline std::string level_name(const ReportLabels& labels, std::int32_t code) {
    return code < 0 ? "<i>no label</i>" : name(labels.levels[code]);
}

/// 1,234,567.
[[nodiscard]] inline std::string count(Index number) {
    std::string digits = std::to_string(number);
    for (Index at = std::ssize(digits) - 3; at > 0; at -= 3) {
        digits.insert(digits.begin() + at, ',');
    }
    return digits;
}

[[nodiscard]] inline std::string figure(double value, int digits = 3) {
    return value >= std::pow(10, digits) - 0.5 && value < 1e9 ? count(std::llround(value))
                                                              : message(std::setprecision(digits), value);
}

[[nodiscard]] inline std::string percent(Index part, Index whole) {
    const double share = 100 * static_cast<double>(part) / static_cast<double>(whole);
    return share > 0 && share < 0.001 ? "&lt;0.001%" : figure(share, share < 1 ? 2 : 3) + "%";
}

/// The colours of labels, by their rank in size. They repeat.
inline constexpr std::array<std::string_view, 20> palette{
    "#4e79a7", "#f28e2b", "#59a14f", "#e15759", "#8e63b5", "#17a5b8", "#d4ac0d", "#9c755f", "#e377c2", "#1b4f72",
    "#8bc34a", "#a93226", "#7fb3e0", "#117864", "#f5b07a", "#5b2c6f", "#7d7d1e", "#c2185b", "#5fd0b0", "#34393f"};
inline constexpr std::string_view unlabelled_colour = "#9aa3ad";

[[nodiscard]] inline std::string_view colour_of(std::int32_t code, std::size_t rank) {
    return code < 0 ? unlabelled_colour : palette[rank % palette.size()];
}

[[nodiscard]] inline std::string dot(std::string_view colour) {
    return message("<span class='dot' style='background:", colour, "'></span>");
}

/// Two bars, the sketch's above the uniform one's, each with a length from 0 to 1 and its text.
[[nodiscard]] inline std::string bars(double sketch, const std::string& sketch_text, double uniform,
                                      const std::string& uniform_text) {
    const auto bar = [](std::string_view side, double length, const std::string& text) {
        const auto width = std::lround(length > 0 ? 78 * std::min(length, 1.0) : 0);
        return message("<div class='bar ", side, "'><span style='width:", width, "%'></span>", text, "</div>");
    };
    return "<td class='bars'>" + bar("sketch", sketch, sketch_text) + bar("uniform", uniform, uniform_text) + "</td>";
}

inline constexpr std::string_view sketch_colour = "#0b7a75";
inline constexpr std::string_view uniform_colour = "#b3bac2";
inline constexpr std::string_view filtered_colour = "#d9480f";
inline constexpr std::string_view missed_colour = "#f4a6a0";

[[nodiscard]] inline std::string bars_heading() {
    return message(dot(sketch_colour), "This sketch &nbsp; ", dot(uniform_colour), "Uniform");
}

[[nodiscard]] inline std::string style() {
    return message(":root{--sketch:", sketch_colour, ";--uniform:", uniform_colour, "}", R"(
*{box-sizing:border-box}
body{margin:0;background:#f3f5f7;color:#1d2530;font:15px/1.5 system-ui,"Segoe UI",Helvetica,Arial,sans-serif}
main{max-width:1160px;margin:auto;padding:28px 20px;overflow-wrap:anywhere}
h1{margin:0;font-size:26px}h2{margin:0 0 2px;font-size:19px}
p{margin:4px 0 12px;color:#4b5665}
section,.card{background:#fff;border:1px solid #dfe4e9;border-radius:10px;padding:18px 22px}
section{margin-top:16px;overflow-x:auto}
#verdict{margin:0 0 16px;border-left:6px solid var(--sketch)}#verdict p:last-child{margin-bottom:0}
#verdict.worse{border-left-color:#b42318}#verdict.worse h2{color:#b42318}
#missed text{font-size:11px;font-weight:700;fill:#fff;text-anchor:middle}
.row{display:grid;grid-template-columns:repeat(auto-fit,minmax(230px,1fr));gap:16px}
.card{padding:14px 18px;color:#4b5665}.card b{display:block;font-size:26px;color:var(--sketch)}
.card.worse b,.lost{color:#b42318}.lost{font-weight:600}
figure{margin:0}figcaption{font-weight:600;margin-bottom:4px}
svg{display:block;width:100%;height:auto;fill:none;stroke-linecap:round;stroke-linejoin:round}
svg text{font-size:13px;fill:#5c6775}
.losses{max-width:820px;margin:auto}
.legend{margin:8px 0 0;font-size:13px}.legend>span{display:inline-block;margin-right:16px}
.dot{display:inline-block;width:10px;height:10px;border-radius:5px;margin-right:6px}
table{width:100%;min-width:640px;border-collapse:collapse;font-variant-numeric:tabular-nums}
th,td{padding:5px 10px;border-bottom:1px solid #edf0f3;text-align:right}
th+th{white-space:nowrap}th{font-size:13px;color:#5c6775}td+td{white-space:nowrap}td:first-child,th:first-child,.bars{text-align:left}
td small{display:block;color:#5c6775;font-size:13px}.bars{width:34%;padding-left:28px}
.bar{display:flex;align-items:center;gap:6px;height:16px;font-size:12.5px}
.bar span{height:10px;border-radius:2px;background:var(--uniform)}.bar.sketch span{background:var(--sketch)}
.note{margin:10px 0 0;font-size:13px}
pre{margin:8px 0 0;padding:12px;border-radius:6px;background:#f3f5f7;white-space:pre-wrap}
)");
}

}  // namespace skim::detail::html
