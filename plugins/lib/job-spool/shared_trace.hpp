// The source that a reader of traces exports. In a study, one run reads the trace and all play its recording.
#pragma once

#include <optional>

#include "lib/sharing/key.hpp"
#include "recording.hpp"
#include "spooled_source.hpp"

namespace joulie::trace {

/// `Reader` is a `SpooledSource` whose jobs depend on its settings and files alone. Its function `assumption` gives a
/// phrase for the run's assumptions, or null.
template <class Reader>
class SharedTrace : public Source {
public:
    static void declare(Parameters& parameters) { Reader::declare(parameters); }

    /// `reader_uses` is false for the settings that a derived class applies by itself.
    explicit SharedTrace(
        const Settings& settings, bool (*reader_uses)(std::string_view) = [](std::string_view) { return true; })
        : arrival_scale_(settings.get("arrival_scale", 1.0)) {
        if (settings.host().shares()) {
            const auto matters = [&](std::string_view name) { return name != "arrival_scale" && reader_uses(name); };
            recorded_ = settings.host().shared<Recorded>("jobs " + sharing::key_of(settings, matters),
                                                         [&] { return Recorded(Reader(settings)); });
        }
        // Only the reader can tell whether a trace that is stretched so far is an error.
        if (recorded_ && scaled_arrival(recorded_->jobs.last_submit(), arrival_scale_) <= kLongestRun) {
            player_.emplace(recorded_->jobs);
            facts_ = recorded_->facts;
        } else {
            facts_ = facts_of(reader_.emplace(settings));
        }
    }

    bool next(Job& job) override {
        if (reader_) return reader_->next(job);
        if (!player_->next(job)) return false;
        job.submit = scaled_arrival(job.submit, arrival_scale_);
        return true;
    }

    uint64_t skipped() const override { return facts_.skipped; }
    double start_unix_s() const override { return facts_.start_unix_s; }

    void summarize(Time /*end*/, Writer& out) override {
        if (facts_.assumption != nullptr) out.list("assumptions", [&] { out.set("", facts_.assumption); });
    }

private:
    struct Facts {
        uint64_t skipped = 0;
        double start_unix_s = NAN;
        const char* assumption = nullptr;
    };

    static Facts facts_of(const Reader& reader) {
        return {reader.skipped(), reader.start_unix_s(), reader.assumption()};
    }

    struct Recorded {
        explicit Recorded(Reader&& reader) : facts(facts_of(reader)) {
            reader.leave_arrivals_unscaled();
            for (Job job = default_job(); reader.next(job); job = default_job()) jobs.add(job);
        }
        uint64_t bytes() const { return jobs.bytes(); }

        Facts facts;
        Recording jobs;
    };

    double arrival_scale_;
    Facts facts_;
    std::optional<Reader> reader_;
    std::shared_ptr<const Recorded> recorded_;
    std::optional<Recording::Player> player_;
};

}  // namespace joulie::trace
