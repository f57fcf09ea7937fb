#pragma once

#include <optional>
#include <stdexcept>
#include <string>

#include "skim/core/option_table.hpp"
#include "skim/io/text/text_options.hpp"

namespace skim::io {

/// What to read from a file. Errors name these fields in backquotes, as `table()` does.
struct OpenOptions {
    /// The `obsm` entry of an h5ad to read, or "X" to take any file's matrix as it is.
    std::string embedding = {};
    /// Read counts, even from a file that would give an embedding.
    bool counts = false;
    /// The matrix of an h5ad that holds the counts: "X", "raw" or the name of a layer.
    std::string layer = {};
    /// Whether the counts are log-normalised already. If unset, their values tell.
    std::optional<bool> normalised = {};
    /// The only genome to read from a 10x file.
    std::string genome = {};
    /// The features to read from a 10x file, or "all". If empty, gene expression.
    std::string feature_type = {};
    /// The names that go with a Matrix Market file, where they are not found beside it: `barcodes` and `features_file`.
    std::string barcodes = {};
    std::string features = {};
    /// The layout of text. Its `genes_in_rows` and `all_columns` also hold for npy and Matrix Market, and its
    /// `memory_limit` for all.
    TextOptions text = {};

    [[nodiscard]] bool wants_counts() const { return counts || !layer.empty() || normalised.has_value(); }

    [[nodiscard]] OptionTable table() {
        return OptionTable{
                   {"embedding", &embedding, {}, "The obsm entry to use [X_pca], or X for the matrix as it is"},
                   {"counts", &counts, {}, "Use counts, even where the file would give an embedding"},
                   {"layer", &layer, {}, "Use the counts in this matrix of an h5ad: X, raw or a layer"},
                   {.name = "normalised",
                    .field = &normalised,
                    .range = {},
                    .help = "Use counts, which are log-normalised already",
                    .opposite = "not_normalised",
                    .opposite_help = "Use counts, and normalise them even if not whole"},
                   {"genome", &genome, {}, "The genome to read from a 10x h5 file"},
                   {"feature_type", &feature_type, {}, "The 10x features to read, or all [Gene Expression]"},
                   {"barcodes", &barcodes, {}, "The file of an mtx's cell names, if not found beside it"},
                   {"features_file", &features, {}, "The file of an mtx's gene names, if not found beside it"},
               } +
               text.table();
    }

    /// @throws std::invalid_argument if the options contradict each other.
    void check() const {
        if (!embedding.empty() && wants_counts()) {
            throw std::invalid_argument("`embedding` cannot be combined with `counts`, `layer` or `normalised`");
        }
    }
};

}  // namespace skim::io
