#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "skim/io/dataset/dataset.hpp"
#include "skim/io/system/io_api.hpp"
#include "skim/io/system/outputs.hpp"
#include "skim/summary/slots.hpp"

namespace skim::io {

namespace detail {
class H5adTable;
}

/// A sketch in a file: a table, a list of names, or an h5ad, which may record its space and its members.
class StoredSketch {
public:
    /// @throws FileError if an h5ad cannot be read.
    SKIM_IO_API explicit StoredSketch(std::string path);

    [[nodiscard]] bool is_h5ad() const { return table_ != nullptr; }

    /// Makes `options` read the matrix of the h5ad at `input` that the sketch was drawn in, unless they name one.
    SKIM_IO_API void choose_matrix(OpenOptions& options, const std::string& input) const;

    /// The cells of an input that was opened so: its embedding, or its counts in the recorded PCA. It is empty for
    /// counts that no recorded PCA fits.
    [[nodiscard]] SKIM_IO_API std::optional<Cells> space(const Dataset& input, const Execution& execution = {}) const;

    /// As `read_sketch()`.
    [[nodiscard]] SKIM_IO_API Selection picks(const Dataset& input) const;

    /// The picks of an h5ad, in the order of its rows.
    [[nodiscard]] SKIM_IO_API std::vector<Index> rows(const Dataset& input) const;

    /// Each cell's pick, as a position in `rows`. It is empty unless they are recorded, and for this input.
    [[nodiscard]] SKIM_IO_API std::vector<std::int32_t> members(const Dataset& input,
                                                                std::span<const Index> rows) const;

    /// The cells that failed its filters, if it records its members for this input.
    [[nodiscard]] SKIM_IO_API std::optional<std::vector<Index>> dropped(const Dataset& input) const;

    /// Whether it is an h5ad with this column of `obs`.
    [[nodiscard]] SKIM_IO_API bool has_column(const std::string& column) const;

    /// What its slots are called.
    [[nodiscard]] SKIM_IO_API std::string key() const;

    /// Copies the h5ad, with `slots` added. Returns notes for the user.
    SKIM_IO_API std::vector<std::string> write_with(Output& output, const Dataset& input, const Slots& slots) const;

private:
    std::string path_;
    std::shared_ptr<const detail::H5adTable> table_;
};

/// The matrix that `input` read, as a record of a sketch names it.
[[nodiscard]] SKIM_IO_API Space matrix_name(const Dataset& input);

}  // namespace skim::io

#if !defined(SKIM_IO_COMPILED)
#include "skim/io/stored_sketch.ipp"
#endif
