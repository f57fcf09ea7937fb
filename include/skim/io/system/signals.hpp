#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <thread>

#include "skim/io/system/staging.hpp"

namespace skim::io {

/// Tells the user of an error, after which the program ends with status 1.
using LastWords = void (*)(const FileError& error);

namespace detail {

/// From the signal handler to the thread that cleans up, as a handler may not walk a folder. Libraries such as OpenBLAS
/// start threads before `main`, which rules out blocking the signals everywhere and waiting for them.
inline std::array<int, 2> signal_channel = {-1, -1};
inline std::atomic<const char*> crashed_on = nullptr;

/// While the result is held, nothing more is staged or moved into place.
inline std::unique_lock<std::mutex> remove_unfinished_outputs() {
    std::unique_lock lock(staging_registry().mutex);
    for (const std::filesystem::path& folder : staging_registry().folders) {
        // Another thread may still be adding files.
        std::error_code error;
        do {
            std::filesystem::remove_all(folder, error);
        } while (error == std::errc::directory_not_empty);
    }
    return lock;
}

inline void end_by_signal(int signal) {
    (void)std::signal(signal, SIG_DFL);
    (void)std::raise(signal);
}

inline void pass_signal_on(int signal) {
    const auto number = static_cast<unsigned char>(signal);
    [[maybe_unused]] const auto written = ::write(signal_channel[1], &number, 1);
}

inline void handle_crash(int signal) {
    if (suspect_file == nullptr) {
        return end_by_signal(signal);
    }
    crashed_on = suspect_file;
    pass_signal_on(signal);
    ::sleep(10);  // The other thread ends the program, unless this one holds a lock that it needs.
    ::_exit(1);
}

/// Leaves alone a signal that is ignored, as under nohup, or already handled, as by a sanitizer.
inline void handle_signals(std::initializer_list<int> signals, void (*handler)(int)) {
    struct sigaction action = {};
    action.sa_flags = SA_RESTART | SA_ONSTACK;
    action.sa_handler = handler;
    for (const int signal : signals) {
        struct sigaction before = {};
        if (::sigaction(signal, nullptr, &before) == 0 && before.sa_handler == SIG_DFL) {
            ::sigaction(signal, &action, nullptr);
        }
    }
}

}  // namespace detail

/// Makes SIGINT, SIGTERM and SIGHUP remove unfinished outputs before they end the program, and turns a closed pipe
/// or a file size limit into an exception. Call it once, at the start of `main`.
///
/// @param on_crash If given, it is told when a damaged file crashes HDF5, which checks little of what it reads.
inline void clean_up_on_signals(LastWords on_crash = nullptr) {
    using namespace detail;
    (void)std::signal(SIGPIPE, SIG_IGN);
    (void)std::signal(SIGXFSZ, SIG_IGN);
    // A closed standard stream would otherwise stand for the next file that is opened.
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; ++stream) {
        if (::fcntl(stream, F_GETFD) < 0) {
            ::open("/dev/null", O_RDONLY);
        }
    }
    if (::pipe(signal_channel.data()) != 0) {
        throw_errno("a pipe for signals", "cannot create");
    }
    const auto watch = [on_crash] {
        unsigned char number = 0;
        while (::read(signal_channel[0], &number, 1) < 0 && errno == EINTR) {
        }
        const auto lock = remove_unfinished_outputs();
        if (const char* file = crashed_on) {
            on_crash(FileError(file, "HDF5 crashed on it, so the file is damaged or memory ran out"));
            ::_exit(1);
        }
        end_by_signal(number);
    };
    try {
        std::thread(watch).detach();
    } catch (const std::system_error&) {
        throw std::runtime_error("out of memory or processes for a thread");
    }
    (void)std::atexit([] { remove_unfinished_outputs(); });  // OpenMP calls `exit` if it cannot start a thread.

    handle_signals({SIGINT, SIGTERM, SIGHUP}, pass_signal_on);
    if (stack_t stack = {}; on_crash != nullptr && ::sigaltstack(nullptr, &stack) == 0) {
        static std::array<char, 1U << 16U> memory;  // The crash may be that of endless recursion.
        if (stack.ss_flags == SS_DISABLE) {
            stack.ss_sp = memory.data();
            stack.ss_size = memory.size();
            stack.ss_flags = 0;
            ::sigaltstack(&stack, nullptr);
        }
        handle_signals({SIGSEGV, SIGBUS, SIGFPE, SIGABRT}, handle_crash);
    }
}

}  // namespace skim::io
