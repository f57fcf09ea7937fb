#pragma once

#include "skim/core/words.hpp"

namespace skim::io::detail {

using skim::detail::folded;
using skim::detail::is_one_of;
using skim::detail::npos;

}  // namespace skim::io::detail
