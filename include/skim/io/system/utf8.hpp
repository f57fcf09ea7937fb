#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <string_view>

namespace skim::io::detail {

/// The length of the UTF-8 text, without zero bytes, that `bytes` starts with.
[[nodiscard]] inline std::size_t utf8_length(std::string_view bytes) {
    unsigned char highest = 0;  // Zero wraps round. This loop runs in vectors, and nearly all tables end with it.
    for (const char byte : bytes) {
        highest = std::max(highest, static_cast<unsigned char>(byte - 1));
    }
    for (std::size_t at = 0; highest >= 0x7F && at < bytes.size();) {
        const auto lead = static_cast<unsigned char>(bytes[at]);
        const auto ones = static_cast<std::size_t>(std::countl_one(lead));
        unsigned code = lead & (0x7FU >> ones);
        std::size_t end = at + 1;
        for (; end < std::min(at + ones, bytes.size()) && (bytes[end] & 0xC0) == 0x80; ++end) {
            code = code << 6U | (static_cast<unsigned char>(bytes[end]) & 0x3FU);
        }
        constexpr std::array<unsigned, 5> least = {1, 0x80, 0x80, 0x800, 0x10000};
        if (ones > 4 || end < at + ones || code < least[ones] || code > 0x10FFFF || code >> 11U == 0x1B) {
            return at;
        }
        at = end;
    }
    return bytes.size();
}

}  // namespace skim::io::detail
