#include "credentials.hpp"

#include <cctz/time_zone.h>

#include <joulie/error.hpp>
#include <joulie/suggest.hpp>
#include <joulie/text.hpp>
#include <nlohmann/json.hpp>

namespace joulie::kube {
namespace {

/// Enough for a sign-in through a browser.
constexpr std::chrono::seconds kProgramPatience(300);

std::string member_text(const nlohmann::json& map, const char* key) {
    const auto found = map.find(key);
    return found != map.end() && found->is_string() ? found->get<std::string>() : "";
}

}  // namespace

/// No message shows the output, since it may hold a secret.
ExpiringCredential read_exec_credential(const std::string& output, const std::string& api_version) {
    const auto json = nlohmann::json::parse(output, nullptr, false);
    if (member_text(json, "kind") != "ExecCredential" || !json.contains("status"))
        throw InputError("it did not print an ExecCredential with a status, as JSON");
    if (member_text(json, "apiVersion") != api_version)
        throw InputError("its apiVersion is not the kubeconfig's, " + api_version);
    const nlohmann::json& status = json["status"];
    const Credential given{member_text(status, "token"), member_text(status, "clientCertificateData"),
                           member_text(status, "clientKeyData")};
    if (given == Credential() || given.certificate.empty() != given.key.empty())
        throw InputError("it gave neither a token, nor a certificate with its key");
    auto expiry = std::chrono::sys_seconds::max();
    const std::string date = member_text(status, "expirationTimestamp");
    if (!date.empty() && !cctz::parse("%Y-%m-%dT%H:%M:%E*S%Ez", date, cctz::utc_time_zone(), &expiry))
        throw InputError("its expirationTimestamp " + quote(date) + " is no RFC 3339 date");
    return {given, expiry};
}

Credential Credentials::current(const std::stop_token& stop) {
    const std::lock_guard lock(mutex_);
    // A service account's token is replaced every hour or so.
    if (!token_file_.empty()) credential_.token = read_file(token_file_);
    if (!exec_ || std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()) < expiry_)
        return credential_;
    const std::string name = "the credential program " + quote(exec_->program.command.front());
    try {
        const auto [credential, expiry] =
            read_exec_credential(output_of(exec_->program, kProgramPatience, stop), exec_->api_version);
        credential_ = credential;
        expiry_ = expiry;
    } catch (const std::system_error& fault) {
        const std::string advice =
            exec_->install_hint.empty() ? "install it, or mend the kubeconfig" : exec_->install_hint;
        throw std::runtime_error(name + " cannot start: " + fault.what() + "; " + advice);
    } catch (const std::runtime_error& fault) {
        throw std::runtime_error(name + " failed: " + fault.what());
    }
    return credential_;
}

bool Credentials::refused(const Credential& used) {
    const std::lock_guard lock(mutex_);
    // Another thread may have renewed it already.
    if (used == credential_) expiry_ = std::chrono::sys_seconds::min();
    return exec_.has_value();
}

}  // namespace joulie::kube
