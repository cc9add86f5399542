// The requests that reach the fleet: those of a trace, or a Poisson stream whose rate follows the day.
#pragma once

#include <joulie/host.hpp>
#include <joulie/random.hpp>
#include <numbers>
#include <span>

#include "lib/llm-profile/profile.hpp"
#include "request_trace.hpp"

namespace joulie::llm {

class Demand {
public:
    /// `measured` gives the requests' sizes if the scenario does not.
    Demand(const Settings& settings, const ServingProfile& measured)
        : random_(settings.host().random_seed("requests")),
          rate_per_s_(settings.get("rate_per_s", 0.0)),
          replays_(!settings["rate_per_s"]),
          swing_(settings.get("daily_swing_pct", 0.0) / 100),
          peak_s_(settings.get<double>("peak_time") - std::fmod(settings.host().start_unix_s(), kDayS)),
          sigma_(std::sqrt(std::log1p(std::pow(settings.get("token_spread", kTokenSpread), 2)))),
          prompt_tokens_(settings.get("prompt_tokens", measured.prompt_tokens)),
          output_tokens_(settings.get("output_tokens", measured.output_tokens)),
          gap_(random_.exponential(1)) {
        if (replays_ && !settings["requests"]) settings.fail("add rate_per_s, or a file of requests");
        if (replays_ && settings["daily_swing_pct"])
            settings["daily_swing_pct"].fail("a trace has its own times; add rate_per_s to use only its sizes");
        if (!settings["requests"]) return;
        for (const char* key : {"prompt_tokens", "output_tokens", "token_spread"}) {
            if (settings[key]) settings[key].fail("the file of requests gives their sizes; remove one of the two");
        }
        const auto path = settings.get<std::string>("requests");
        file_ = settings.host().shared<RequestFile>(path, [&] { return RequestFile{read_requests(path)}; });
        trace_ = file_->requests;
        prompt_tokens_ = output_tokens_ = 0;
        for (const Request& request : trace_) {
            prompt_tokens_ += request.prompt_tokens / static_cast<double>(trace_.size());
            output_tokens_ += request.output_tokens / static_cast<double>(trace_.size());
        }
    }

    /// The mean rate of the stream, which is 0 for a replay.
    double rate_per_s() const { return rate_per_s_; }
    double mean_prompt_tokens() const { return prompt_tokens_; }
    double mean_output_tokens() const { return output_tokens_; }
    Time last_arrival() const { return replays_ ? from_seconds(trace_.back().arrival_s) : kNever; }
    bool is_over() const { return replays_ && next_ == trace_.size(); }

    /// Calls `visit` with the requests from `from_s` up to `until_s`. A stream is thinned to `share` of its rate.
    template <class Visit>
    void each_request(double from_s, double until_s, double share, Visit visit) {
        if (replays_) {
            for (; next_ < trace_.size() && trace_[next_].arrival_s < until_s; ++next_) visit(trace_[next_]);
            return;
        }
        const double angle = 2 * std::numbers::pi * ((from_s + until_s) / 2 - peak_s_) / kDayS;
        const double rate = share * rate_per_s_ * (1 + swing_ * std::cos(angle));
        const double expected = rate * (until_s - from_s);
        for (; gap_ < expected; gap_ += random_.exponential(1)) visit(draw(from_s + gap_ / rate));
        gap_ -= expected;
    }

    /// Azure's conversation trace of 2023 has 0.96 for prompts and 0.77 for answers.
    static constexpr double kTokenSpread = 0.8;

private:
    static constexpr double kDayS = 86400;

    struct RequestFile {
        std::vector<Request> requests;

        uint64_t bytes() const { return requests.size() * sizeof(Request); }
    };

    Request draw(double arrival_s) {
        Request request = trace_.empty() ? Request{0, tokens(prompt_tokens_), tokens(output_tokens_)}
                                         : trace_[random_.below(trace_.size())];
        request.arrival_s = arrival_s;
        return request;
    }

    /// Counts are log-normal.
    uint32_t tokens(double mean) {
        const double count = mean * std::exp(sigma_ * (random_.normal() - sigma_ / 2));
        return static_cast<uint32_t>(std::clamp(std::round(count), 1.0, kMaxTokens));
    }

    Random random_;
    double rate_per_s_;
    bool replays_;
    double swing_;
    double peak_s_;  ///< It is in simulated time.
    double sigma_;
    double prompt_tokens_;
    double output_tokens_;
    double gap_;  ///< This is the wait for the next arrival, in expected requests.
    std::shared_ptr<const RequestFile> file_;
    std::span<const Request> trace_;
    size_t next_ = 0;
};

}  // namespace joulie::llm
