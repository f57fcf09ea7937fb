#include "console.hpp"
#include "command.hpp"

#include <unistd.h>

#include <algorithm>
#include <iostream>

namespace skim::cli {

constexpr std::chrono::milliseconds redraw_interval(100);

std::string with_flags(std::string_view text) {
    std::string result;
    for (std::size_t open = 0; (open = text.find('`')) != std::string_view::npos;) {
        const std::size_t close = std::min(text.find('`', open + 1), text.size());
        const std::string_view option = text.substr(open + 1, close - open - 1);
        const std::string_view name = option.substr(0, option.find('='));
        const auto& flags = call().flags;
        result += text.substr(0, open);
        if (const auto whole = flags.find(option); whole != flags.end()) {
            result += whole->second;
        } else if (const auto start = flags.find(name); start != flags.end()) {
            result += start->second + " " + std::string(option.substr(name.size() + 1));
        } else {
            result += text.substr(open, close + 1 - open);
        }
        text.remove_prefix(std::min(close + 1, text.size()));
    }
    return result + std::string(text);
}

void print_line(std::string_view text) {
    std::string line = "skim: " + with_flags(text);
    // Messages quote files, whose control characters could break the line or drive the terminal.
    std::replace_if(
        line.begin(), line.end(), [](char letter) { return static_cast<unsigned char>(letter) < ' '; }, ' ');
    std::cerr << line + '\n';
}

std::string counted(Index count, std::string_view noun) {
    return std::to_string(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

Console::Console(bool quiet) : quiet_(quiet), next_draw_(std::chrono::steady_clock::now() + redraw_interval) {}

void Console::say(std::string_view text) {
    clear();
    if (!quiet_) {
        print_line(text);
    }
}

void Console::say_all(const std::vector<std::string>& notes) {
    std::ranges::for_each(notes, [this](const std::string& note) { say(note); });
}

ProgressCallback Console::progress() {
    if (quiet_ || ::isatty(STDERR_FILENO) == 0) {
        return {};
    }
    return [this](const Progress& progress) {
        draw(progress);
        return true;
    };
}

void Console::clear() {
    if (drawn_) {
        std::cerr << "\r\033[K";
        drawn_ = false;
    }
}

void Console::draw(const Progress& progress) {
    const auto now = std::chrono::steady_clock::now();
    if (now < next_draw_) {
        return;
    }
    next_draw_ = now + redraw_interval;
    std::string line = "\r\033[K" + std::string(progress.stage);
    if (progress.total > 0) {
        constexpr std::size_t width = 25;
        const auto percent = static_cast<std::size_t>(std::clamp<Index>(100 * progress.done / progress.total, 0, 100));
        const std::size_t full = percent * width / 100;
        line += " [" + std::string(full, '#') + std::string(width - full, '.') + "] " + std::to_string(percent) + "%";
    }
    std::cerr << line;
    drawn_ = true;
}

}  // namespace skim::cli
