#include <joulie/sink.hpp>
#include <joulie/text.hpp>
#include <joulie/units.hpp>

#include "debug_folder.hpp"
#include "driver.hpp"
#include "node_reports.hpp"
#include "routes.hpp"
#include "server.hpp"

namespace joulie::live {
namespace {

/// The token is no parameter, since those are written into the results.
std::string read_token(const Settings& settings) {
    constexpr size_t kMostTokenBytes = size_t{1} << 20;
    const char* variable = std::getenv("JOULIE_HTTP_TOKEN");
    const Value path = settings["token_file"];
    if (!path && variable == nullptr) return "";
    const std::string text = path ? read_file(path.as<std::string>(), kMostTokenBytes) : variable;
    std::string token(trim(without_byte_order_mark(text)));
    if (token.empty() || !std::ranges::all_of(token, [](char c) { return c > ' ' && c <= '~'; })) {
        throw InputError((path ? path.as<std::string>() : "JOULIE_HTTP_TOKEN") +
                         ": expected a token: one word of ASCII letters, digits or signs");
    }
    return token;
}

Access read_access(const Settings& settings) {
    std::vector<std::string> hosts;
    for (const Value name : settings["allowed_hosts"].items()) hosts.push_back(lower_case(name.as<std::string>()));
    return Access({read_token(settings), std::move(hosts), settings.get<bool>("open_controls"),
                   settings.get<bool>("real_nodes")});
}

Route fixed(std::string_view path, const char* name, Reply reply) {
    return {Method::kGet, path, name, Lane::kAtOnce, [reply = std::move(reply)](const Request&) { return reply; },
            kAnyQuery};
}

/// A live run behind its routes.
class Service {
public:
    Service(LiveRun& live, const Settings& settings)
        : live_(live),
          access_(read_access(settings)),
          driver_(live_, access_, settings),
          server_(settings.get<std::string>("listen"), routes(), access_,
                  {settings.get<size_t>("max_body_bytes"), settings.get<unsigned>("max_connections")}) {}

    void open() {
        server_.start();
        if (!server_.is_loopback() && !access_.needs_token(Right::kControl, false)) {
            live_.host.warn(
                "anyone who can reach this address can send controls, as Joulie's agent does, with no token");
        }
        live_.host.info("listening on " + server_.url());
    }

    void close() {
        driver_.stop();
        server_.stop();
    }

private:
    std::vector<Route> routes() {
        using enum Method;
        using enum Lane;
        using std::bind_front;
        const auto with = [this](auto route) { return bind_front(route, std::ref(live_)); };
        const auto plain = [this](Reply (*route)(LiveRun&)) {
            return [this, route](const Request&) { return route(live_); };
        };
        const auto takes = [](auto... names) { return std::vector<std::string>{names...}; };
        const std::string folder = live_.host.plugin_dir() + "/";
        return {
            fixed("/healthz", "healthz", {"ok", "text/plain; charset=utf-8"}),
            {kGet, "/telemetry/{node}", "telemetry", kAtOnce, bind_front(&Service::telemetry, this)},
            {kPost, "/control/{node}", "control", kAtOnce, bind_front(&Driver::control, &driver_), takes(),
             Right::kControl},
            {kGet, "/state/{node}", "state", kAtOnce, bind_front(&Service::state, this)},
            {kGet, "/clock", "clock", kAtOnce, [this](const Request&) { return driver_.clock(); }},
            {kGetOrPost, "/api/v1/query", "query", kAtOnce, with(instant_query), kAnyQuery},
            {kPost, "/clock/advance", "clock_advance", kDriving, bind_front(&Driver::advance, &driver_), takes(),
             Right::kDrive},
            {kPost, "/control", "controls", kDriving, bind_front(&Driver::controls, &driver_), takes(), Right::kControl,
             kLargeBody},
            {kPost, "/jobs", "jobs", kDriving, bind_front(&Driver::submit, &driver_), takes(), Right::kDrive,
             kLargeBody},
            {kPost, "/filter", "filter", kScheduling, with(filter), takes(), Right::kRead, kLargeBody},
            {kPost, "/prioritize", "prioritize", kScheduling, with(prioritize), takes(), Right::kRead, kLargeBody},
            {kGet, "/metrics", "metrics", kReports, [this](const Request&) { return metrics(); }, kAnyQuery},
            {kGet, "/telemetry", "all_telemetry", kReports, plain(all_telemetry)},
            {kGet, "/overview", "overview", kReports, plain(cluster_overview)},
            {kGet, "/debug/nodes", "debug_nodes", kReports, with(debug_nodes), takes("node")},
            {kGet, "/debug/jobs", "debug_jobs", kReports, with(debug_jobs), takes("limit")},
            {kGet, "/debug/events", "debug_events", kReports, with(debug_events), takes("limit", "reads")},
            {kGet, "/debug/energy", "debug_energy", kReports, plain(debug_energy)},
            {kGet, "/debug/timeseries", "debug_timeseries", kReports, with(debug_timeseries), takes("limit")},
            {kGet, "/debug/scoring", "debug_scoring", kReports, with(debug_scoring),
             takes("node", "class", "cpu", "memory", "gpu")},
            fixed("/openapi.json", "openapi", openapi(folder + "http.openapi.yaml")),
            fixed("/", "page", {read_file(folder + "http.page.html"), "text/html; charset=utf-8"}),
            fixed("/page.css", "page", {read_file(folder + "http.page.css"), "text/css; charset=utf-8"}),
            fixed("/page.js", "page", {read_file(folder + "http.page.js"), "text/javascript; charset=utf-8"}),
        };
    }

    Reply openapi(const std::string& path) const {
        JsonWriter json;
        json.item(live_.host.read_document(path));
        return {json.finish()};
    }

    Reply telemetry(const Request& request) {
        const std::lock_guard lock(live_);
        const Node node = driver_.node(request);
        return json_reply([&](JsonWriter& json) { live_.record(node, write_telemetry(json, live_, node)); });
    }

    Reply state(const Request& request) {
        const std::lock_guard lock(live_);
        const Node node = driver_.node(request);
        return json_reply([&](JsonWriter& json) {
            json.set("node", node.name());
            json.set("state", [&] { write_state(json, live_, node, live_.history(node.index()).last_control); });
        });
    }

    Reply metrics() {
        Exposition out;
        write_run_metrics(live_, out);
        server_.write_metrics(out);
        return {out.take_text(), "text/plain; version=0.0.4; charset=utf-8"};
    }

    LiveRun& live_;
    Access access_;
    Driver driver_;
    Server server_;  // last, so that its threads end first
};

class Http : public Sink {
public:
    static void declare(Parameters& parameters) {
        parameters.about(
            "Serves a live run: Joulie's HTTP API, Prometheus metrics, a scheduler extender and a page.\n"
            "It acts under `serve` only.");
        parameters.optional<std::string>(
            "listen", "127.0.0.1:18080",
            "HOST:PORT; port 0 picks a free one, and no host means every interface. `none` opens no port");
        parameters.optional<std::string>("token_file",
                                         "A file, from the working folder, with the bearer token that changes of state "
                                         "need; it beats the variable JOULIE_HTTP_TOKEN");
        parameters.optional<bool>("open_controls", false,
                                  "Controls need no token even if there is one, since Joulie's agent sends none");
        parameters.optional<bool>(
            "real_nodes", false,
            "Controls may reach real machines, so they need a token wherever jobs do; `serve` sets "
            "this from the backend's write_real_nodes");
        parameters.optional<List>("allowed_hosts", "[]",
                                  "Host names, beside localhost and addresses, under which the page may send controls "
                                  "without a token");
        parameters.optional<bool>("stepped", false, "POST /clock/advance moves time; `serve` sets this from --speed");
        parameters.optional<bool>("create_unknown_nodes",
                                  "Create a node that a request names, as Joulie does; by default only with no "
                                  "scenario and no backend");
        parameters.optional<Map>("created_node", R"({"cpu": {"cores": 64}})",
                                 "Such a node, as under cluster.nodes but with no name (the default is assumed)");
        parameters.optional<int>("max_created_nodes", 10'000, "The most nodes created so").range(0, 1e6);
        parameters.optional<int>("max_posted_jobs", 200'000, "The most jobs from POST /jobs that have not ended")
            .range(0, 1e8);
        parameters
            .optional<int>("max_body_bytes", 16 << 20,
                           "The largest body of /jobs, /filter and /prioritize; other routes take 64 KiB")
            .range(1, 1 << 30);
        parameters.optional<int>("max_connections", 8192, "The most open connections; others wait").range(1, 1e6);
        parameters.optional<int>("event_buffer", 300, "Events kept for /debug/events").range(0, 1e6);
        parameters.optional<int>("job_buffer", 10'000, "Ended jobs kept for /debug/jobs").range(0, 1e6);
        parameters.optional<int>("sample_buffer", 10'080, "Samples kept for /debug/timeseries").range(0, 1e6);
        parameters.optional<std::string>("debug_dir",
                                         "A folder, from the working folder, for copies of the /debug routes");
        parameters.optional<Period>("debug_interval", "5s", "Real time between writes of those copies")
            .range(0.01, 86400);
        parameters.optional<bool>("log_controls", false,
                                  "Print a line for each client's control that changes or is blocked");
    }
    explicit Http(const Settings& settings) : settings_(settings) {}

    void start(Run run) override {
        if (run.raw().live == 0) return settings_.host().info("nothing is served, since this is not `serve`");
        LiveRun& live = live_.emplace(run, settings_);
        if (settings_.get<std::string>("listen") != "none") service_.emplace(live, settings_);
        if (!settings_["debug_dir"]) return;
        DebugFolder& folder =
            folder_.emplace(live, settings_.get<std::string>("debug_dir"), settings_.duration("debug_interval"));
        live.on_sample = [&folder](const SampleRow& row) { folder.add(row); };
        live.on_event = [&folder](const EventRow& row) { folder.add(row); };
    }
    bool wants_events() const override { return live_.has_value(); }

    void sample(const Sample& sample) override {
        if (live_) live_->record(sample);
        // The first sample ends time zero, before which there is nothing to read.
        if (std::exchange(is_open_, true)) return;
        if (folder_) folder_->start();
        if (service_) service_->open();
    }
    void job(const JobRecord& job) override {
        if (live_) live_->record(job);
    }
    void event(const Event& event) override {
        if (live_) live_->record(event);
    }
    void stop() noexcept override {
        if (service_) service_->close();
        if (folder_) folder_->stop();
    }
    void finish() override {
        if (folder_) folder_->flush();
    }

private:
    Settings settings_;
    std::optional<LiveRun> live_;
    std::optional<DebugFolder> folder_;
    std::optional<Service> service_;
    bool is_open_ = false;
};

}  // namespace
}  // namespace joulie::live

JOULIE_PLUGIN("http", "1.0.0", joulie::live::Http)
