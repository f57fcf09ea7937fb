#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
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
        : number_(std::exchange(other.number_, -1)), name_(std::move(other.name_)) {}
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    Descriptor& operator=(Descriptor&&) = delete;
    ~Descriptor() {
        if (number_ >= 0) {
            ::close(number_);
        }
    }

    [[nodiscard]] int number() const { return number_; }

    /// Gives the descriptor up to a new owner.
    void release() { number_ = -1; }

    /// Fills `bytes` from `offset`. Several threads may call it at once.
    void read_at(std::size_t offset, std::span<std::byte> bytes) const {
        while (!bytes.empty()) {
            const auto count = ::pread(number_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
            if (count == 0) {
                throw FileError(name_, "the file ends too early");
            }
            const std::size_t done = transferred(count, "cannot read");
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
    [[nodiscard]] std::size_t transferred(ssize_t count, std::string_view action) const {
        if (count < 0 && errno != EINTR) {
            throw_errno(name_, action);
        }
        return count < 0 ? 0 : static_cast<std::size_t>(count);
    }

    int number_;
    std::string name_;
};

[[nodiscard]] inline Descriptor open_file(const std::string& path) {
    return {::open(path.c_str(), O_RDONLY | O_CLOEXEC), path, "cannot open"};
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
