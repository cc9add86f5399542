// What proves to the API server who we are, and where a new proof comes from when that one runs out.
#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "program.hpp"

namespace joulie::kube {

/// Any part may be empty. The certificate and its key are PEM text.
struct Credential {
    std::string token;
    std::string certificate, key;

    bool operator==(const Credential&) const = default;
};

/// A kubeconfig's `exec`: a program that prints an ExecCredential.
struct CredentialProgram {
    Program program;
    std::string api_version;
    std::string install_hint;
};

struct ExpiringCredential {
    Credential credential;
    std::chrono::sys_seconds expiry;
};

/// Reads what such a program has printed. Throws an `InputError` that does not name the program.
ExpiringCredential read_exec_credential(const std::string& output, const std::string& api_version);

/// All of a connection's threads share one.
class Credentials {
public:
    Credentials(Credential fixed, std::string token_file)
        : credential_(std::move(fixed)), token_file_(std::move(token_file)) {}
    explicit Credentials(CredentialProgram exec) : exec_(std::move(exec)) {}

    /// Runs the program if its last answer has expired. Throws `std::runtime_error`.
    Credential current(const std::stop_token& stop);

    /// Says that the server has refused `used`. True if `current` may give another.
    bool refused(const Credential& used);

private:
    std::mutex mutex_;
    Credential credential_;
    std::string token_file_;
    std::optional<CredentialProgram> exec_;
    /// In whole seconds, which reach dates such as the year 9999.
    std::chrono::sys_seconds expiry_ = std::chrono::sys_seconds::min();
};

}  // namespace joulie::kube
