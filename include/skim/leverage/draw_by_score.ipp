#include "skim/leverage/draw_by_score.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "skim/core/checks.hpp"
#include "skim/core/random.hpp"
#include "skim/core/selections.hpp"
#include "skim/core/smallest.hpp"

namespace skim {

SKIM_API Selection sample_by_score(std::span<const double> scores, const Task& task) {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    const Index rows = std::ssize(task.rows);
    detail::check_rows(task.rows, std::ssize(scores));
    detail::check_range("the sketch size", task.budget, 1, rows);
    double largest = std::numeric_limits<double>::min();
    for (const Index row : task.rows) {
        detail::check_range("a score", scores[row], 0, std::numeric_limits<double>::max());
        largest = std::max(largest, scores[row]);
    }

    // Each cell waits an exponential time at the rate of its score, and the first to arrive are picked.
    const detail::Random random(task.seed, "draw by score");
    const auto rate = [&](Index at) { return scores[task.rows[at]] / largest; };
    const auto arrival = [&](Index at) {
        const double draw = random.uniform(task.rows[at]);
        return std::pair(rate(at) > 0 ? -std::log(1 - draw) / rate(at) : infinity, draw);
    };
    std::vector<Index> picks = detail::smallest(rows, task.budget + 1, arrival, task.execution);
    // Given the first arrival that is too late, a cell's chance is that of arriving before it.
    double deadline = infinity;
    if (task.budget < rows) {
        std::vector<std::pair<double, double>> arrivals(picks.size());
        std::ranges::transform(picks, arrivals.begin(), arrival);
        const auto late = std::ranges::max_element(arrivals);
        deadline = late->first;
        picks.erase(picks.begin() + (late - arrivals.begin()));
    }

    const auto unscored = static_cast<double>(std::ranges::count_if(picks, [&](Index at) { return rate(at) == 0; }));
    const auto budget = static_cast<double>(task.budget);
    const double most = static_cast<double>(rows) / std::sqrt(budget);
    Selection selection;
    for (const Index at : picks) {
        selection.indices.push_back(task.rows[at]);
        selection.weights.push_back(rate(at) > 0 ? std::min(most, 1 / std::abs(std::expm1(-rate(at) * deadline)))
                                                 : 1 + (static_cast<double>(rows) - budget) / unscored);
    }
    detail::rescale_weights(selection, rows);
    return selection;
}

}  // namespace skim
