#pragma once

#include <stdexcept>

#include "skim/core/checks.hpp"

namespace skim {

/// Data that would give a wrong result. The message has the cause and the way forward. It names options in backquotes,
/// as `normalised=false`, for each interface to spell in its own way.
class Refusal : public std::invalid_argument {
public:
    template <typename... Parts>
    explicit Refusal(const char* cause, const Parts&... more)
        : std::invalid_argument(detail::message(cause, more...)) {}
};

}  // namespace skim
