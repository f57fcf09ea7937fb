#pragma once

#include <cstdint>
#include <span>

#include "skim/core/api.hpp"
#include "skim/core/groups.hpp"
#include "skim/core/task.hpp"

namespace skim {

/// Has `pick` fill each group's quota, and joins the results. A group's weights sum to its size.
[[nodiscard]] SKIM_API Selection select(std::span<const Group> groups, const Picker& pick, std::uint64_t seed,
                                        const Execution& execution = {}, std::span<std::int32_t> owners = {});

}  // namespace skim

#if !defined(SKIM_COMPILED)
#include "skim/methods/select.ipp"
#endif
