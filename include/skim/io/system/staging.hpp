#pragma once

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <set>
#include <string>

#include "skim/io/system/file_error.hpp"

namespace skim::io::detail {

/// The staging folders that exist now. Holding the mutex keeps a signal from ending the program.
struct StagingRegistry {
    std::mutex mutex;
    std::set<std::filesystem::path> folders;
};

[[nodiscard]] inline StagingRegistry& staging_registry() {
    static auto* const registry = new StagingRegistry;  // Never destroyed, as a signal may come during exit.
    return *registry;
}

/// A hidden folder beside an output, in which that output is written until it is whole.
class StagingFolder {
public:
    StagingFolder(const std::filesystem::path& target, const std::string& name) {
        std::string pattern = (target.parent_path() / ".skim-XXXXXX").string();
        const std::scoped_lock lock(staging_registry().mutex);
        if (::mkdtemp(pattern.data()) == nullptr) {
            throw_errno(name, "cannot write");
        }
        path_ = pattern;
        staging_registry().folders.insert(path_);
    }
    StagingFolder(const StagingFolder&) = delete;
    StagingFolder(StagingFolder&&) = delete;
    StagingFolder& operator=(const StagingFolder&) = delete;
    StagingFolder& operator=(StagingFolder&&) = delete;
    ~StagingFolder() {
        const std::scoped_lock lock(staging_registry().mutex);
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
        staging_registry().folders.erase(path_);
    }

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }

private:
    std::filesystem::path path_;
};

}  // namespace skim::io::detail
