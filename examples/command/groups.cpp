#include "groups.hpp"

#include <vector>

#include "options.hpp"
#include "skim/io/lists.hpp"

namespace skim::cli {

OptionGroup GroupArguments::options() {
    return {
        "Groups (the size is always the total; what a small group cannot use goes to the others)",
        {text("--by", "COLUMN", by, "Share the picks among the groups in this column of --meta or obs"),
         choice<Shares>("--shares", "KIND", budgets.shares,
                        {{"proportional", Shares::proportional}, {"equal", Shares::equal}},
                        "By the groups' sizes (the default), or the same for all"),
         number("--cap", "CELLS", budgets.cap, "The most from one group, 0 for no cap; with no size, take that many"),
         number("--minimum", "CELLS", budgets.minimum, "The fewest from one group"),
         input_file("--include", "FILE", include, "A list of cells that are always picked"),
         input_file("--exclude", "FILE", exclude, "A list of cells that are never picked")}};
}

void GroupArguments::check() const {
    const GroupOptions usual;
    const bool changed = budgets.shares != usual.shares || budgets.cap != usual.cap || budgets.minimum != usual.minimum;
    refuse_if(changed && by.empty(), "--shares, --cap and --minimum need --by");
    check_usage([&] { budgets.check(); });
}

GroupOptions GroupArguments::read(const io::Dataset& input, const io::Annotation* groups) const {
    GroupOptions result = budgets;
    if (groups != nullptr) {
        result.labels = groups->codes;
    }
    if (!include.empty()) {
        result.include = io::read_cell_list(include, input);
    }
    if (!exclude.empty()) {
        result.exclude = io::read_cell_list(exclude, input);
    }
    return result;
}

void say_shares(const io::Annotation& groups, const Selection& sketch, Console& console) {
    constexpr Index most_listed = 100;
    const Index missing = std::ssize(groups.levels);
    const auto group_of = [&](std::int32_t code) { return code < 0 ? missing : code; };
    std::vector<Index> cells(missing + 1);
    std::vector<Index> picks(missing + 1);
    std::ranges::for_each(groups.codes, [&](std::int32_t code) { ++cells[group_of(code)]; });
    std::ranges::for_each(sketch.indices, [&](Index row) { ++picks[group_of(groups.codes[row])]; });
    for (Index group = 0; group <= missing; ++group) {
        if (cells[group] > 0 && (group < most_listed || group == missing)) {
            console.say(message(groups.name, " ", group == missing ? "(missing)" : groups.levels[group], ": ",
                                picks[group], " of ", counted(cells[group], "cell")));
        } else if (group == most_listed && group < missing) {
            console.say(message("and ", counted(missing - most_listed, "more group")));
        }
    }
}

}  // namespace skim::cli
