#pragma once

// How a subcommand describes itself. Only main.cpp hands this to CLI11, which is slow to compile.

#include <algorithm>
#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace skim::cli {

/// A wrong call, which exits with status 2. Every other exception exits with 1.
class UsageError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// An option, a flag or a positional argument. options.hpp makes the usual kinds.
struct Option {
    std::string names;       ///< "-o,--output", or "INPUT" for a positional argument, which is required.
    std::string value_name;  ///< "FILE", or empty for a flag.
    std::string help;
    std::function<void(const std::string& value)> set;  ///< Throws `UsageError` for a bad value.
    bool repeatable = false;
    std::string keyword = {};  ///< For a switch, what the library calls it, such as "header=false".
};

/// Options under one heading of the help.
struct OptionGroup {
    std::string heading;
    std::vector<Option> options;

    OptionGroup& add(const std::vector<Option>& more) {
        options.insert(options.end(), more.begin(), more.end());
        return *this;
    }
};

struct Command {
    std::string name;
    std::string summary;
    std::vector<OptionGroup> groups;
    std::function<void()> run;  ///< Owns what the options set.
};

struct Call {
    std::vector<std::string> words;
    std::vector<std::string> inputs;                        ///< The files that its options name for reading.
    std::map<std::string, std::string, std::less<>> flags;  ///< The flag for each option that messages name.
};

/// How the command was called.
inline Call& call() {
    static Call only;
    return only;
}

/// The flag for an option of the library: "--filter-ratio" for "filter_ratio".
[[nodiscard]] inline std::string flag_of(std::string_view name) {
    std::string flag = "--" + std::string(name);
    std::replace(flag.begin(), flag.end(), '_', '-');
    return flag;
}

/// The subcommands by their place in the help.
inline std::map<int, Command (*)()>& subcommands() {
    static std::map<int, Command (*)()> all;
    return all;
}

/// Each subcommand's file ends with one of these, which adds it to the command.
struct Subcommand {
    Subcommand(int place, Command (*make)()) noexcept { subcommands().emplace(place, make); }
};

}  // namespace skim::cli
