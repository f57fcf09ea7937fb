#pragma once

// Compares names of files, columns and matrices loosely, as people spell them.

#include <algorithm>
#include <string>
#include <string_view>

namespace skim::io::detail {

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

}  // namespace skim::io::detail
