#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "skim/core/execution.hpp"

namespace skim::cli {

/// Spells the options that the library names in backquotes as flags.
[[nodiscard]] std::string with_flags(std::string_view text);

/// Prints "skim: `text`" on standard error, as one line whatever `text` holds.
void print_line(std::string_view text);

/// "1 cell", "2 cells".
[[nodiscard]] std::string counted(Index count, std::string_view noun);

/// Tells the user, on standard error, how a run is going.
class Console {
public:
    explicit Console(bool quiet);
    Console(const Console&) = delete;
    Console& operator=(const Console&) = delete;
    ~Console() { clear(); }

    void say(std::string_view text);
    void say_all(const std::vector<std::string>& notes);

    /// Draws a bar during long work if standard error is a terminal. It must not outlive the console.
    [[nodiscard]] ProgressCallback progress();

    /// Takes the bar away. Call it before writing results, which may go to the same terminal.
    void clear();

private:
    void draw(const Progress& progress);

    bool quiet_;
    bool drawn_ = false;
    std::chrono::steady_clock::time_point next_draw_;
};

}  // namespace skim::cli
