#pragma once

#include <vector>

#include "run.hpp"
#include "skim/io/dataset/dataset.hpp"
#include "skim/summary/slots.hpp"

namespace skim::cli {

/// What is pooled of an input: its counts, its PCs, the `named` columns, and the other labels of its `obs`.
class Pooling {
public:
    /// @throws FileError if the input has no counts.
    Pooling(const io::Dataset& input, std::vector<io::Annotation> named, Run& run);

    /// They refer to this object.
    [[nodiscard]] PoolSources sources(double total) const;

    /// Writes an h5ad with a row for each of `names`.
    void write(io::Output& output, const io::Names& names, const Slots& slots, Console& console) const;

private:
    io::Dataset counts_;
    std::vector<io::Annotation> labels_;
};

}  // namespace skim::cli
