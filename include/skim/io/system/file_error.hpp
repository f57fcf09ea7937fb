#pragma once

#include <cerrno>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>

#include "skim/core/words.hpp"

namespace skim::io {

/// Bad input, or a failed read or write. The message starts with the file's name.
class FileError : public std::runtime_error {
public:
    template <typename... Parts>
    explicit FileError(std::string_view file, const Parts&... cause)
        : std::runtime_error(skim::detail::message(file, ": ", cause...)) {}
};

/// The reader of a pipe has gone, as `head` does once it has its lines.
class BrokenPipe : public FileError {
public:
    explicit BrokenPipe(std::string_view file) : FileError(file, "cannot write: the pipe was closed") {}
};

namespace detail {

using skim::detail::excerpt;
using skim::detail::listing;
using skim::detail::message;

/// The file that this thread is reading through a library that damage can crash, or null.
inline thread_local const char* suspect_file = nullptr;

/// Throws for a system call that has just failed.
[[noreturn]] inline void throw_errno(std::string_view file, std::string_view action) {
    const int code = errno;
    if (code == EPIPE) {
        throw BrokenPipe(file);
    }
    throw FileError(file, action, ": ", std::generic_category().message(code));
}

}  // namespace detail
}  // namespace skim::io
