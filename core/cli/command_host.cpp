// What the host does for a command plugin.

#include <joulie/c/command.h>

#include "cli/commands.hpp"
#include "config/checker.hpp"
#include "config/formats.hpp"
#include "devtools/description.hpp"
#include "run/live_run.hpp"
#include "run/signals.hpp"
#include "run/study.hpp"

namespace joulie::core {
namespace {

struct OpenResults {
    OpenResults(const std::string& out, Log& log) : folder(out, log) {}

    ResultsFolder folder;
    Tree summary = Tree::map();
    TreeWriter writer{summary};
};

class CommandHost {
public:
    CommandHost(std::string command, const Registry& registry, Log& log)
        : command_(std::move(command)), registry_(registry), log_(log) {
        table.context = this;
        table.interrupted = [](void* /*context*/) -> int32_t { return pending_signal(); };
        table.resolve = [](void* context, const joulie_run_request* request, const joulie_value** scenario,
                           const joulie_error* error) {
            return guard(error, [&] {
                CommandHost& host = self(context);
                *scenario = host.documents_.emplace_back(host.resolve(*request).variants.front().config).root();
            });
        };
        table.open_run = [](void* context, const joulie_run_request* request, const joulie_run** run,
                            const joulie_error* error) {
            return guard(error, [&] { *run = &self(context).open_run(*request); });
        };
        table.finish_run = [](void* context, const joulie_run* run, const joulie_error* error) {
            return guard(error, [&] { self(context).finish_run(run); });
        };
        table.open_source = [](void* context, const char* entry, uint64_t seed, const joulie_source** source,
                               void** instance, const joulie_error* error) {
            return guard(error, [&] {
                const Instance& opened = self(context).open_source(std::string(or_empty(entry)), seed);
                *source = &opened.table<joulie_source>();
                *instance = opened.self();
            });
        };
        table.hold_results = [](void* context, const char* folder, const joulie_error* error) {
            return guard(error, [&] { self(context).hold(std::string(or_empty(folder))); });
        };
        table.add_result = [](void* context, const char* folder, const char* name, const char* bytes, uint64_t count,
                              const joulie_error* error) {
            return guard(error, [&] {
                self(context).hold(std::string(or_empty(folder))).add(std::string(or_empty(name)), {bytes, count});
            });
        };
        table.describe = [](void* context, const char* topic, const joulie_value** description,
                            const joulie_error* error) {
            return guard(error, [&] {
                CommandHost& host = self(context);
                *description =
                    host.documents_.emplace_back(describe_topic(or_empty(topic), host.registry_, host.log_)).root();
            });
        };
        offer_studies();
        offer_results();
    }

    joulie_command_host table = sized<joulie_command_host>();

    /// The signal that stopped a study, or results that were being put together. 0 if none did.
    int interrupted_by() const { return results_ ? pending_signal() : interrupted_by_; }

    /// A command that succeeds without finishing a run does not want its results.
    void discard_open_runs() {
        for (LiveRun& run : runs_) run.discard();
    }

private:
    static CommandHost& self(void* context) { return *static_cast<CommandHost*>(context); }

    void offer_studies() {
        table.resolve_study = [](void* context, const joulie_study_request* request, const joulie_value** scenario,
                                 const joulie_error* error) {
            return guard(error, [&] {
                CommandHost& host = self(context);
                *scenario = host.documents_.emplace_back(host.resolve(*request, nullptr).resolved).root();
            });
        };
        table.run_study = [](void* context, const joulie_study_request* request, const joulie_value** summaries,
                             const joulie_error* error) {
            return guard(error, [&] {
                *summaries = self(context).summaries_.emplace(self(context).run_study(*request)).root();
            });
        };
        table.publish_study = [](void* context, const char* json, const char** folder, const joulie_error* error) {
            return guard(error, [&] {
                CommandHost& host = self(context);
                if (!host.series_) throw std::runtime_error("no study has run");
                *folder = host.series_->publish(host.command_, parse_value("the section", json)).c_str();
            });
        };
    }

    void offer_results() {
        table.open_results = [](void* context, const char* out, const char** staging, const joulie_writer** summary,
                                const joulie_error* error) {
            return guard(error, [&] {
                CommandHost& host = self(context);
                pending_signal();
                host.results_ = std::make_unique<OpenResults>(std::string(or_empty(out)), host.log_);
                *staging = host.results_->folder.staging().c_str();
                *summary = host.results_->writer.raw();
            });
        };
        table.publish_results = [](void* context, const joulie_value* scenario, const joulie_error* error) {
            return guard(error, [&] {
                CommandHost& host = self(context);
                const std::unique_ptr<OpenResults> results = std::move(host.results_);
                if (!results) throw std::runtime_error("no results are open");
                if (results->summary["variants"].items.empty() || results->summary["seeds"].items.empty())
                    throw InputError("the summary of the results must list their variants and their seeds");
                Publisher(host.registry_, host.log_)
                    .publish(Tree::copy_of(*scenario), std::move(results->summary), results->folder);
            });
        };
    }

    Scenario resolve(const joulie_study_request& request, const char* const* point) const {
        std::vector<std::string> sets = strings_of(request.sets);
        std::ranges::copy(strings_of(point), std::back_inserter(sets));
        Tree tree = read_scenario(std::string(or_empty(request.scenario)), sets, registry_);
        if (tree["sweep"]) tree["sweep"].fail(command_ + " takes no sweep; leave it out with --set sweep=");
        return resolve_scenario(std::move(tree), registry_);
    }

    Tree run_study(const joulie_study_request& request) try {
        std::list<Scenario> scenarios;
        for (const auto* point = request.points; point != nullptr && *point != nullptr; ++point)
            scenarios.push_back(resolve(request, *point));
        const bool keeps_files = scenarios.empty();
        if (keeps_files) scenarios.push_back(resolve(request, nullptr));

        const Scenario& first = scenarios.front();
        const std::vector<std::string> variants = first.variant_names(strings_of(request.variants));
        Tree seeds = request.seeds != nullptr ? Tree::of(request.seeds) : Tree::of(to_json(first.resolved["seed"]));
        seeds.place = "--seeds";
        std::vector<Study> studies;
        for (const Scenario& scenario : scenarios)
            studies.push_back({scenario, variants, parse_seeds(seeds), request.threads});

        const std::string default_out = ResultsFolder::default_path(first.name) + "-" + command_;
        if (!series_) series_.emplace(request.out != nullptr ? request.out : default_out, registry_, log_);
        return series_->run(studies, keeps_files);
    } catch (const Interrupted& interruption) {
        interrupted_by_ = interruption.signal;
        throw std::runtime_error("interrupted");
    }

    Scenario resolve(const joulie_run_request& request) const {
        Tree tree = read_scenario(std::string(or_empty(request.scenario)), strings_of(request.sets), registry_);
        return resolve_scenario(std::move(tree), registry_)
            .alone(request.variant, strings_of(request.overrides), registry_);
    }

    const joulie_run& open_run(const joulie_run_request& request) {
        pending_signal();
        return runs_.emplace_back(resolve(request), std::string(or_empty(request.out)), registry_, log_).table();
    }

    void finish_run(const joulie_run* table_of_run) {
        const auto run = std::ranges::find(runs_, table_of_run, [](const LiveRun& live) { return &live.table(); });
        if (run == runs_.end()) throw std::runtime_error("this run is not open");
        run->finish();
        runs_.erase(run);
    }

    const Instance& open_source(const std::string& text, uint64_t seed) {
        Checker checker(registry_);
        const Tree entry = checker.entry(parse_value("the source", text), kSource);
        checker.problems.raise();
        return sources_.emplace_back(environments_.emplace_back(Environment{registry_, log_, seed}), kSource, entry);
    }

    const PublishedResults& hold(const std::string& folder) {
        const PublishedResults& results = held_.try_emplace(folder, folder, log_).first->second;
        if (results.exist()) return results;
        throw InputError(folder + ": it has no summary.json; give the --out folder of a run that has ended");
    }

    std::string command_;
    const Registry& registry_;
    Log& log_;
    std::list<Document> documents_;
    std::list<Environment> environments_;
    std::list<Instance> sources_;
    std::list<LiveRun> runs_;
    std::map<std::string, PublishedResults> held_;
    std::optional<StudySeries> series_;
    std::optional<Document> summaries_;
    std::unique_ptr<OpenResults> results_;
    int interrupted_by_ = 0;
};

}  // namespace

void run_plugin_command(const Library& library, const Invocation& invocation) {
    Tree entry = invocation.line.options;
    entry.set("plugin", library.name());
    std::vector<const char*> arguments;
    for (const std::string& word : invocation.line.arguments) arguments.push_back(word.c_str());
    arguments.push_back(nullptr);

    Environment environment{invocation.registry, invocation.log};
    InstanceOf<joulie_command> command(environment, kCommand, entry);
    CommandHost host(library.name(), invocation.registry, invocation.log);
    try {
        command.call(command->run, &host.table, arguments.data());
    } catch (const std::exception&) {
        if (host.interrupted_by() != 0) throw Interrupted{host.interrupted_by(), false};
        throw;
    }
    host.discard_open_runs();
}

}  // namespace joulie::core
