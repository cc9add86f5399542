#include "client.hpp"

#include <httplib.h>

#include <joulie/units.hpp>

#include "tls.hpp"

namespace joulie::kube {
namespace {

constexpr time_t kConnectTimeoutS = 10;
constexpr time_t kRequestTimeoutS = 70;  // The server gives up after 60.
constexpr time_t kWatchTimeoutS = 330;   // A watch asks the server for 300.

struct ServerAddress {
    explicit ServerAddress(const std::string& url) {
        std::smatch parts;
        if (!std::regex_match(url, parts, std::regex(R"(https://(?:\[([^\]]+)\]|([^:/]+))(?::(\d{1,5}))?(/.*)?)")))
            throw std::runtime_error("expected a server such as https://HOST:PORT");
        host = parts[1].matched ? parts[1] : parts[2];
        port = parts[3].matched ? std::stoi(parts[3]) : 443;
        prefix = parts[4];
    }

    std::string host, prefix;
    int port;
};

const char* explain(httplib::Error error) {
    switch (error) {
        case httplib::Error::Connection:
            return "cannot connect to the server";
        case httplib::Error::ConnectionTimeout:
            return "the server did not take the connection in time";
        case httplib::Error::SSLConnection:
            return "the TLS handshake failed";
        default:
            return "the connection broke or timed out before a whole reply came";
    }
}

}  // namespace

std::string url_encoded(const std::string& text) { return httplib::detail::encode_query_param(text); }

/// A connection keeps the certificate that it was opened with, so each certificate has a session of its own.
class Client::Session {
public:
    Session(const Connection& connection, const Credential& credential, const std::stop_token& stop)
        : certificate(credential.certificate),
          address_(connection.server),
          http_(address_.host, address_.port),
          stop_(stop) {
        http_.enable_server_certificate_verification(false);  // OpenSSL does it in the handshake instead.
        verify_server(http_.ssl_context(), address_.host, connection.authority, refusal_);
        show_certificate(http_.ssl_context(), credential);
        http_.set_keep_alive(true);
        http_.set_tcp_nodelay(true);
        http_.set_url_encode(false);
        http_.set_connection_timeout(kConnectTimeoutS);
        http_.set_write_timeout(kRequestTimeoutS);
        http_.set_socket_options([this](int socket) { watch(socket); });
    }
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    ~Session() { watch(-1); }

    Reply send(const Request& request, const std::string& token, const std::function<bool(std::string_view)>& on_line) {
        httplib::Request out;
        out.method = request.method;
        out.path = address_.prefix + request.path;
        out.body = request.body;
        out.headers = {{"Content-Type", request.content_type}, {"User-Agent", "joulie-host"}};
        if (!token.empty()) out.set_header("Authorization", "Bearer " + token);

        Reply reply;
        bool cut_short = false;
        out.response_handler = [&](const httplib::Response& head) {
            reply.status = head.status;
            reply.retry_after_s = std::lround(parse_number(head.get_header_value("Retry-After")).value_or(0));
            // A stop that came before the socket was connected may have left it open, and a watch lasts for minutes.
            return !stop_.stop_requested();
        };
        out.content_receiver = [&](const char* bytes, size_t size, uint64_t /*offset*/, uint64_t /*total*/) {
            size_t unsearched = reply.body.size();
            reply.body.append(bytes, size);
            if (!on_line || !reply.ok()) return true;
            for (size_t end = 0; !cut_short && (end = reply.body.find('\n', unsearched)) != std::string::npos;
                 unsearched = 0) {
                cut_short = !on_line(std::string_view(reply.body).substr(0, end));
                reply.body.erase(0, end + 1);
            }
            return !cut_short;
        };
        http_.set_read_timeout(on_line ? kWatchTimeoutS : kRequestTimeoutS);
        const httplib::Result result = http_.send(out);
        if (result) reply.status = result->status;
        if (result || cut_short) return reply;
        return {0, refusal_.empty() ? explain(result.error()) : std::exchange(refusal_, {})};
    }

    const std::string certificate;

private:
    /// Has a stop shut this socket down. The library's own `stop` would wait for a connection that is being made.
    void watch(int socket) {
        on_stop_.reset();
        if (socket_ >= 0) close(socket_);
        socket_ = fcntl(socket, F_DUPFD_CLOEXEC, 0);
        if (socket_ >= 0) on_stop_.emplace(stop_, [own = socket_] { shutdown(own, SHUT_RDWR); });
    }

    ServerAddress address_;
    std::string refusal_;
    httplib::SSLClient http_;
    std::stop_token stop_;
    int socket_ = -1;
    std::optional<std::stop_callback<std::function<void()>>> on_stop_;
};

Client::Client(const Connection& connection, std::stop_token stop) : connection_(connection), stop_(std::move(stop)) {}

Client::~Client() = default;

Reply Client::send(const Request& request, const std::function<bool(std::string_view)>& on_line) {
    for (bool again = false;; again = true) {
        if (stop_.stop_requested()) return {0, "the run is stopping"};
        Credential credential;
        try {
            credential = connection_.credentials->current(stop_);
            if (!session_ || session_->certificate != credential.certificate)
                session_ = std::make_unique<Session>(connection_, credential, stop_);
        } catch (const std::runtime_error& fault) {
            return {0, fault.what()};
        }
        const std::string token(trim(credential.token));
        if (token.find_first_of("\r\n") != std::string::npos) return {0, "the token has more than one line"};
        Reply reply = session_->send(request, token, on_line);
        if (reply.status != 401 || again || !connection_.credentials->refused(credential)) return reply;
    }
}

}  // namespace joulie::kube
