#include "interpreter.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <cstring>
#include <joulie/error.hpp>
#include <thread>
#include <utility>

namespace joulie::python {
namespace {

/// The file descriptor on which the process finds its end of the socket.
constexpr int kChannel = 3;
/// A control takes 24 bytes, so this is room for one to each GPU of the largest cluster of 16-GPU nodes.
constexpr uint64_t kMaxMessageBytes = uint64_t{1} << 30U;

/// Ends in null, and points into `words`.
std::vector<char*> c_list(const std::vector<std::string>& words) {
    std::vector<char*> list;
    list.reserve(words.size() + 1);
    for (const std::string& word : words) list.push_back(const_cast<char*>(word.c_str()));
    list.push_back(nullptr);
    return list;
}

std::vector<std::string> environment() {
    // Python would otherwise order a set of strings differently in each process.
    std::vector<std::string> variables{"PYTHONHASHSEED=0"};
    for (char** variable = environ; *variable != nullptr; ++variable) {
        if (!std::string_view(*variable).starts_with("PYTHONHASHSEED=")) variables.emplace_back(*variable);
    }
    return variables;
}

}  // namespace

Interpreter::Interpreter(const std::vector<std::string>& command) {
    const std::vector<std::string> variables = environment();
    const std::vector<char*> argv = c_list(command);
    const std::vector<char*> envp = c_list(variables);
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
        throw std::runtime_error(std::string("cannot make a socket: ") + std::strerror(errno));
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, ends[1], kChannel);
    const int fault = posix_spawnp(&process_, argv[0], &files, nullptr, argv.data(), envp.data());
    posix_spawn_file_actions_destroy(&files);
    close(ends[1]);
    socket_ = ends[0];
    if (fault == 0) return;
    close(socket_);
    throw InputError("cannot start " + command[0] + ": " + std::strerror(fault) +
                     "; name a Python with `interpreter` or JOULIE_PYTHON");
}

Interpreter::~Interpreter() { stop(); }

int Interpreter::stop() {
    // Python ends when the socket does. It gets this long to close the policy's files.
    constexpr auto kPatience = std::chrono::seconds(5);
    int status = 0;
    if (socket_ < 0) return status;
    shutdown(socket_, SHUT_RDWR);
    close(std::exchange(socket_, -1));
    const auto deadline = std::chrono::steady_clock::now() + kPatience;
    while (waitpid(process_, &status, WNOHANG) == 0) {
        if (std::chrono::steady_clock::now() > deadline) kill(process_, SIGKILL);
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return status;
}

void Interpreter::report_end() {
    const int status = stop();
    throw std::runtime_error(WIFSIGNALED(status) ? std::string("Python was ended: ") + strsignal(WTERMSIG(status))
                                                 : "Python exited with status " + std::to_string(WEXITSTATUS(status)));
}

void Interpreter::send(std::string_view message) {
    const uint64_t size = message.size();
    const std::string frame = std::string(reinterpret_cast<const char*>(&size), sizeof(size)).append(message);
    for (std::string_view rest = frame; !rest.empty();) {
        const ssize_t sent = ::send(socket_, rest.data(), rest.size(), MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR) report_end();
        if (sent > 0) rest.remove_prefix(static_cast<size_t>(sent));
    }
}

void Interpreter::read_into(char* bytes, size_t count) {
    for (size_t done = 0; done < count;) {
        const ssize_t got = recv(socket_, bytes + done, count - done, 0);
        if (got == 0 || (got < 0 && errno != EINTR)) report_end();
        if (got > 0) done += static_cast<size_t>(got);
    }
}

std::string Interpreter::receive() {
    uint64_t size = 0;
    read_into(reinterpret_cast<char*>(&size), sizeof(size));
    if (size > kMaxMessageBytes) throw std::runtime_error("Python sent a message over the limit of 1 GiB");
    std::string message(size, '\0');
    read_into(message.data(), size);
    return message;
}

}  // namespace joulie::python
