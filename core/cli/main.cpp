#include <fcntl.h>
#include <fmt/core.h>
#include <joulie/c/command.h>

#include <atomic>
#include <csignal>
#include <cstring>
#include <joulie/format.hpp>
#include <joulie/parameters.hpp>
#include <sstream>
#include <utility>

#include "cli/commands.hpp"
#include "cli/help.hpp"
#include "run/crashes.hpp"
#include "run/signals.hpp"

namespace joulie::core {
namespace {

struct CommandInfo {
    std::string name, usage, help;
    Keys keys;
    const BuiltinCommand* builtin = nullptr;
    const Library* library = nullptr;
};

/// `declared` keeps the built-in commands' parameters alive.
std::vector<CommandInfo> all_commands(const Registry& registry, std::list<Parameters>& declared) {
    std::vector<CommandInfo> commands;
    for (const BuiltinCommand* command : {&kRunCommand, &kValidateCommand, &kPluginsCommand}) {
        Parameters& parameters = declared.emplace_back();
        command->declare(parameters);
        commands.push_back({command->name, command->usage, parameters.help(), keys_of(parameters.raw()), command});
    }
    for (const Library& library : registry.libraries()) {
        if (registry.find(library.name(), kCommand) != &library) continue;
        const auto& table = *reinterpret_cast<const joulie_command*>(library.table(kCommand));
        std::string name = library.name();
        if (name.starts_with(kActionPrefix)) name[kActionPrefix.size() - 1] = ' ';
        commands.push_back({name, std::string(or_empty(table.usage)), std::string(or_empty(table.factory->help)),
                            keys_of(table.factory->parameters), nullptr, &library});
    }
    return commands;
}

std::string overview(const std::vector<CommandInfo>& commands) {
    TextRows rows;
    for (const CommandInfo& command : commands) rows.push_back({"  " + command.name, first_line(command.help.c_str())});
    return "joulie-host simulates the power of a data centre.\n\nUsage: joulie-host COMMAND [OPTION]...\n\n" +
           format_table(rows, "<") +
           "\nEvery command takes --help, --plugin-path DIR and --log-level debug|info|warning|error.\n";
}

/// It also explains the actions that plugins add to the command.
void print_help(const std::string& name, const std::vector<CommandInfo>& commands) {
    const char* gap = "";
    for (const CommandInfo& command : commands) {
        if (command.name != name && !command.name.starts_with(name + " ")) continue;
        fmt::print("{}Usage: joulie-host {} {}{}[OPTION]...\n\n{}\n\n{}", std::exchange(gap, "\n"), command.name,
                   command.usage, command.usage.empty() ? "" : " ", command.help, describe_keys(command.keys, true));
    }
}

int dispatch(std::vector<std::string> words) {
    const std::vector<std::string> folders = take_option("--plugin-path", "a folder", words);
    const std::vector<std::string> levels = take_option("--log-level", "a level", words);
    Log log(levels.empty() ? "info" : levels.back());
    // The file to check may well lie on the path, and must not get the chance to crash this process.
    const bool checking =
        words.size() > 1 && words[0] == "plugins" &&
        (words[1] == "check" || (words[1].starts_with('-') && std::ranges::count(words, "check") > 0));
    const Registry registry(folders, checking ? Registry::kLoadNothing : Registry::kLoadAll);
    std::list<Parameters> declared;
    const std::vector<CommandInfo> commands = all_commands(registry, declared);
    if (words.empty() || words[0] == "--help" || words[0] == "-h" || words[0] == "help") {
        fmt::print(words.empty() ? stderr : stdout, "{}", overview(commands));
        return words.empty() ? JOULIE_BAD_INPUT : JOULIE_OK;
    }
    if (words[0] == "--version") {
        fmt::print("joulie-host {}, plugin interface {}\n", JOULIE_HOST_VERSION, JOULIE_INTERFACE_VERSION);
        return JOULIE_OK;
    }
    if (words.size() > 1 && std::ranges::count(commands, words[0] + " " + words[1], &CommandInfo::name) > 0) {
        words[0] += " " + words[1];
        words.erase(words.begin() + 1);
    }
    const auto command = std::ranges::find(commands, words[0], &CommandInfo::name);
    if (command == commands.end()) {
        std::vector<std::string> names;
        std::ranges::transform(commands, std::back_inserter(names), &CommandInfo::name);
        throw InputError("no command is named " + quote(words[0]) + suggest(words[0], names) +
                         registry.where_it_looked());
    }

    const CommandLine line =
        parse_command_line(command->name, {words.begin() + 1, words.end()}, command->keys, registry);
    if (line.help) {
        print_help(command->name, commands);
    } else if (command->builtin != nullptr) {
        command->builtin->run({registry, log, line});
    } else {
        run_plugin_command(*command->library, {registry, log, line});
    }
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
        throw std::runtime_error(std::string("cannot write the output: ") + std::strerror(errno));
    return JOULIE_OK;
}

class OutOfMemory : public std::bad_alloc {
public:
    const char* what() const noexcept override {
        return "out of memory; allow the process more (see ulimit -v), or use fewer --threads or a smaller input";
    }
};

/// Gives every failed allocation, a plugin's too, a message. Some memory is held back until then, since telling of the
/// failure and clearing up need a little.
void explain_failed_allocations() {
    constexpr size_t kReserveBytes = size_t{4} << 20U;
    static std::atomic<void*> reserve = ::operator new(kReserveBytes, std::nothrow);
    std::set_new_handler([] {
        ::operator delete(reserve.exchange(nullptr));
        throw OutOfMemory();
    });
}

/// A result file could otherwise take the number of a closed stream, and get what is printed. Writes still fail.
void occupy_closed_streams() {
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
    }
}

int report(const std::exception& fault, int status) {
    std::fflush(stdout);
    std::istringstream lines(fault.what());
    for (std::string line; std::getline(lines, line);) std::fprintf(stderr, "error: %s\n", line.c_str());
    return status;
}

}  // namespace
}  // namespace joulie::core

int main(int argc, char** argv) {
    using namespace joulie::core;
    explain_failed_allocations();
    occupy_closed_streams();
    const CrashWatch watch;
    std::signal(SIGXFSZ, SIG_IGN);  // So that a write past `ulimit -f` fails with a message, as on a full disk.
    try {
        return dispatch({argv + 1, argv + argc});
    } catch (const Interrupted& interruption) {
        std::fprintf(stderr, "interrupted; no results were written%s\n",
                     interruption.resumes ? ", and the same command resumes after the runs that had ended" : "");
        return 128 + interruption.signal;
    } catch (const joulie::InputError& fault) {
        return report(fault, JOULIE_BAD_INPUT);
    } catch (const std::exception& fault) {
        return report(fault, JOULIE_FAILED);
    }
}
