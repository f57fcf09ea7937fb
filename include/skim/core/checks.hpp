#pragma once

#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <locale>
#include <span>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>

#include "skim/core/types.hpp"

namespace skim::detail {

/// Anything that a stream can print, with its type hidden so that the joining is compiled once.
struct MessagePart {
    template <typename Value>
    MessagePart(const Value& part) : value(&part), print(print_as<Value>) {}
    MessagePart(const char* text) : value(text), print(print_text) {}

    const void* value;
    void (*print)(std::ostream&, const void*);

private:
    template <typename Value>
    static void print_as(std::ostream& out, const void* part) {
        out << *static_cast<const Value*>(part);
    }
    static void print_text(std::ostream& out, const void* text) { out << static_cast<const char*>(text); }
};

[[nodiscard, gnu::cold]] inline std::string join_message(std::initializer_list<MessagePart> parts) {
    std::ostringstream text;
    text.imbue(std::locale::classic());
    for (const MessagePart& part : parts) {
        part.print(text, part.value);
    }
    return text.str();
}

/// Joins text and numbers into a message.
template <typename... Parts>
[[nodiscard, gnu::cold]] std::string message(const Parts&... parts) {
    return join_message({MessagePart(parts)...});
}

[[noreturn, gnu::cold]] inline void throw_out_of_range(std::string_view name, double value, double low, double high) {
    const auto text = [](double number) {
        const bool whole = std::abs(number) < 0x1p63 && number == std::floor(number);
        return whole ? message(static_cast<Index>(number)) : message(number);
    };
    throw std::invalid_argument(
        message(name, " must be from ", text(low), " to ", text(high), ", but is ", text(value)));
}

/// Throws unless `low <= value <= high`, which NaN never is.
template <typename Number>
void check_range(std::string_view name, Number value, std::type_identity_t<Number> low,
                 std::type_identity_t<Number> high) {
    if (!(value >= low && value <= high)) {
        throw_out_of_range(name, static_cast<double>(value), static_cast<double>(low), static_cast<double>(high));
    }
}

/// Throws unless `rows` are ascending, distinct rows of a matrix of `count` rows.
inline void check_rows(std::span<const Index> rows, Index count) {
    // Any fault sets a sign bit here, in a loop that vectorises. Only then is it looked for.
    std::uint64_t signs = 0;
    for (std::size_t at = 1; at < rows.size(); ++at) {
        const auto row = static_cast<std::uint64_t>(rows[at]);
        signs |= row | (row - static_cast<std::uint64_t>(rows[at - 1]) - 1);
    }
    if (rows.empty() || (signs >> 63 == 0 && rows.front() >= 0 && rows.back() < count)) {
        return;
    }
    Index previous = -1;
    for (const Index row : rows) {
        if (row <= previous || row >= count) {
            check_range("a row number", row, 0, count - 1);
            throw std::invalid_argument(message("rows must ascend without repeats, but ", row, " follows ", previous));
        }
        previous = row;
    }
}

}  // namespace skim::detail
