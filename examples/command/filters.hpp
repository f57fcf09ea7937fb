#pragma once

#include <vector>

#include "run.hpp"
#include "skim/core/given_options.hpp"
#include "skim/io/stored_sketch.hpp"

namespace skim::cli {

/// --min-counts, --min-genes and --max-mito.
struct FilterArguments {
    GivenOptions given;

    [[nodiscard]] OptionGroup options();

    /// @throws UsageError if one is out of range.
    void check() const;

    /// The cells that fail, whose number it says. Without a filter, those are the ones that `sketch` dropped, or else
    /// the empty cells of counts.
    [[nodiscard]] std::vector<Index> dropped(const io::Dataset& input, Run& run,
                                             const io::StoredSketch* sketch = nullptr) const;
};

}  // namespace skim::cli
