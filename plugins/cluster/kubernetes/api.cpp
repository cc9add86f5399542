#include "api.hpp"

#include <csignal>
#include <utility>

namespace joulie::kube {
namespace {

using std::chrono::milliseconds;

/// Indexed by Lane. New pods get enough to stay ahead of the scheduler, and chores too few to crowd it out.
constexpr std::array<size_t, 4> kConnections{24, 8, 8, 1};
constexpr milliseconds kFirstPause(100), kLongestPause(2000);

/// As in client-go.
constexpr int kMostWaitsOnRequest = 10;
/// By a server that is ready. They take 1.5 s, in which a new role binding or service account comes into force.
constexpr int kMostRefusals = 5;

/// A server that has just started refuses good credentials for a moment.
bool may_pass(const Reply& reply) {
    return reply.status == 0 || reply.status == 401 || (reply.status == 403 && !reply.over_quota()) ||
           reply.status == 408 || reply.status == 429 || reply.status >= 500;
}

milliseconds wait_asked_for(const Reply& reply) { return milliseconds(1000 * std::min(reply.retry_after_s, 60L)); }

/// OpenSSL raises it when it writes to a connection that has been shut down.
void ignore_sigpipe() { static_cast<void>(std::signal(SIGPIPE, SIG_IGN)); }

}  // namespace

Api::Api(Host host, Connection connection, Duration patience)
    : host_(host), connection_(std::move(connection)), patience_(patience), client_(connection_, stop_.get_token()) {
    ignore_sigpipe();
    try {
        for (size_t lane = 0; lane < kLanes; ++lane) {
            for (size_t i = 0; i < kConnections.at(lane); ++i) {
                threads_.emplace_back(&Api::drain, this, static_cast<Lane>(lane),
                                      std::ref(queues_.at(lane).emplace_back()));
            }
        }
    } catch (...) {
        // The threads that did start would otherwise be waited for without end.
        stop_.request_stop();
        throw;
    }
}

Api::~Api() { stop_.request_stop(); }

std::string Api::describe(const Request& request, const Reply& reply) const {
    if (reply.status == 0) return "cannot reach the API server at " + connection_.server + ": " + reply.body;
    if (reply.status == 401) {
        return "the API server at " + connection_.server + " does not accept the token or certificate from " +
               connection_.source + " (401)";
    }
    const std::string message = read_message(reply.body);
    const bool lacks_right = reply.status == 403 && message.find("\" cannot ") != std::string::npos;
    return "the API server at " + connection_.server + " answered " + request.method + " " +
           request.path.substr(0, request.path.find('?')) + " with " + std::to_string(reply.status) + ": " + message +
           (lacks_right ? "; the Helm chart's rbac.yaml lists the rights" : "");
}

Reply Api::ask(const Request& request) {
    for (int waits = 0;; ++waits) {
        ++requests_;
        Reply reply = client_.send(request);
        if (reply.status == 0 || reply.status == 401) throw std::runtime_error(describe(request, reply));
        if (!may_pass(reply) || reply.retry_after_s <= 0 || waits == kMostWaitsOnRequest) return reply;
        ++retries_;
        pause(wait_asked_for(reply));
    }
}

std::vector<Object> Api::find(Kind kind, const std::string& path, const std::string& label) {
    Page all;
    const std::string url = path + "?labelSelector=" + url_encoded(label) + "&";
    const Reply reply = read_pages(kind, url, std::bind_front(&Api::ask, this), all);
    if (!reply.ok()) throw std::runtime_error(describe({"GET", path}, reply));
    return std::move(all.items);
}

void Api::post(News news) {
    const std::lock_guard lock(mutex_);
    news_.push_back(std::move(news));
}

void Api::deliver(Turn& turn) {
    std::unique_lock lock(mutex_);
    const std::vector<News> news = std::exchange(news_, {});
    lock.unlock();
    for (const News& item : news) item(turn);
}

void Api::pause(milliseconds time) {
    std::unique_lock lock(mutex_);
    std::condition_variable_any().wait_for(lock, stop_.get_token(), time, [] { return false; });
}

Reply Api::insist(Client& client, const Request& request) {
    std::optional<Clock::time_point> failing_since;
    int refusals = 0;
    for (milliseconds wait = kFirstPause;; wait = std::min(2 * wait, kLongestPause)) {
        ++requests_;
        Reply reply = client.send(request);
        if (!may_pass(reply) || stop_.stop_requested()) return reply;
        ++retries_;
        if (!failing_since) failing_since = Clock::now();
        refusals = reply.status == 403 && client.send({"GET", "/readyz"}).ok() ? refusals + 1 : 0;
        if (refusals >= kMostRefusals || Clock::now() - *failing_since > patience_) {
            post([message = describe(request, reply)](Turn&) { throw std::runtime_error(message + "; giving up"); });
        } else if (wait == kLongestPause / 5 && refusals == 0) {
            host_.warn("requests to " + connection_.server + " are failing; trying again");
        }
        pause(std::max(wait, wait_asked_for(reply)));
    }
}

void Api::send(Lane lane, const std::string& subject, Request request, OnReply on_reply) {
    std::deque<Queue>& queues = queues_.at(static_cast<size_t>(lane));
    Queue& queue = queues[std::hash<std::string>()(subject) % queues.size()];
    ++unanswered_.at(static_cast<size_t>(lane));
    const std::lock_guard lock(mutex_);
    queue.waiting.push_back({std::move(request), std::move(on_reply)});
    queue.filled.notify_one();
}

void Api::drop(Lane lane) {
    const std::lock_guard lock(mutex_);
    for (Queue& queue : queues_.at(static_cast<size_t>(lane))) {
        unanswered_.at(static_cast<size_t>(lane)) -= std::exchange(queue.waiting, {}).size();
    }
}

void Api::drain(Lane lane, Queue& queue) {
    Client client(connection_, stop_.get_token());
    while (!stop_.stop_requested()) {
        std::unique_lock lock(mutex_);
        if (!queue.filled.wait(lock, stop_.get_token(), [&] { return !queue.waiting.empty(); })) return;
        Outgoing next = std::move(queue.waiting.front());
        queue.waiting.pop_front();
        lock.unlock();
        Reply reply = insist(client, next.request);
        post([this, lane, sent = std::move(next), reply = std::move(reply)](Turn& turn) {
            --unanswered_.at(static_cast<size_t>(lane));
            const bool must_wait = lane == Lane::kNewPods && reply.over_quota();
            if (!reply.ok() && reply.status != 404 && reply.status != 409 && !must_wait) {
                if (lane == Lane::kNodes) throw std::runtime_error(describe(sent.request, reply));
                if (lane != Lane::kChores || !std::exchange(warned_of_chore_, true)) {
                    host_.warn(describe(sent.request, reply));
                }
            }
            if (sent.on_reply) sent.on_reply(turn, reply);
        });
    }
}

void Api::watch(Kind kind, const std::string& path, Handlers handlers) {
    Watch& watch = watches_.emplace_back(Watch{kind, path, std::move(handlers)});
    const Reply reply = list(watch, std::bind_front(&Api::ask, this));
    if (!reply.ok()) throw std::runtime_error(describe({"GET", path}, reply));
    threads_.emplace_back(&Api::follow, this, std::ref(watch));
}

/// `url` ends where a parameter can follow. Gives the last reply.
Reply Api::read_pages(Kind kind, const std::string& url, const Ask& ask, Page& all) {
    for (;;) {
        Reply reply = ask({"GET", url + "limit=500&continue=" + url_encoded(all.next)});
        if (!reply.ok()) return reply;
        Page page = read_page(kind, reply.body);
        std::ranges::move(page.items, std::back_inserter(all.items));
        all.version = page.version;
        all.next = page.next;
        if (all.next.empty()) return reply;
    }
}

/// Reports every object, after those that have gone since the last list. Gives the last reply.
Reply Api::list(Watch& watch, const Ask& ask) {
    Page page;
    Reply reply = read_pages(watch.kind, watch.path + "?", ask, page);
    if (!reply.ok()) return reply;

    std::map<std::string, Object> gone = watch.known;
    for (const Object& object : page.items) gone.erase(object.uid);
    for (auto& [uid, object] : gone) note(watch, std::move(object), true);
    for (Object& object : page.items) note(watch, std::move(object), false);
    if (watch.handlers.listed) post(watch.handlers.listed);
    watch.version = page.version;
    return reply;
}

void Api::note(Watch& watch, Object object, bool deleted) {
    if (deleted) {
        watch.known.erase(object.uid);
    } else {
        Object& names = watch.known[object.uid];
        names.namespace_name = object.namespace_name;
        names.name = object.name;
        names.uid = object.uid;
    }
    const auto& handler = deleted ? watch.handlers.deleted : watch.handlers.changed;
    post([this, &handler, object = std::move(object)](Turn& turn) {
        if (watching_) handler(turn, object);
    });
}

void Api::follow(Watch& watch) {
    Client client(connection_, stop_.get_token());
    const auto on_line = [&](std::string_view line) {
        Change change = read_change(watch.kind, line);
        // An expired watch is a good reply whose one event is an error.
        watch.version = change.type == "ERROR" ? "" : change.object.version;
        if (watch.version.empty()) return false;
        if (change.type != "BOOKMARK") note(watch, std::move(change.object), change.type == "DELETED");
        return true;
    };
    for (; !stop_.stop_requested(); pause(kFirstPause)) {
        if (watch.version.empty()) {
            if (!list(watch, [&](const Request& request) { return insist(client, request); }).ok()) {
                pause(kLongestPause);
                continue;
            }
            ++expired_watches_;
        }
        const std::string query = "?watch=true&allowWatchBookmarks=true&timeoutSeconds=300&resourceVersion=";
        const Reply reply = client.send({"GET", watch.path + query + url_encoded(watch.version)}, on_line);
        if (reply.ok()) continue;
        // Only an outage or a busy server leaves the version good for certain.
        if (reply.status != 0 && reply.status != 429) watch.version.clear();
        pause(wait_asked_for(reply));
        // Returns once the server answers again. The right to list is no right to watch.
        const char* probe = reply.status == 403 ? "?watch=true&timeoutSeconds=1" : "?limit=1";
        insist(client, {"GET", watch.path + probe});
    }
}

}  // namespace joulie::kube
