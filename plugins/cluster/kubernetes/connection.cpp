#include "connection.hpp"

#include <boost/beast/core/detail/base64.hpp>
#include <filesystem>
#include <joulie/text.hpp>
#include <joulie/units.hpp>
#include <nlohmann/json.hpp>

#include "lib/value-json/value_json.hpp"

namespace joulie::kube {
namespace {

std::string from_base64(std::string text) {
    std::erase_if(text, [](char c) { return c == '\n' || c == '\r' || c == ' '; });
    std::string bytes(text.size(), '\0');
    bytes.resize(boost::beast::detail::base64::decode(bytes.data(), text.data(), text.size()).first);
    return bytes;
}

/// A kubeconfig, or an entry of one. As in kubectl, empty text is the same as none.
struct Entry {
    Value value;
    std::filesystem::path file;

    std::string text(const std::string& key) const { return value.get<std::string>(key, ""); }
    bool has(const std::string& key) const {
        const Value item = value[key];
        return item.is_map() || item.is_list() ? item.size() > 0 : !text(key).empty();
    }
    std::string path(const std::string& key) const { return has(key) ? file.parent_path() / text(key) : ""; }
    /// Given in the file itself, or by a path.
    std::string pem(const std::string& key) const {
        if (has(key + "-data")) return from_base64(text(key + "-data"));
        return has(key) ? read_file(path(key)) : "";
    }
};

/// The entry of the "contexts", "clusters" or "users" that has this name.
Entry entry_named(const std::vector<Entry>& configs, const std::string& kind, const std::string& name) {
    std::vector<std::string> names;
    for (const Entry& config : configs) {
        for (const Value entry : config.value[kind + "s"].items()) {
            names.push_back(entry.get<std::string>("name"));
            if (names.back() == name) return {entry[kind], config.file};
        }
    }
    configs.front().value.fail("there is no " + kind + " " + quote(name) + suggest(name, names));
}

Entry context_of(const std::vector<Entry>& configs, std::string name) {
    for (const Entry& config : configs) {
        if (name.empty()) name = config.text("current-context");
    }
    if (name.empty()) configs.front().value.fail("there is no current-context; set backend.context");
    return entry_named(configs, "context", name);
}

std::string to_base64(const std::string& bytes) {
    std::string text(boost::beast::detail::base64::encoded_size(bytes.size()), '\0');
    boost::beast::detail::base64::encode(text.data(), bytes.data(), bytes.size());
    return text;
}

/// The program's variable KUBERNETES_EXEC_INFO.
std::string exec_info(Value exec, Value cluster, const Connection& connection) {
    nlohmann::json json = {{"apiVersion", exec.get<std::string>("apiVersion")}, {"kind", "ExecCredential"}};
    json["spec"]["interactive"] = false;
    if (exec.get("provideClusterInfo", false)) {
        nlohmann::json& told = json["spec"]["cluster"];
        told["server"] = connection.server;
        if (!connection.authority.empty()) told["certificate-authority-data"] = to_base64(connection.authority);
        for (const Value extension : cluster["extensions"].items()) {
            if (extension.get<std::string>("name", "") == "client.authentication.k8s.io/exec")
                told["config"] = to_json(extension["extension"]);
        }
    }
    return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

CredentialProgram program_of(const Entry& user, Value cluster, const Connection& connection) {
    const Entry exec{user.value["exec"], user.file};
    CredentialProgram result{{}, exec.value.get<std::string>("apiVersion"), exec.text("installHint")};
    const std::vector<std::string> versions{"client.authentication.k8s.io/v1", "client.authentication.k8s.io/v1beta1"};
    if (std::ranges::find(versions, result.api_version) == versions.end())
        exec.value["apiVersion"].fail("expected " + versions[0] +
                                      " or v1beta1; have your cloud's tool write the file again");
    if (exec.text("interactiveMode") == "Always")
        exec.value["interactiveMode"].fail("the program gets no terminal; sign in beforehand, and set this to Never");

    // As in kubectl, a relative path starts at the kubeconfig's folder, and a bare name is looked up in PATH.
    const auto command = exec.value.get<std::string>("command");
    Program& program = result.program;
    program.command.push_back(command.find('/') != std::string::npos ? exec.path("command") : command);
    for (const Value argument : exec.value["args"].items()) program.command.push_back(argument.as<std::string>());
    for (const Value variable : exec.value["env"].items())
        program.variables[variable.get<std::string>("name")] = variable.get<std::string>("value", "");
    program.variables["KUBERNETES_EXEC_INFO"] = exec_info(exec.value, cluster, connection);
    return result;
}

/// As in kubectl, a token or a certificate in the file beats `exec`.
std::shared_ptr<Credentials> credentials_of(const Entry& user, Value cluster, const Connection& connection) {
    for (const char* key : {"auth-provider", "password", "as", "as-uid", "as-groups", "as-user-extra"}) {
        if (user.has(key))
            user.value[key].fail("this is not supported; give a token, a client certificate or \"exec\"");
    }
    const Credential fixed{user.text("token"), user.pem("client-certificate"), user.pem("client-key")};
    if (user.has("exec") && fixed == Credential() && !user.has("tokenFile"))
        return std::make_shared<Credentials>(program_of(user, cluster, connection));
    return std::make_shared<Credentials>(fixed, user.path("tokenFile"));
}

}  // namespace

Connection Connection::from_kubeconfig(Host host, const std::vector<std::string>& paths, const std::string& context) {
    std::vector<Entry> configs;
    configs.reserve(paths.size());
    for (const std::string& path : paths) configs.push_back({host.read_document(path), path});
    const Entry chosen = context_of(configs, context);
    const Entry cluster = entry_named(configs, "cluster", chosen.value.get<std::string>("cluster"));
    const Entry user = entry_named(configs, "user", chosen.value.get<std::string>("user"));

    Connection result;
    result.source = user.file;
    result.server = cluster.value.get<std::string>("server");
    if (result.server.ends_with('/')) result.server.pop_back();
    if (!result.server.starts_with("https://")) cluster.value["server"].fail("the server must be an https:// address");
    if (const Value insecure = cluster.value["insecure-skip-tls-verify"]; insecure && insecure.as<bool>()) {
        insecure.fail("the server is always verified; give certificate-authority instead");
    }
    for (const char* key : {"proxy-url", "tls-server-name"}) {
        if (cluster.has(key)) cluster.value[key].fail("this is not supported; name the server as its certificate does");
    }
    result.authority = cluster.pem("certificate-authority");
    result.credentials = credentials_of(user, cluster.value, result);
    if (chosen.has("namespace")) result.namespace_name = chosen.text("namespace");
    return result;
}

Connection Connection::in_cluster(const std::string& address, const std::string& port, const std::string& folder) {
    Connection result;
    result.source = folder;
    result.server = "https://" + (address.find(':') != std::string::npos ? "[" + address + "]" : address) + ":" + port;
    result.authority = read_file(folder + "/ca.crt");
    result.credentials = std::make_shared<Credentials>(Credential(), folder + "/token");
    result.namespace_name = trim(read_file(folder + "/namespace"));
    return result;
}

}  // namespace joulie::kube
