#include "filters.hpp"

#include <optional>
#include <stdexcept>
#include <string>

#include "options.hpp"
#include "skim/io/open.hpp"
#include "skim/preprocess/cell_filter.hpp"
#include "table_options.hpp"

namespace skim::cli {
namespace {

CellFilter filter_from(const GivenOptions& given) {
    CellFilter filter;
    check_usage([&] { set_options(filter.table(), given, "the cell filters"); });
    return filter;
}

std::vector<Index> failing_in(const io::Dataset& input, const GivenOptions& given, Run& run) {
    if (!input.counts && given.empty()) {
        return {};
    }
    if (!input.counts && !input.h5ad) {
        throw io::FileError(input.source(),
                            "the cell filters need counts, but this was read as an embedding; give --counts");
    }
    const std::optional<io::Dataset> beside =
        input.counts ? std::nullopt : std::optional(io::open_beside(input, {.counts = true}, run.working()));
    const io::Dataset& counts = beside ? *beside : input;
    try {
        return failing_cells(counts.counts.value(), filter_from(given), counts.normalised,
                             counts.gene_symbols.strings(), run.working());
    } catch (const std::invalid_argument& error) {
        throw io::FileError(counts.source(), error.what());
    }
}

}  // namespace

OptionGroup FilterArguments::options() {
    return {"Cell filters (a cell with no counts always fails)", options_of(CellFilter{}.table(), given)};
}

void FilterArguments::check() const {
    (void)filter_from(given);
}

std::vector<Index> FilterArguments::dropped(const io::Dataset& input, Run& run, const io::StoredSketch* sketch) const {
    const auto recorded = sketch != nullptr && given.empty() ? sketch->dropped(input) : std::nullopt;
    std::vector<Index> rows = recorded ? *recorded : failing_in(input, given, run);
    if (!rows.empty() || !given.empty()) {
        run.console.say(message("left out ", counted(std::ssize(rows), "cell"),
                                given.empty() && !recorded ? " with no counts" : " that failed the filters"));
    }
    return rows;
}

}  // namespace skim::cli
