#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "command.hpp"
#include "console.hpp"
#include "skim/io/system/outputs.hpp"

namespace skim::cli {

/// What every subcommand takes.
struct CommonArguments {
    std::string output = "-";
    std::uint64_t seed = 0;
    int threads = 0;
    bool quiet = false;

    [[nodiscard]] OptionGroup options();
};

/// What a subcommand works with: threads, outputs and the console. Make it once the call is known to be right.
struct Run {
    /// @param inputs The files that INPUT stands for.
    Run(const CommonArguments& common, std::vector<std::string> inputs);

    /// Adds an output of text. Returns null if `path` is empty.
    [[nodiscard]] io::Output* add_text(const std::string& path);

    /// Adds an output that is an h5ad. Returns null if `path` is empty.
    [[nodiscard]] io::Output* add_h5ad(const std::string& path);

    /// For work that shows its progress.
    [[nodiscard]] Execution working() { return {threads, console.progress()}; }

    /// For writing results, which may go to the terminal that a progress bar is on.
    [[nodiscard]] Execution writing() {
        console.clear();
        return {threads};
    }

    int threads;
    io::Outputs outputs;
    Console console;
};

}  // namespace skim::cli
