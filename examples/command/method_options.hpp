#pragma once

#include <string>
#include <utility>
#include <vector>

#include "command.hpp"
#include "skim/options.hpp"

namespace skim::cli {

/// The options that each tune one method.
class MethodArguments {
public:
    /// They set `target`, which must outlive them.
    [[nodiscard]] OptionGroup options(SketchOptions& target);

    /// @throws UsageError if an option of another method was given.
    void check(Method method) const;

private:
    std::vector<std::pair<Method, std::string>> given_;
};

}  // namespace skim::cli
