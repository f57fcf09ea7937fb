#include <CLI/CLI.hpp>
#include <csignal>
#include <iostream>
#include <vector>

#include "command.hpp"
#include "console.hpp"
#include "skim/io/system/signals.hpp"
#include "skim/version.hpp"

namespace skim::cli {
namespace {

enum ExitStatus { success = 0, failure = 1, wrong_call = 2 };

void print_error(const std::string& text) {
    print_line("error: " + text);
}

std::vector<Command> all_commands() {
    std::vector<Command> commands;
    for (const auto& [place, make] : subcommands()) {
        commands.push_back(make());
    }
    return commands;
}

/// Lets `with_flags()` know an option by the names that the library may give it.
void note_flag(const Option& option) {
    const std::string flag = option.names.substr(option.names.find(',') + 1);
    std::string name = flag.substr(std::min(flag.find_first_not_of('-'), flag.size()));
    std::ranges::replace(name, '-', '_');
    call().flags[name] = flag;
    call().flags[option.keyword.empty() ? name : option.keyword] = flag;
    if (option.keyword.ends_with("=false")) {
        call().flags.try_emplace(option.keyword.substr(0, option.keyword.find('=')), flag);
    }
}

void add_option(CLI::App& app, const Option& option, const std::string& heading) {
    const auto set = [&option](const CLI::results_t& values) {
        try {
            std::for_each(values.begin(), values.end(), option.set);
        } catch (const UsageError& error) {
            throw UsageError(option.names.substr(0, option.names.find(',')) + ": " + error.what());
        }
        return true;
    };
    if (option.value_name.empty()) {
        app.add_flag_callback(
               option.names, [set] { set({""}); }, with_flags(option.help))
            ->group(heading);
        return;
    }
    CLI::Option* added =
        app.add_option(option.names, set, with_flags(option.help))->type_name(option.value_name)->group(heading);
    added->required(!option.names.starts_with('-'));
    if (option.repeatable) {
        added->take_all();
    }
}

/// Sets the options and returns the command to run, or null after printing the help or the version.
const Command* parse(const std::vector<Command>& commands, int argc, char** argv) {
    CLI::App app("Sketches of single-cell RNA-seq data: a few thousand cells that keep the rare types", "skim");
    const std::string release = "skim " + std::string(version);
    app.set_version_flag("--version", release, "Print the version and exit");
    app.require_subcommand(0, 1);
    for (const Command& command : commands) {
        CLI::App* subcommand = app.add_subcommand(command.name, command.summary);
        subcommand->set_version_flag("--version", release, "Print the version and exit");
        for (const OptionGroup& group : command.groups) {
            std::ranges::for_each(group.options, note_flag);
        }
        for (const OptionGroup& group : command.groups) {
            for (const Option& option : group.options) {
                add_option(*subcommand, option, group.heading);
            }
        }
    }
    try {
        app.parse(argc, argv);
    } catch (const CLI::Success& request) {
        app.exit(request);
        return nullptr;
    } catch (const CLI::ParseError& error) {
        throw UsageError(error.what());
    }
    for (const Command& command : commands) {
        if (app.got_subcommand(command.name)) {
            return &command;
        }
    }
    throw UsageError("give a subcommand, as in: skim sketch pcs.csv -n 1000");
}

ExitStatus run_command_line(int argc, char** argv) {
    try {
        io::clean_up_on_signals([](const io::FileError& error) { print_error(error.what()); });
        call().words.assign(argv, argv + argc);
        const std::vector<Command> commands = all_commands();
        if (const Command* command = parse(commands, argc, argv)) {
            command->run();
        }
        if (!std::cout.flush()) {
            io::detail::throw_errno("standard output", "cannot write");
        }
        return success;
    } catch (const UsageError& error) {
        print_error(std::string(error.what()) + " (see --help)");
        return wrong_call;
    } catch (const io::BrokenPipe&) {
        // The outputs are cleaned up by now, so end quietly, as other programs do in front of `head`.
        io::detail::end_by_signal(SIGPIPE);
    } catch (const std::bad_alloc&) {
        print_error("out of memory");
    } catch (const std::exception& error) {
        print_error(error.what());
    }
    return failure;
}

}  // namespace
}  // namespace skim::cli

int main(int argc, char** argv) {
    return skim::cli::run_command_line(argc, argv);
}
