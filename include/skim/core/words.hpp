#pragma once

// Compares users' words loosely, as people spell them, and quotes them in messages.

#include <algorithm>
#include <span>
#include <string>
#include <string_view>

#include "skim/core/checks.hpp"

namespace skim::detail {

inline constexpr std::size_t npos = std::string_view::npos;

/// The letters and digits of `text` in lower case, so that "Cell ID" and "cell_id" compare equal.
[[nodiscard]] inline std::string folded(std::string_view text) {
    std::string result;
    for (const char letter : text) {
        if (letter >= 'A' && letter <= 'Z') {
            result += static_cast<char>(letter - 'A' + 'a');
        } else if (std::string_view(" _-.:#/").find(letter) == npos) {
            result += letter;
            if (result.ends_with("\xC2\xA0")) {  // A no-break space.
                result.erase(result.size() - 2);
            }
        }
    }
    return result;
}

[[nodiscard]] inline bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
    return std::find(words.begin(), words.end(), folded(text)) != words.end();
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

}  // namespace skim::detail
