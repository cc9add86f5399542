// A subcommand. Its options are its declared parameters. See c/command.h.
#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "c/command.h"
#include "plugin.hpp"
#include "run.hpp"

namespace joulie {

/// An empty string leaves the choice to the host.
struct RunRequest {
    std::string scenario;
    std::vector<std::string> sets;
    std::string variant;
    std::vector<std::string> overrides;
    std::string out;
};

/// An empty member leaves the choice to the host. Each point is a list of "PATH=VALUE".
struct StudyRequest {
    std::string scenario;
    std::vector<std::string> sets;
    std::vector<std::vector<std::string>> points;
    std::vector<std::string> variants;
    std::string seeds;
    std::string out;
    uint32_t threads = 0;
};

/// A source that the host has opened for a command.
class OpenSource {
public:
    OpenSource(const joulie_source* table, void* instance) : table_(table), instance_(instance) {}

    bool next(Job& job) const {
        job = default_job();
        int32_t found = 0;
        call(table_->next, instance_, &job, &found);
        return found != 0;
    }
    /// The date of its time zero, or NaN.
    double start_unix_s() const {
        const bool is_dated = JOULIE_HAS(joulie_source, table_, start_unix_s) && table_->start_unix_s != nullptr;
        return is_dated ? table_->start_unix_s(instance_) : NAN;
    }
    uint64_t skipped() const { return table_->skipped != nullptr ? table_->skipped(instance_) : 0; }

private:
    const joulie_source* table_;
    void* instance_;
};

/// Results that a command puts together itself.
struct OpenResults {
    std::string staging;
    Writer summary;
};

class CommandHost {
public:
    explicit CommandHost(const joulie_command_host* host) : host_(host) {}

    bool interrupted() const { return host_->interrupted(host_->context) != 0; }
    Value resolve(const RunRequest& request) const { return Value(ask(host_->resolve, request)); }
    Run open_run(const RunRequest& request) const { return Run(ask(host_->open_run, request)); }
    void finish_run(Run run) const { call(host_->finish_run, host_->context, &run.raw()); }

    OpenSource open_source(const std::string& entry, uint64_t seed) const {
        const joulie_source* table = nullptr;
        void* instance = nullptr;
        call(host_->open_source, host_->context, entry.c_str(), seed, &table, &instance);
        return {table, instance};
    }

    void hold_results(const std::string& folder) const { call(host_->hold_results, host_->context, folder.c_str()); }
    void add_result(const std::string& folder, const std::string& name, const std::string& bytes) const {
        call(host_->add_result, host_->context, folder.c_str(), name.c_str(), bytes.data(), uint64_t{bytes.size()});
    }

    Value resolve_study(const StudyRequest& request) const { return ask(recent().resolve_study, request); }
    /// A summary for each point. They live until the next call.
    std::vector<Value> run_study(const StudyRequest& request) const { return ask(recent().run_study, request).items(); }
    /// Gives the results folder.
    std::string publish_study(const std::string& json) const {
        const char* folder = nullptr;
        call(recent().publish_study, host_->context, json.c_str(), &folder);
        return folder;
    }

    Value describe(const std::string& topic) const {
        const joulie_value* description = nullptr;
        call(recent().describe, host_->context, topic.c_str(), &description);
        return Value(description);
    }

    OpenResults open_results(const std::string& out) const {
        const char* staging = nullptr;
        const joulie_writer* summary = nullptr;
        call(recent().open_results, host_->context, out.c_str(), &staging, &summary);
        return {staging, Writer(summary)};
    }
    void publish_results(Value scenario) const { call(recent().publish_results, host_->context, scenario.raw()); }

private:
    const joulie_command_host& recent() const {
        if (JOULIE_HAS(joulie_command_host, host_, publish_results)) return *host_;
        throw std::runtime_error("this host is too old for the command; upgrade it");
    }

    Value ask(decltype(joulie_command_host::run_study) function, const StudyRequest& request) const {
        const auto sets = c_list(request.sets);
        const auto variants = c_list(request.variants);
        std::vector<std::vector<const char*>> lists(request.points.size());
        std::vector<const char* const*> points(lists.size() + 1, nullptr);
        for (size_t i = 0; i < lists.size(); ++i) points[i] = (lists[i] = c_list(request.points[i])).data();
        const joulie_study_request raw{sizeof(joulie_study_request),
                                       request.threads,
                                       or_null(request.scenario),
                                       sets.data(),
                                       lists.empty() ? nullptr : points.data(),
                                       variants.data(),
                                       or_null(request.seeds),
                                       or_null(request.out)};
        const joulie_value* answer = nullptr;
        call(function, host_->context, &raw, &answer);
        return Value(answer);
    }

    static const char* or_null(const std::string& text) { return text.empty() ? nullptr : text.c_str(); }

    static std::vector<const char*> c_list(const std::vector<std::string>& texts) {
        std::vector<const char*> list(texts.size() + 1, nullptr);
        for (size_t i = 0; i < texts.size(); ++i) list[i] = texts[i].c_str();
        return list;
    }

    template <class Answer>
    const Answer* ask(joulie_status (*function)(void*, const joulie_run_request*, const Answer**, const joulie_error*),
                      const RunRequest& request) const {
        const auto sets = c_list(request.sets);
        const auto overrides = c_list(request.overrides);
        const joulie_run_request raw{sizeof(joulie_run_request), or_null(request.scenario), sets.data(),
                                     or_null(request.variant),   overrides.data(),          or_null(request.out)};
        const Answer* answer = nullptr;
        call(function, host_->context, &raw, &answer);
        return answer;
    }

    const joulie_command_host* host_;
};

class Command : public Plugin {
public:
    static constexpr const char* kId = JOULIE_COMMAND_ID;
    static constexpr const char* kUsage = "";

    /// Throwing `InputError` exits with status 2, and any other exception with status 1.
    virtual void run(const CommandHost& host, const std::vector<std::string>& arguments) = 0;

    template <class T>
    static joulie_command make_table() {
        auto table = detail::table_for<joulie_command, T>();
        table.usage = T::kUsage;
        table.run = [](void* instance, const joulie_command_host* host, const char* const* arguments,
                       const joulie_error* error) {
            return guard(error, [&] { detail::self<T>(instance).run(CommandHost(host), strings_of(arguments)); });
        };
        return table;
    }
};

}  // namespace joulie
