#pragma once

// Folders, and the endings of names.

#include <algorithm>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "skim/io/system/file_error.hpp"
#include "skim/io/system/folding.hpp"

namespace skim::io::detail {

[[nodiscard]] inline bool is_folder(const std::string& path) {
    std::error_code error;
    return path != "-" && std::filesystem::is_directory(path, error);
}

/// The names in `folder`, sorted, without hidden ones, and none if it is no folder.
[[nodiscard]] inline std::vector<std::string> names_in(const std::filesystem::path& folder) {
    std::error_code error;
    std::vector<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(folder.empty() ? "." : folder, error)) {
        if (std::string name = entry.path().filename().string(); !name.starts_with('.')) {
            names.push_back(std::move(name));
        }
    }
    if (error && error != std::errc::no_such_file_or_directory && error != std::errc::not_a_directory) {
        throw FileError(folder.string(), "cannot list the folder: ", error.message());
    }
    std::sort(names.begin(), names.end());
    return names;
}

[[nodiscard]] inline bool is_gzip_name(std::string_view name) {
    return name.ends_with(".gz") || name.ends_with(".GZ");
}

/// The name of a file without its ending, folded, if that is one of `endings` with or without ".gz".
[[nodiscard]] inline std::optional<std::string> stem_of(std::string_view name,
                                                        std::initializer_list<std::string_view> endings) {
    name.remove_suffix(is_gzip_name(name) ? 3 : 0);
    const std::size_t dot = name.rfind('.');
    return dot != npos && is_one_of(name.substr(dot), endings) ? std::optional(folded(name.substr(0, dot)))
                                                               : std::nullopt;
}

}  // namespace skim::io::detail
