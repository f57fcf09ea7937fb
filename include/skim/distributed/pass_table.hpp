#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "skim/distributed/bytes.hpp"
#include "skim/methods/skim/filter.hpp"
#include "skim/methods/skim/kmeans.hpp"
#include "skim/methods/skim/losses.hpp"
#include "skim/neighbours/nearest.hpp"

namespace skim::detail {

/// Adds the result of the next block to that of the blocks before it.
template <typename Result>
void join(Result& total, Result next) {
    if constexpr (requires { total.merge(next); }) {
        total.merge(std::move(next));
    } else if constexpr (requires { total.cols(); }) {
        total.conservativeResize(total.rows() + next.rows(), Eigen::NoChange);
        total.bottomRows(next.rows()) = next;
    } else {
        total.insert(total.end(), next.begin(), next.end());
    }
}

/// What both ends need to run a pass whose types they do not know.
struct PassEntry {
    void (*pass)();
    std::string_view stage;
    /// The message that asks for the pass, which has this `number` in the table.
    std::function<std::string(std::size_t number, const Scaling&, const void* settings)> encode;
    std::function<std::string(std::string_view message, const Part& block)> run;
    std::function<void(std::string_view bytes, void* total, bool is_first)> join;
};

template <typename Result, typename... Settings>
[[nodiscard]] PassEntry entry_of(Pass<Result, Settings...> pass, std::string_view stage) {
    const auto encode = [](std::size_t number, const Scaling& scaling, const void* settings) {
        return std::apply([&](const Settings&... values) { return Archive::encode(number, scaling, values...); },
                          *static_cast<const std::tuple<const Settings&...>*>(settings));
    };
    const auto run = [pass](std::string_view message, const Part& block) {
        std::size_t number = 0;
        ScaledCells cells{block.cells.cells, {}};
        std::tuple<Settings...> settings;
        return std::apply(
            [&](Settings&... values) {
                Archive::decode(message, number, cells.scaling, values...);
                return Archive::encode(pass({cells, block.execution, block.rows, block.first_row}, values...));
            },
            settings);
    };
    const auto add = [](std::string_view bytes, void* total, bool is_first) {
        Result next;
        Archive::decode(bytes, is_first ? *static_cast<Result*>(total) : next);
        if (!is_first) {
            join(*static_cast<Result*>(total), std::move(next));
        }
    };
    return {reinterpret_cast<void (*)()>(pass), stage, encode, run, add};
}

/// Every pass.
[[nodiscard]] inline const std::vector<PassEntry>& pass_table() {
    static const std::vector<PassEntry> table{
        entry_of(moments_pass, "measuring the cells"),
        entry_of(gather_pass, "gathering cells"),
        entry_of(norms_pass, "finding extremes"),
        entry_of(batch_grams_pass, "summing the batches"),
        entry_of(losses_pass, "recording losses"),
        entry_of(decrements_pass, "filtering"),
        entry_of(clusters_pass, "assigning cells"),
        entry_of(leverage_gram_pass, "correlating the columns"),
        entry_of(leverage_scores_pass, "scoring the cells"),
    };
    return table;
}

}  // namespace skim::detail
