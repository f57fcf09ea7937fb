#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "skim/project/metric_space.hpp"

namespace skim {

namespace detail {

/// One column of the sketch's labels, as numbers.
struct LabelColumn {
    static constexpr std::int32_t missing = -1;

    std::vector<std::string> names;
    std::vector<std::int32_t> codes;  ///< For each sketch cell.
    std::vector<Index> voters;        ///< The sketch cells that have a label.

    /// @param labels Empty where missing.
    explicit LabelColumn(const std::vector<std::string>& labels) : names(labels) {
        std::erase(names, "");
        std::ranges::sort(names);
        names.erase(std::unique(names.begin(), names.end()), names.end());
        for (const std::string& label : labels) {
            if (label.empty()) {
                codes.push_back(missing);
            } else {
                voters.push_back(std::ssize(codes));
                codes.push_back(static_cast<std::int32_t>(std::ranges::lower_bound(names, label) - names.begin()));
            }
        }
    }

    /// For each label of a `finer` column, the one label of this that its picks have; or nothing if some have two.
    [[nodiscard]] std::vector<std::int32_t> implied_by(const LabelColumn& finer) const {
        std::vector<std::int32_t> implied(finer.names.size(), missing);
        for (const Index voter : finer.voters) {
            const std::int32_t before = std::exchange(implied[finer.codes[voter]], codes[voter]);
            if (before != missing && before != codes[voter]) {
                return {};
            }
        }
        return implied;
    }

    /// Gives `cell` the label with the most weight among its neighbours, or the first by name of those that tie.
    /// @param own A label that it gets whatever the vote, or `missing`.
    /// @param neighbours Positions in `voters`.
    /// @param tally A zero for each label, and left so.
    void vote(std::int32_t own, std::span<const Neighbour> neighbours, std::span<const double> weights,
              std::span<double> tally, ProjectedLabels& result, Index cell) const {
        for (std::size_t j = 0; j < neighbours.size(); ++j) {
            tally[codes[voters[neighbours[j].point]]] += weights[j];
        }
        std::int32_t winner = own;
        double most = own == missing ? 0 : tally[own];
        for (const Neighbour& neighbour : neighbours) {
            const std::int32_t code = codes[voters[neighbour.point]];
            if (own == missing && (tally[code] > most || (tally[code] == most && code < winner))) {
                winner = code;
                most = tally[code];
            }
            tally[code] = 0;
        }
        result.codes[cell] = winner;
        result.scores[cell] = std::min(most, 1.0);
    }
};

}  // namespace detail
}  // namespace skim
