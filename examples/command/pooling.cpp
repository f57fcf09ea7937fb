#include "pooling.hpp"

#include <algorithm>
#include <utility>

#include "options.hpp"
#include "skim/io/cell_tables.hpp"
#include "skim/io/subset.hpp"

namespace skim::cli {

Pooling::Pooling(const io::Dataset& input, std::vector<io::Annotation> named, Run& run)
    : counts_(input.counts ? input : io::counts_beside(input, run.working())) {
    std::ranges::move(io::read_label_columns(input), std::back_inserter(named));
    for (io::Annotation& column : named) {
        if (std::ranges::count(labels_, column.name, &io::Annotation::name) == 0) {
            labels_.push_back(std::move(column));
        }
    }
}

PoolSources Pooling::sources(double total) const {
    PoolSources sources{counts_.counts.value(), {total, counts_.normalised}, labels_};
    if (const std::optional<Cells> pcs = io::pcs_beside(counts_)) {
        sources.embeddings.emplace("X_pca", *pcs);
    }
    return sources;
}

void Pooling::write(io::Output& output, const io::Names& names, const Slots& slots, Console& console) const {
    io::write_pooled(output, counts_, names, slots);
    console.say(counts_.normalised ? message(counts_.source(), " holds logarithms, which cannot be summed, so ",
                                             output.name(), " has their means in layers/mean_log and no X")
                                   : message("summed the counts of ", counts_.source()));
}

}  // namespace skim::cli
