#pragma once

// The encodings of anndata, which each element states in the attributes "encoding-type" and "encoding-version".

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "skim/io/system/folding.hpp"

namespace skim::io::detail {

/// The newest version that skim reads of an encoding, or nothing if it knows none.
[[nodiscard]] inline std::string_view newest_version(std::string_view encoding) {
    if (encoding == "dataframe") {
        return "0.3.0";
    }
    if (is_one_of(encoding,
                  {"dict", "array", "stringarray", "recarray", "categorical", "string", "bytes", "numericscalar"})) {
        return "0.2.0";
    }
    return is_one_of(encoding, {"anndata", "raw", "csrmatrix", "cscmatrix", "nullableinteger", "nullableboolean",
                                "nullablestringarray"})
               ? "0.1.0"
               : "";
}

/// So that any text can be a name, anndata 0.14 may number the members of a group, and list their names in an array.
struct Numbering {
    const char* list;
    const char* prefix;

    [[nodiscard]] std::string link(std::size_t place) const { return prefix + std::to_string(place); }
};

[[nodiscard]] inline std::optional<Numbering> numbering_of(std::string_view encoding, std::string_view version) {
    if (encoding == "dataframe" && version == "0.3.0") {
        return Numbering{"columns", "column_"};
    }
    return encoding == "dict" && version == "0.2.0" ? std::optional(Numbering{"keys", "item_"}) : std::nullopt;
}

}  // namespace skim::io::detail
