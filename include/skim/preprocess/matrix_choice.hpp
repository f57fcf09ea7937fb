#pragma once

// Which of the matrices of an AnnData, or of its like, to use.

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "skim/core/api.hpp"
#include "skim/preprocess/value_kind.hpp"

namespace skim::detail {

/// What a file or an object holds. The functions are called only if the choice depends on them.
struct Holdings {
    /// In any order: "X", "raw/X", "layers/NAME" and "obsm/NAME".
    std::vector<std::string> paths;
    /// The `kind_of()` a matrix: of its cells' genes, or else of its lines as they are stored, which is quicker.
    std::function<ValueKind(const std::string& path, bool by_cell)> kind;
    /// Whether the features of `X` are peaks alone.
    std::function<bool()> only_peaks;
};

/// What the user asked for, as in `io::OpenOptions`.
struct MatrixRequest {
    std::string embedding = {};
    bool counts = false;
    std::string layer = {};
    std::optional<bool> normalised = {};
};

struct ChosenMatrix {
    std::string path;
    bool is_embedding = false;
    std::string note = {};  ///< Why it is not `X`.
};

/// The path that `key` stands for: itself, or a short form in any case, such as "harmony" or "raw". Empty if none.
[[nodiscard]] SKIM_API std::string find_matrix(const std::string& key, std::span<const std::string> paths);

/// The path of the principal components, or nothing.
[[nodiscard]] SKIM_API std::string find_pcs(std::span<const std::string> paths);

/// What was asked for; or else the PCs, or for peaks their LSI; or else counts rather than what was made of them.
/// @throws Refusal if there is no such matrix.
[[nodiscard]] SKIM_API ChosenMatrix choose_matrix(const Holdings& holdings, const MatrixRequest& request);

}  // namespace skim::detail

#if !defined(SKIM_COMPILED)
#include "skim/preprocess/matrix_choice.ipp"
#endif
