#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "skim/core/cells.hpp"
#include "skim/core/counts.hpp"
#include "skim/io/array/names.hpp"
#include "skim/io/dataset/annotation.hpp"
#include "skim/io/dataset/open_options.hpp"

namespace skim::io {

namespace detail {
struct H5File;
}

/// What a file holds about its cells. Exactly one of `embedding` and `counts` is set. Both keep their file open.
struct Dataset {
    std::string file = {};  ///< What messages call the input.
    std::string part = {};  ///< Which of the file's matrices was read, such as "obsm/X_pca". Empty if it has one.

    std::optional<Cells> embedding = {};
    std::optional<Counts> counts = {};
    /// The `counts` are log-normalised already, and must not be normalised again.
    bool normalised = false;

    Names cell_names = {};     ///< Empty if the file has none.
    Names gene_ids = {};       ///< One a column, or empty. An embedding's headings are here too.
    Names gene_symbols = {};   ///< The same as `gene_ids` where the file has only one kind of name.
    Names feature_types = {};  ///< One a column, or empty if the file does not say.

    std::vector<std::string> obs_columns = {};  ///< The columns of an h5ad's `obs`.
    /// Reads one of `obs_columns`. `read_annotations()` is the friendlier way.
    std::function<Annotation(const std::string& column)> read_obs = {};

    std::vector<std::string> notes = {};  ///< What the user should be told of how the file was read.

    /// The counts and the names of every feature, if some were left out.
    std::shared_ptr<const Dataset> all_features = {};
    /// The h5ad that this came from, if any, whose other contents a subset carries along.
    std::shared_ptr<const detail::H5File> h5ad = {};

    [[nodiscard]] Index rows() const { return embedding ? embedding->rows() : counts.value().rows(); }
    [[nodiscard]] Index cols() const { return embedding ? embedding->cols() : counts.value().cols(); }

    /// For messages: "atlas.h5ad (obsm/X_pca)".
    [[nodiscard]] std::string source() const { return part.empty() ? file : file + " (" + part + ")"; }
};

}  // namespace skim::io
