#pragma once

// The library's tables of options, as flags.

#include <string>
#include <vector>

#include "command.hpp"
#include "skim/core/given_options.hpp"

namespace skim::cli {

/// The flags of a table, which add to `given`. Their help shows the fields' present values as defaults.
/// @param prefix Starts each flag's help.
[[nodiscard]] std::vector<Option> options_of(const OptionTable& table, GivenOptions& given,
                                             const std::string& prefix = "");

}  // namespace skim::cli
