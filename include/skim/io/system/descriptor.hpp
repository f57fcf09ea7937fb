#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "skim/io/system/file_error.hpp"

namespace skim::io::detail {

/// Owns a file descriptor, and knows what to call the file in an error.
class Descriptor {
public:
    /// Takes the result of a call such as `open`, and throws if that failed.
    Descriptor(int number, const std::string& name, std::string_view action) : number_(number) {
        if (number < 0) {
            throw_errno(name, action);
        }
        name_ = name;
    }
    Descriptor(Descriptor&& other) noexcept
        : number_(std::exchange(other.number_, -1)), name_(std::move(other.name_)), stamp_(other.stamp_) {}
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    Descriptor& operator=(Descriptor&&) = delete;
    ~Descriptor() {
        if (number_ >= 0) {
            ::close(number_);
        }
    }

    [[nodiscard]] int number() const { return number_; }

    /// Makes reads fail once the file is written to, as they would mix two versions of it.
    void watch() { stamp_ = stamp(); }

    void require_unchanged() const {
        if (stamp_ && *stamp_ != stamp()) {
            throw FileError(name_, "the file changed while it was being read; run again once it is saved");
        }
    }

    /// Reads on from the last call, and returns how many bytes came, which is 0 only at the end.
    [[nodiscard]] std::size_t read(std::span<char> bytes) const {
        ssize_t count = 0;
        do {
            count = ::read(number_, bytes.data(), bytes.size());
        } while (count < 0 && errno == EINTR);
        const std::size_t done = transferred(count, "cannot read");
        require_unchanged();
        return done;
    }

    /// Fills `bytes` from `offset`. Several threads may call it at once.
    void read_at(std::size_t offset, std::span<std::byte> bytes) const {
        while (!bytes.empty()) {
            const auto count = ::pread(number_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
            const std::size_t done = transferred(count, "cannot read");
            require_unchanged();
            if (count == 0) {
                throw FileError(name_, "the file ends too early");
            }
            offset += done;
            bytes = bytes.subspan(done);
        }
    }

    void write(std::span<const std::byte> bytes) const {
        while (!bytes.empty()) {
            bytes = bytes.subspan(transferred(::write(number_, bytes.data(), bytes.size()), "cannot write"));
        }
    }

    void write_at(std::size_t offset, std::span<const std::byte> bytes) const {
        while (!bytes.empty()) {
            const std::size_t done =
                transferred(::pwrite(number_, bytes.data(), bytes.size(), static_cast<off_t>(offset)), "cannot write");
            offset += done;
            bytes = bytes.subspan(done);
        }
    }

private:
    using Stamp = std::array<std::int64_t, 3>;

    /// The size, and the time of the last write.
    [[nodiscard]] Stamp stamp() const {
        struct stat status = {};
        ::fstat(number_, &status);
#ifdef __APPLE__
        return {status.st_size, status.st_mtimespec.tv_sec, status.st_mtimespec.tv_nsec};
#else
        return {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
#endif
    }

    [[nodiscard]] std::size_t transferred(ssize_t count, std::string_view action) const {
        if (count < 0 && errno != EINTR) {
            throw_errno(name_, action);
        }
        return count < 0 ? 0 : static_cast<std::size_t>(count);
    }

    int number_;
    std::string name_;
    std::optional<Stamp> stamp_;
};

/// An input, which must stay as it is. Messages call it `name`.
[[nodiscard]] inline Descriptor open_file(const std::string& path, const std::string& name) {
    Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC), name, "cannot open");
    file.watch();
    return file;
}

[[nodiscard]] inline std::filesystem::path scratch_folder() {
    const char* folder = std::getenv("TMPDIR");
    return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

[[nodiscard]] inline std::string scratch_name() {
    return "a temporary file in " + scratch_folder().string() + " (TMPDIR)";
}

/// A file in TMPDIR that has no name, so the system removes it however the program ends.
[[nodiscard]] inline Descriptor scratch_file() {
    std::string path = (scratch_folder() / "skim-XXXXXX").string();
    const std::string name = scratch_name();
    Descriptor file(::mkstemp(path.data()), name, "cannot create");
    ::unlink(path.c_str());
    return file;
}

}  // namespace skim::io::detail
