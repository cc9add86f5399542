#include "devtools/child.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <joulie/files.hpp>
#include <joulie/units.hpp>

#include "run/signals.hpp"

namespace joulie::core {
namespace {

constexpr const char* kAnswer = "/.answer";
constexpr const char* kPrinted = "/.printed";

ChildOutcome attempt(const std::function<std::string()>& body) {
    try {
        return {ChildOutcome::kPassed, body()};
    } catch (const InputError& fault) {
        return {ChildOutcome::kRefusedInput, fault.what()};
    } catch (const std::exception& fault) {
        return {ChildOutcome::kFailed, fault.what()};
    } catch (...) {
        return {ChildOutcome::kFailed, "threw something that is not a std::exception"};
    }
}

[[noreturn]] void be_child(const std::string& folder, const std::function<std::string()>& body) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const rlimit no_core_dump{};
    setrlimit(RLIMIT_CORE, &no_core_dump);
    const int printed = open((folder + kPrinted).c_str(), O_WRONLY | O_CREAT | O_APPEND, 0600);
    dup2(printed, STDOUT_FILENO);
    dup2(printed, STDERR_FILENO);
    const ChildOutcome outcome = attempt([&] {
        std::filesystem::current_path(folder);
        return body();
    });
    std::ofstream(folder + kAnswer) << static_cast<char>(outcome.status) << outcome.text;
    _exit(0);
}

/// Such as the message of a failed assertion.
std::string last_words(const std::string& folder) {
    constexpr std::streamoff kLongest = 300;
    std::ifstream file(folder + kPrinted, std::ios::ate);
    file.seekg(std::max<std::streamoff>(0, file.tellg() - kLongest));
    std::string last;
    for (std::string line; std::getline(file, line);) last = trim(line).empty() ? last : trim(line);
    return last.empty() ? "" : "; it last printed: " + last;
}

}  // namespace

ChildOutcome run_in_child(const std::string& folder, double timeout_s, const std::function<std::string()>& body) {
    std::fflush(nullptr);
    pending_signal();
    const pid_t child = fork();
    if (child < 0) throw std::runtime_error(std::string("cannot start a process: ") + std::strerror(errno));
    if (child == 0) be_child(folder, body);

    const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(timeout_s);
    int status = 0;
    bool stopped = false;
    while (waitpid(child, &status, WNOHANG) == 0) {
        stopped = pending_signal() != 0 || std::chrono::steady_clock::now() > deadline;
        if (stopped) kill(child, SIGKILL);
        usleep(2000);
    }
    if (pending_signal() != 0) throw Interrupted{pending_signal()};
    if (stopped)
        return {ChildOutcome::kFailed,
                fmt::format("hung: no answer in {} s; if it is only slow, raise --timeout", timeout_s)};
    if (WIFSIGNALED(status)) {
        return {ChildOutcome::kFailed, fmt::format("crashed: {} (signal {}){}", strsignal(WTERMSIG(status)),
                                                   WTERMSIG(status), last_words(folder))};
    }
    const std::string answer = std::filesystem::exists(folder + kAnswer) ? read_file(folder + kAnswer) : "";
    if (!answer.empty()) return {static_cast<ChildOutcome::Status>(answer[0]), answer.substr(1)};
    return {ChildOutcome::kFailed,
            fmt::format("ended the process, with status {}{}", WEXITSTATUS(status), last_words(folder))};
}

}  // namespace joulie::core
