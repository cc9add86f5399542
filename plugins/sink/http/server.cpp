#include "server.hpp"

#include <joulie/units.hpp>
#include <random>

#include "socket_stream.hpp"

namespace joulie::live {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t kHeaderBytes = size_t{32} << 10;
constexpr size_t kSmallBodyBytes = size_t{64} << 10;
constexpr size_t kHeldBytes = size_t{128} << 20;
/// A client that is still sending does not see a refusal, so this much of a refused body is read and dropped.
constexpr size_t kDrainedBytes = size_t{128} << 20;
/// Longer than the 90 s after which Go's client closes an idle connection, so that the client closes first.
constexpr std::chrono::seconds kIdleTime{120};
/// This holds within a body, since what came so far takes memory.
constexpr std::chrono::seconds kStalledTime{5};

/// Every reply names its run. A request that names another one is refused.
constexpr const char* kRunHeader = "Joulie-Run";

std::string new_run_id() {
    std::random_device random;
    return fmt::format("{:08x}{:08x}", random(), random());
}

/// For a metric's label, which clients must not be able to give ever new values.
std::string_view known_method(std::string_view method) {
    for (const std::string_view known : {"GET", "POST", "HEAD", "PUT", "DELETE", "PATCH", "OPTIONS"}) {
        if (method == known) return known;
    }
    return "other";
}

bool allows(Method allowed, std::string_view method) {
    return method == "POST" ? allowed != Method::kGet
                            : (method == "GET" || method == "HEAD") && allowed != Method::kPost;
}

const char* allow_header(Method allowed) {
    return std::array{"GET, HEAD", "POST", "GET, HEAD, POST"}[static_cast<size_t>(allowed)];
}

Reply error_reply(unsigned status, const char* message) {
    return json_reply([&](JsonWriter& json) { json.set("error", message); }, status);
}

/// Runs `body`. If it throws, `reply` becomes the error.
template <class Body>
void catch_into(std::optional<Reply>& reply, Body body) {
    try {
        body();
    } catch (const Refusal& refusal) {
        reply = error_reply(refusal.status, refusal.what());
    } catch (const InputError& fault) {
        reply = error_reply(400, fault.what());
    } catch (const std::exception& fault) {
        reply = error_reply(500, fault.what());
    }
}

void refuse_unknown_query(const Request& request, const std::vector<std::string>& known) {
    for (const auto& [name, value] : request.query) {
        if (name.empty() || name.starts_with('_')) continue;
        if (std::ranges::find(known, name) == known.end()) {
            throw InputError("this route takes no parameter " + quote(name) + " in its URL" + suggest(name, known));
        }
        if (std::ranges::count(request.query, name, &Form::value_type::first) > 1)
            throw InputError("the parameter " + quote(name) + " is given twice");
    }
}

Refusal too_large(size_t limit) { return {413, fmt::format("the body is over this route's limit of {} bytes", limit)}; }

}  // namespace

/// One request, from its headers until its reply has been sent.
struct Server::Exchange {
    Request request;
    std::string_view method;
    const Route* route = nullptr;
    std::optional<Reply> reply;
    bool has_unread_body = false;
    size_t report_bytes = 0;
    Clock::time_point began = Clock::now();
};

/// The requests of one connection, one after another.
class Server::Conversation : httplib::Server {
public:
    Conversation(live::Server& server, int socket, int stopped) : server_(server), stream_(socket, stopped) {
        set_keep_alive_timeout(kIdleTime.count()).set_keep_alive_max_count(INT_MAX);
        set_pre_routing_handler([this](const httplib::Request& /*request*/, httplib::Response& response) {
            if (!exchange_->reply && exchange_->has_unread_body && exchange_->method == "POST")
                return HandlerResponse::Unhandled;
            respond(response);
            return HandlerResponse::Handled;
        });
        Post("[^]*", [this](const httplib::Request& /*request*/, httplib::Response& response,
                            const httplib::ContentReader& read) {
            read_body(read);
            respond(response);
        });
    }

    void run() {
        for (bool is_last = false; !is_last;) {
            exchange_.reset();
            stream_.expect(kHeaderBytes, kIdleTime);
            const bool is_answered =
                process_request(stream_, false, is_last, [this](httplib::Request& head) { begin(head); });
            if (exchange_) {
                server_.held_request_bytes_ -= std::exchange(exchange_->request.body, {}).size();
                server_.held_report_bytes_ -= exchange_->report_bytes;
            }
            if (!is_answered || !stream_.flush()) return;
            if (exchange_ && !exchange_->has_unread_body) continue;
            stream_.expect(0, kStalledTime);
            return stream_.linger(kDrainedBytes);
        }
    }

private:
    void begin(httplib::Request& head) {
        Exchange& exchange = exchange_.emplace();
        exchange.method = known_method(head.method);
        exchange.request.is_from_client = true;
        exchange.request.headers = parse_headers(stream_.heard());
        if (const size_t mark = head.target.find('?'); mark != std::string::npos)
            exchange.request.query = parse_form(std::string_view(head.target).substr(mark + 1));
        const std::string_view length = exchange.request.header("Content-Length");
        exchange.has_unread_body = head.has_header("Transfer-Encoding") || (!length.empty() && length != "0");
        // A zero byte would cut a path short, and so name another node.
        std::ranges::replace(head.path, '\0', '\1');
        catch_into(exchange.reply, [&] { server_.admit(exchange, head.path); });

        // The library is not to ask for a refused body, take a body apart, compress a reply or send a part of one.
        if (exchange.reply) head.headers.erase("Expect");
        head.headers.erase("Content-Type");
        head.headers.erase("Accept-Encoding");
        head.ranges.clear();
        stream_.expect(kHeaderBytes, kIdleTime);
    }

    void read_body(const httplib::ContentReader& read) {
        exchange_->has_unread_body = !read([&](const char* bytes, size_t size) {
            stream_.expect(kHeaderBytes, kStalledTime);
            catch_into(exchange_->reply, [&] { server_.receive(*exchange_, {bytes, size}); });
            return !exchange_->reply;
        });
        stream_.expect(0, kIdleTime);
        if (exchange_->has_unread_body && !exchange_->reply)
            exchange_->reply = error_reply(400, "the body is cut short or malformed");
    }

    void respond(httplib::Response& response) {
        if (!exchange_->reply) catch_into(exchange_->reply, [&] { server_.answer(*exchange_); });
        server_.count(*exchange_);
        Reply& reply = *exchange_->reply;
        response.status = static_cast<int>(reply.status);
        response.body = std::move(reply.body);
        response.set_header("Content-Type", reply.content_type);
        response.set_header(kRunHeader, server_.run_id_);
        response.set_header("X-Content-Type-Options", "nosniff");
        if (std::string_view(reply.content_type).starts_with("text/html"))
            response.set_header("Content-Security-Policy", "default-src 'self'; img-src data:; frame-ancestors 'none'");
        if (reply.status == 401) response.set_header("WWW-Authenticate", "Bearer");
        if (reply.status == 405) response.set_header("Allow", allow_header(exchange_->route->method));
        if (exchange_->has_unread_body) response.set_header("Connection", "close");
    }

    live::Server& server_;
    SocketStream stream_;
    std::optional<Exchange> exchange_;
};

Server::Server(const std::string& address, std::vector<Route> routes, const Access& access, ServerLimits limits)
    : routes_(std::move(routes)),
      access_(access),
      limits_(limits),
      run_id_(new_run_id()),
      listening_(listen_on(address)) {}

void Server::start() {
    pool_.emplace(listening_.socket, limits_.connections,
                  [this](int socket, int stopped) { Conversation(*this, socket, stopped).run(); });
}

/// A request that is being answered, such as the step that ended the run, still gets its reply.
void Server::stop() {
    stopping_ = true;
    pool_.reset();
    if (listening_.socket >= 0) close(std::exchange(listening_.socket, -1));
}

void Server::admit(Exchange& exchange, std::string_view path) const {
    constexpr std::string_view kNode = "{node}";
    const auto route = std::ranges::find_if(routes_, [&](const Route& known) {
        return known.path.ends_with(kNode) ? path.starts_with(known.path.substr(0, known.path.size() - kNode.size()))
                                           : path == known.path;
    });
    if (route == routes_.end()) throw Refusal(404, "no route " + quote(path) + "; /openapi.json lists them");
    exchange.route = &*route;
    if (!allows(route->method, exchange.method)) {
        throw Refusal(405, std::string("method not allowed; use ") + allow_header(route->method));
    }
    if (const std::string_view meant = exchange.request.header(kRunHeader); !meant.empty() && meant != run_id_) {
        throw Refusal(412, "the server has restarted, and this is another run");
    }
    exchange.request.is_loopback = is_loopback();
    access_.require(route->right, exchange.request);
    if (route->query) refuse_unknown_query(exchange.request, *route->query);
    if (route->path.ends_with(kNode)) {
        exchange.request.node = path.substr(route->path.size() - kNode.size());
        if (exchange.request.node.empty()) throw InputError("the path names no node");
    }
    const std::string_view length = exchange.request.header("Content-Length");
    if (length.find_first_not_of("0123456789") != std::string_view::npos)
        throw InputError("Content-Length is not a count");
    const size_t limit = body_limit(*route);
    if (parse_number(length).value_or(0) > static_cast<double>(limit)) throw too_large(limit);
}

size_t Server::body_limit(const Route& route) const {
    return route.takes_large_body ? limits_.body_bytes : std::min(limits_.body_bytes, kSmallBodyBytes);
}

void Server::require_room(size_t held_bytes) const {
    if (held_bytes > std::max(kHeldBytes, 2 * limits_.body_bytes)) {
        throw Refusal(503, "too many large bodies are in flight; try again");
    }
}

void Server::receive(Exchange& exchange, std::string_view bytes) {
    const size_t received = exchange.request.body.size() + bytes.size();
    if (const size_t limit = body_limit(*exchange.route); received > limit) throw too_large(limit);
    // Small bodies get through when the budget is spent, so controls and steps always do.
    if (received > kSmallBodyBytes) require_room(held_request_bytes_);
    exchange.request.body.append(bytes);
    held_request_bytes_ += bytes.size();
}

void Server::answer(Exchange& exchange) {
    const Lane lane = exchange.route->lane;
    std::unique_lock<std::mutex> turn;
    if (lane != Lane::kAtOnce) turn = std::unique_lock(lanes_[static_cast<size_t>(lane)]);
    if (stopping_) throw Refusal(503, "the server is stopping");
    if (lane == Lane::kReports) require_room(held_report_bytes_);
    exchange.reply = exchange.route->answer(exchange.request);
    if (lane == Lane::kReports) held_report_bytes_ += exchange.report_bytes = exchange.reply->body.capacity();
}

void Server::count(const Exchange& exchange) {
    const std::lock_guard lock(tallies_mutex_);
    Tally& tally = tallies_[{exchange.route != nullptr ? exchange.route->name : "unknown", exchange.method}];
    ++tally.by_status[exchange.reply->status];
    tally.seconds.observe(std::chrono::duration<double>(Clock::now() - exchange.began).count());
}

void Server::write_metrics(Exposition& out) const {
    Family& requests = out.family("requests_total", "HTTP requests answered.");
    Family& durations = out.family("request_duration_seconds", "Real time from a request's headers to its reply.");
    const std::lock_guard lock(tallies_mutex_);
    for (const auto& [key, tally] : tallies_) {
        const auto [route, method] = key;
        for (const auto& [status, count] : tally.by_status) {
            requests.add(labels({{"route", route}, {"method", method}, {"status", std::to_string(status)}}),
                         static_cast<double>(count));
        }
        durations.add(labels({{"route", route}, {"method", method}}), tally.seconds);
    }
}

}  // namespace joulie::live
