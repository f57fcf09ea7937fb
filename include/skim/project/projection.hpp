#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "skim/core/option_table.hpp"

namespace skim {

/// How the distance from a cell to a sketch cell is measured.
enum class Metric : std::uint8_t {
    /// Euclidean, after each cell's distance from the sketch's mean is replaced by its fourth root. As with cosine, a
    /// cell that shows its type faintly lies near those that show it strongly; yet distinct points stay distinct.
    compressed,
    euclidean,  ///< Seurat's.
    cosine,     ///< Euclidean between cells scaled to unit length, which ranks them as the angle does.
};

/// How numeric values of the sketch reach the other cells.
enum class Carry : std::uint8_t {
    /// Each column as a `correction` of that column of the embedding, in any position and of either sign, which
    /// predicts the sketch's own values from their neighbours with under half the squared error of `mean`. Where
    /// there is none, as `mean`.
    automatic,
    /// The weighted mean of the neighbours' values, for pseudotime or a score. It stays within their range.
    mean,
    /// Column j is column j of the embedding, corrected. A cell keeps its own coordinate, and moves as its neighbours
    /// did. A mean would shrink it towards them.
    correction,
};

/// The column of the embedding that a column of values corrects.
struct CorrectedColumn {
    Index column = 0;
    int sign = 0;  ///< 1, or -1 if the column is mirrored; 0 if the values are no correction.
};

/// What the user found out about the sketch, with one entry or row for each sketch cell. Any part may be left empty.
struct SketchAnalysis {
    /// Columns of labels. An empty label is missing: that cell does not vote, and gets a label as other cells do.
    std::vector<std::vector<std::string>> labels = {};
    RowMatrix<double> values = {};  ///< Such as pseudotime, or corrected PCs. NaN is missing.
    RowMatrix<double> umap = {};    ///< Two or three columns.
    /// For each of all cells its pick, as in `SketchResult`. A cell then takes its pick's label, which keeps a cluster
    /// of a few picks that a vote would erase. Without them, or where the pick is -1 or has no label, neighbours vote.
    std::vector<std::int32_t> members = {};
    /// Ascending rows that took no part in the sketch. They get no label, and NaN for every number.
    std::vector<Index> dropped = {};

    /// @throws std::invalid_argument unless this suits a sketch of `cells` cells.
    void check(Index cells) const {
        for (const std::vector<std::string>& column : labels) {
            check_length("a column of labels", std::ssize(column), cells);
            if (std::ranges::all_of(column, &std::string::empty)) {
                throw std::invalid_argument(detail::message("no sketch cell has a label in column ",
                                                            &column - labels.data(), " of the labels"));
            }
        }
        if (!members.empty()) {
            detail::check_range("a member's pick", Index{std::max(std::ranges::max(members), -1)}, -1, cells - 1);
        }
        if (values.cols() > 0) {
            check_length("the table of values", values.rows(), cells);
            if (std::any_of(values.data(), values.data() + values.size(), [](double x) { return std::isinf(x); })) {
                throw std::invalid_argument("the sketch's values must be finite, or NaN where missing");
            }
        }
        if (umap.cols() > 0) {
            check_length("the UMAP", umap.rows(), cells);
            detail::check_range("the UMAP's number of columns", umap.cols(), 2, 3);
            if (!std::all_of(umap.data(), umap.data() + umap.size(), [](double x) { return std::abs(x) < 1e300; })) {
                throw std::invalid_argument("the UMAP needs finite coordinates for every sketch cell");
            }
        }
    }

private:
    static void check_length(std::string_view what, Index rows, Index cells) {
        if (rows != cells) {
            throw std::invalid_argument(
                detail::message(what, " has ", rows, " rows, but the sketch ", cells, " cells"));
        }
    }
};

/// Options for `project()` and `Projector`. `{.neighbours = 50, .metric = Metric::euclidean}` is Seurat's vote.
struct ProjectOptions {
    static constexpr Index max_neighbours = 1'000;

    /// How many of the nearest sketch cells vote, or all if there are fewer. The last of them weighs 0. A type needs
    /// about a third as many cells in the sketch to win others, so a large number erases rare types.
    Index neighbours = 7;
    Metric metric = Metric::compressed;
    Carry carry = Carry::automatic;

    [[nodiscard]] OptionTable table() {
        return {{"neighbours", &neighbours, {1, max_neighbours}, "Nearest sketch cells that vote; Seurat takes 50"},
                {"metric",
                 words_for(metric, {"compressed", "euclidean", "cosine"}),
                 {},
                 "The distance; Seurat's is euclidean"},
                {"carry",
                 words_for(carry, {"auto", "mean", "correction"}),
                 {},
                 "Whether `values` are averaged, or move each cell as its neighbours moved"}};
    }

    void check() const { check_ranges(*this); }
};

/// One column of labels, for some cells.
struct ProjectedLabels {
    std::vector<std::string> names;   ///< The sketch's distinct labels, sorted.
    std::vector<std::int32_t> codes;  ///< Each cell's label, as a position in `names`, or -1 if it was dropped.
    std::vector<double> scores;       ///< Its share of the nearest picks' vote, or 1 for a sketch cell's own label.
    std::vector<Index> wins;          ///< For each of `names`, the other cells that got it. Those of blocks add up.

    [[nodiscard]] const std::string& operator[](Index cell) const {
        static const std::string none;
        return codes[cell] < 0 ? none : names[codes[cell]];
    }

    /// The labels that only sketch cells carry.
    [[nodiscard]] std::vector<std::string> without_wins() const {
        std::vector<std::string> labels;
        for (std::size_t code = 0; code < names.size(); ++code) {
            if (wins[code] == 0) {
                labels.push_back(names[code]);
            }
        }
        return labels;
    }
};

/// The sketch's analysis for some cells, in their order. Sketch cells keep their own labels, values and coordinates.
struct Projection {
    std::vector<ProjectedLabels> labels;
    RowMatrix<double> values;
    RowMatrix<double> umap;
    /// With labels: the Euclidean distance to the nearest sketch cell. The cells of a type with no pick have large
    /// ones.
    std::vector<float> distances = {};
};

}  // namespace skim
