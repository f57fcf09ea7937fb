#pragma once

#include <cerrno>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>

#include "skim/core/checks.hpp"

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

/// A user's text in quotes, cut to a length that suits a message.
[[nodiscard]] inline std::string excerpt(std::string_view text, std::size_t longest = 40) {
    std::size_t length = longest;
    while (length < text.size() && length < longest + 4 &&
           (static_cast<unsigned char>(text[length]) & 0xC0U) == 0x80U) {
        ++length;  // Keep a UTF-8 character whole.
    }
    return message("'", text.substr(0, length), text.size() > length ? "...'" : "'");
}

/// Users' texts in quotes, as many as suit a message.
[[nodiscard]] inline std::string listing(std::span<const std::string> texts) {
    constexpr std::size_t most = 30;
    constexpr std::size_t longest = 120;  // Enough for the name of a file from GEO.
    std::string list = texts.empty() ? "nothing" : "";
    for (std::size_t at = 0; at < texts.size() && at < most; ++at) {
        list += (at > 0 ? ", " : "") + excerpt(texts[at], longest);
    }
    return texts.size() > most ? message(list, " and ", texts.size() - most, " more") : list;
}

}  // namespace detail
}  // namespace skim::io
