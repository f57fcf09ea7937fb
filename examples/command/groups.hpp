#pragma once

#include <string>

#include "command.hpp"
#include "console.hpp"
#include "skim/core/groups.hpp"
#include "skim/io/dataset/dataset.hpp"

namespace skim::cli {

/// The options that share a sketch among groups of cells, or force cells in or out.
struct GroupArguments {
    std::string by;
    std::string include;
    std::string exclude;
    GroupOptions budgets;

    [[nodiscard]] OptionGroup options();

    /// @throws UsageError if the options contradict each other.
    void check() const;

    /// Reads the lists of cells.
    /// @param groups The column that --by names, or null.
    [[nodiscard]] GroupOptions read(const io::Dataset& input, const io::Annotation* groups) const;
};

/// Tells the user how many cells each group gave.
void say_shares(const io::Annotation& groups, const Selection& sketch, Console& console);

}  // namespace skim::cli
