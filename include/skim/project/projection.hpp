#pragma once

#include <cmath>
#include <stdexcept>
#include <string>
#include <vector>

#include "skim/project/label_vote.hpp"
#include "skim/project/value_carrier.hpp"

namespace skim {

/// What the user found out about the sketch, with one entry or row for each sketch cell. Any part may be left empty.
struct SketchAnalysis {
    /// Columns of labels. An empty label is missing: that cell does not vote, and gets a label as other cells do.
    std::vector<std::vector<std::string>> labels = {};
    RowMatrix<double> values = {};  ///< Such as pseudotime, or corrected PCs. NaN is missing.
    RowMatrix<double> umap = {};    ///< Two or three columns.

    /// @throws std::invalid_argument unless this suits a sketch of `cells` cells.
    void check(Index cells) const {
        for (const std::vector<std::string>& column : labels) {
            check_length("a column of labels", std::ssize(column), cells);
            if (std::ranges::all_of(column, &std::string::empty)) {
                throw std::invalid_argument(detail::message("no sketch cell has a label in column ",
                                                            &column - labels.data(), " of the labels"));
            }
        }
        if (values.cols() > 0) {
            check_length("the table of values", values.rows(), cells);
            if (values.array().isInf().any()) {
                throw std::invalid_argument("the sketch's values must be finite, or NaN where missing");
            }
        }
        if (umap.cols() > 0) {
            check_length("the UMAP", umap.rows(), cells);
            detail::check_range("the UMAP's number of columns", umap.cols(), 2, 3);
            if (!(umap.array().abs() < 1e300).all()) {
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

    void check() const { detail::check_range("the number of neighbours", neighbours, 1, max_neighbours); }
};

/// The sketch's analysis for some cells, in their order. Sketch cells keep their own labels, values and coordinates.
struct Projection {
    std::vector<ProjectedLabels> labels;
    RowMatrix<double> values;
    RowMatrix<double> umap;
};

}  // namespace skim
