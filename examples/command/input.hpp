#pragma once

#include <string>
#include <vector>

#include "run.hpp"
#include "skim/core/given_options.hpp"
#include "skim/io/cell_tables.hpp"
#include "skim/io/stored_sketch.hpp"

namespace skim::cli {

/// INPUT, and the options that say how to read it. Every subcommand opens its input through this.
struct InputArguments {
    std::string path;
    GivenOptions given;  ///< Those of `io::OpenOptions`.

    [[nodiscard]] OptionGroup options();

    /// The files that `open()` reads, which no output may replace.
    /// @throws UsageError if the options contradict each other.
    [[nodiscard]] std::vector<std::string> files() const;

    /// Opens the input, as an embedding or as counts, and says what it held.
    /// @param sketch Chooses the matrix, unless an option does.
    [[nodiscard]] io::Dataset open(Run& run, const io::StoredSketch* sketch = nullptr) const;
};

/// --meta, the table that labels cells. Without it, an h5ad's `obs` serves.
struct MetaArguments {
    std::string path;

    [[nodiscard]] Option option();

    /// Reads those of `columns` that are not empty as labels. Ask for all in one call, as the table may be a pipe.
    /// @param required The cells that must have a row: `{.all = true}`, `{sketch.indices}` or none.
    [[nodiscard]] std::vector<io::Annotation> read(const io::Dataset& input, std::vector<std::string> columns,
                                                   const io::Required& required = {}) const;
};

}  // namespace skim::cli
