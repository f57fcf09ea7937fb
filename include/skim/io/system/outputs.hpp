#pragma once

#include <sys/stat.h>

#include <filesystem>
#include <list>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "skim/io/system/in_order.hpp"
#include "skim/io/system/input_stream.hpp"
#include "skim/io/system/paths.hpp"
#include "skim/io/system/staging.hpp"

namespace skim::io {

/// How an output will be written.
enum class OutputKind {
    stream,  ///< From first byte to last, so a pipe or a terminal will do.
    file,    ///< By a library that opens a path and seeks, such as HDF5.
    folder,  ///< As a folder of files. One that already holds something is never replaced.
};

namespace detail {

/// What is at a path or behind a descriptor, if anything is.
using FileStatus = std::optional<struct stat>;

[[nodiscard]] inline FileStatus status_of(const std::filesystem::path& path, int descriptor = -1) {
    struct stat status = {};
    const int result = descriptor >= 0 ? ::fstat(descriptor, &status) : ::stat(path.c_str(), &status);
    return result == 0 ? FileStatus(status) : std::nullopt;
}

[[nodiscard]] inline bool same_file(const FileStatus& one, const FileStatus& other) {
    return one && other && one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

}  // namespace detail

/// One output of a run. `Outputs::add()` makes it.
class Output {
public:
    Output(const std::string& path, OutputKind kind) : path_(path), name_(path == "-" ? "standard output" : path) {
        if (path == "-") {
            descriptor_ = STDOUT_FILENO;
        } else {
            follow_links(path, kind);
        }
        existing_ = detail::status_of(target_, descriptor_);
        const bool is_folder = existing_ && S_ISDIR(existing_->st_mode);
        direct_ = descriptor_ >= 0 || (existing_ && !is_folder && !S_ISREG(existing_->st_mode));
        if (kind == OutputKind::folder && existing_ && !(is_folder && std::filesystem::is_empty(target_))) {
            throw FileError(name_, "already exists and is not an empty folder");
        }
        if (kind != OutputKind::folder && is_folder) {
            throw FileError(name_, "is a folder; give the name of a file");
        }
        if (kind != OutputKind::stream && direct_) {
            throw FileError(name_, "this format cannot be written to a pipe or a device");
        }
    }

    /// As it was given.
    [[nodiscard]] const std::string& path() const { return path_; }

    /// What messages call it.
    [[nodiscard]] const std::string& name() const { return name_; }

    /// Where to create the file or folder, for the kinds `file` and `folder`. `Outputs::commit()` moves it into place.
    [[nodiscard]] std::filesystem::path staged_path() {
        if (!staging_) {
            staging_.emplace(target_, name_);
        }
        return staging_->path() / "new";
    }

    /// Writes all of an output of the kind `stream`, compressed if its name ends in .gz.
    void write(const detail::Contents& contents, const Execution& execution = {}) {
        const int flags = O_WRONLY | O_CLOEXEC | (direct_ ? 0 : O_CREAT | O_TRUNC);
        const std::filesystem::path path = direct_ ? target_ : staged_path();
        const detail::Descriptor file(descriptor_ >= 0 ? ::dup(descriptor_) : ::open(path.c_str(), flags, 0666), name_,
                                      "cannot write");
        detail::write_contents(file, detail::is_gzip_name(path_), contents, execution);
    }

    void write(std::string_view text) { write({text}, {.threads = 1}); }

private:
    friend class Outputs;

    /// Finds what `path` finally names, which need not exist yet, so that a link is written through and kept.
    /// /dev/stdout and its like name an open descriptor, which the shell may have opened for appending.
    void follow_links(const std::string& path, OutputKind kind) {
        namespace fs = std::filesystem;
        constexpr int most_links = 40;
        std::error_code error;
        target_ = fs::absolute(path, error);
        if (kind == OutputKind::folder && !target_.has_filename()) {
            target_ = target_.parent_path();
        }
        for (int links = 0; !error; ++links) {
            target_ = fs::canonical(target_.parent_path(), error) / target_.filename();
            std::error_code absent;
            if (!error && fs::equivalent(target_.parent_path(), "/dev/fd", absent) && target_.has_filename() &&
                fs::exists(target_, absent) && !fs::is_directory(target_, absent)) {
                descriptor_ = std::stoi(target_.filename().string());
                return;
            }
            if (!error && !fs::is_symlink(target_, absent)) {
                return;
            }
            if (links == most_links) {
                error = std::make_error_code(std::errc::too_many_symbolic_link_levels);
            } else if (!error) {
                target_ = target_.parent_path() / fs::read_symlink(target_, error);
            }
        }
        throw FileError(name_, "cannot write: ", error.message());
    }

    /// Fails now if writing would fail later. It leaves nothing behind, so even a kill during the work does not.
    void check_writable() const {
        if (descriptor_ >= 0 ? !existing_ : ::access(target_.c_str(), W_OK) != 0 && errno != ENOENT) {
            detail::throw_errno(name_, "cannot write");
        }
        if (!direct_) {
            const detail::StagingFolder trial(target_, name_);
        }
    }

    /// Puts the data on disk, where a full one may only now show, with the permissions of the file that it replaces.
    void prepare() {
        const std::filesystem::path path = staged_path();
        const auto sync = [&](const std::filesystem::path& written) {
            const detail::Descriptor file(::open(written.c_str(), O_RDONLY | O_CLOEXEC), name_, "was not written");
            if (::fsync(file.number()) != 0 && errno != EINVAL) {
                detail::throw_errno(name_, "cannot write");
            }
        };
        for (const std::string& name : detail::names_in(path)) {
            sync(path / name);
        }
        sync(path);
        if (existing_) {
            ::chmod(path.c_str(), existing_->st_mode & 0777U);
        }
    }

    void move_into_place() {
        const std::filesystem::path path = staged_path();
        std::error_code error;
        std::filesystem::create_hard_link(target_, path.parent_path() / "old", error);  // For `undo()`.
        std::filesystem::rename(path, target_, error);
        if (error) {
            throw FileError(name_, "cannot write: ", error.message());
        }
    }

    void undo() {
        std::error_code ignored;
        if (existing_) {
            std::filesystem::rename(staged_path().parent_path() / "old", target_, ignored);
        } else {
            std::filesystem::rename(target_, staged_path(), ignored);
        }
    }

    std::string path_;
    std::string name_;
    std::filesystem::path target_;
    int descriptor_ = -1;
    bool direct_ = false;  ///< A pipe, device or descriptor, which cannot be replaced.
    detail::FileStatus existing_;
    std::optional<detail::StagingFolder> staging_;
};

/// The outputs of one run, which appear together and whole, or not at all.
///
/// Add them before the long work, write them after it, and call `commit()`. Without that call nothing is changed.
class Outputs {
public:
    /// @param inputs Every file that the run reads, with "-" for standard input. None can become an output.
    explicit Outputs(std::vector<std::string> inputs = {}) : inputs_(std::move(inputs)) {}

    /// Checks that `path`, or standard output for "-", can be written. The result lives as long as this object.
    /// @throws FileError if it cannot, or is an input or another output under any name.
    Output& add(const std::string& path, OutputKind kind = OutputKind::stream) {
        std::list<Output> added;
        const Output& output = added.emplace_back(path, kind);
        for (const std::string& input : inputs_) {
            const detail::FileStatus status = detail::status_of(input, input == "-" ? STDIN_FILENO : -1);
            if (status && S_ISREG(status->st_mode) && detail::same_file(status, output.existing_)) {
                throw FileError(output.name(), "is also an input (", input_name(input),
                                "), and will not be overwritten");
            }
        }
        for (const Output& other : outputs_) {
            const bool same = detail::same_file(output.existing_, other.existing_) ||
                              (!output.direct_ && output.target_ == other.target_);
            if (same && !detail::same_file(output.existing_, detail::status_of("/dev/null"))) {
                throw FileError(output.name(), "two outputs cannot go to the same place");
            }
        }
        output.check_writable();
        outputs_.splice(outputs_.end(), added);
        return outputs_.back();
    }

    /// Moves every output into place. If one cannot be moved, those before it are taken back.
    void commit() {
        std::vector<Output*> staged;
        for (Output& output : outputs_) {
            if (!output.direct_) {
                output.prepare();
                staged.push_back(&output);
            }
        }
        const std::scoped_lock lock(detail::staging_registry().mutex);
        std::size_t moved = 0;
        try {
            for (; moved < staged.size(); ++moved) {
                staged[moved]->move_into_place();
            }
        } catch (...) {
            while (moved > 0) {
                staged[--moved]->undo();
            }
            throw;
        }
    }

private:
    std::vector<std::string> inputs_;
    std::list<Output> outputs_;
};

}  // namespace skim::io
