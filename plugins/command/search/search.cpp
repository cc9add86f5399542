// Runs the points that the explorer asks for, and confirms the winner on new seeds.
#include <fmt/format.h>

#include <cmath>
#include <joulie/command.hpp>
#include <numeric>
#include <set>

#include "answer.hpp"

namespace joulie::search {
namespace {

/// After so many winners have failed on new seeds, the next one stands unconfirmed.
constexpr size_t kMaxFailedConfirmations = 3;
/// The least violation of a requirement that is missed, as a strict one is at its very bound.
constexpr double kMinViolation = 1e-12;

std::string assignment(const std::string& path, double value) { return fmt::format("{}={}", path, value); }

class Search {
public:
    /// `request` has the variant to search last, after the baseline if that is another.
    Search(const CommandHost& host, StudyRequest request, Question question, size_t confirmations)
        : host_(host), request_(std::move(request)), question_(std::move(question)), confirmations_(confirmations) {
        outcome_.variant = request_.variants.back();
    }

    /// Its last study is of the answer, or of the nearest setting, and can be published.
    Json run() {
        // The two ends go first, so that a faulty range or key costs little.
        const Point last{question_.axes[0].last, question_.axes.size() > 1 ? question_.axes[1].last : 0};
        try_points(last == Point{} ? std::vector{last} : std::vector{Point{}, last});
        for (bool is_settled = false; !is_settled;) {
            const std::vector<Point> points = next_points(question_, outcome_.trials);
            const Trial& best = best_of(outcome_.trials);
            if (!points.empty()) {
                try_points(points);
            } else if (best.meets() && best.seed_sets < seed_sets_.size()) {
                try_points({best.point});
            } else {
                is_settled = settle(outcome_.trials.at(best.point));
            }
        }
        return answer_of(question_, outcome_);
    }

private:
    std::vector<std::string> sets_at(Point point) const {
        std::vector<std::string> sets;
        for (const auto& [path, value] : question_.settings_at(point)) sets.push_back(assignment(path, value));
        return sets;
    }

    /// The baseline runs only where a key needs it, or where no varied setting reaches it.
    StudyRequest request_for(const std::string& seeds) {
        StudyRequest request = request_;
        request.seeds = seeds;
        const auto may_be_change = [](const Key* key) {
            return key->path.empty() ? key->typed.ends_with("_pct") : key->is_change;
        };
        const auto is_own = [&](const auto& setting) {
            return setting.first.starts_with("variants." + outcome_.variant + ".");
        };
        const bool compares = std::ranges::any_of(question_.keys(), may_be_change);
        if (!compares && !std::ranges::all_of(question_.settings_at({}), is_own)) request.variants = {outcome_.variant};
        return request;
    }

    /// Runs each point on every set of seeds that it lacks, until it misses a requirement.
    void try_points(const std::vector<Point>& points) {
        for (size_t set = 0; set < seed_sets_.size(); ++set) {
            StudyRequest request = request_for(seed_sets_[set]);
            std::vector<Trial*> trials;
            for (const Point point : points) {
                Trial& trial = outcome_.trials.try_emplace(point, Trial{point}).first->second;
                if (trial.seed_sets != set || !trial.meets()) continue;
                trials.push_back(&trial);
                request.points.push_back(sets_at(point));
            }
            if (trials.empty()) continue;
            const std::vector<Value> summaries = host_.run_study(request);
            if (set == 0) outcome_.seeds = seeds_of(summaries[0]);
            identify_keys(summaries);
            for (size_t i = 0; i < trials.size(); ++i) take_in(summaries[i], *trials[i]);
        }
    }

    /// Runs the best trial so that its results can be published. It gives false if new seeds have unseated it.
    bool settle(Trial& best) {
        if (!best.error.empty()) throw InputError("every setting failed to run; the first: " + best.error);
        const bool confirms = best.meets() && confirmations_ > 0 && seed_sets_.size() <= kMaxFailedConfirmations;
        const uint64_t seen = (outcome_.failed_seeds.empty() ? outcome_.seeds : outcome_.failed_seeds).back();
        // A setting that is no answer is shown on the last seeds that it ran on, which are those that it failed on.
        StudyRequest request = request_for(confirms ? fmt::format("{}-{}", seen + 1, seen + confirmations_)
                                                    : seed_sets_[best.seed_sets - 1]);
        std::ranges::copy(sets_at(best.point), std::back_inserter(request.sets));
        const Value summary = host_.run_study(request)[0];
        if (confirms) {
            take_in(summary, best);
            std::ranges::copy(seeds_of(summary),
                              std::back_inserter(best.meets() ? outcome_.new_seeds : outcome_.failed_seeds));
            if (!best.meets()) {
                seed_sets_.push_back(request.seeds);
                return false;
            }
        }
        for (const Value note : summary["notes"].items()) outcome_.notes.push_back(note.as<std::string>());
        return true;
    }

    static std::vector<uint64_t> seeds_of(Value summary) {
        std::vector<uint64_t> seeds;
        for (const Value seed : summary["seeds"].items()) seeds.push_back(seed.as<uint64_t>());
        return seeds;
    }

    /// The numbers of each run of the searched variant.
    std::vector<Value> rows_of(Value summary) const {
        const std::vector<Value> runs = summary["runs"].items();
        const std::vector<Value> all = summary["rows"].items();
        std::vector<Value> rows;
        for (size_t i = 0; i < runs.size(); ++i) {
            if (runs[i].get<std::string>("variant") == outcome_.variant) rows.push_back(all[i]);
        }
        return rows;
    }

    /// It waits for a point whose runs have all ended.
    void identify_keys(const std::vector<Value>& summaries) {
        if (!question_.goal.keys[0].path.empty()) return;
        std::set<std::string> columns;
        std::vector<std::string> changes;
        for (const Value summary : summaries) {
            if (summary["failures"]) continue;
            for (const Value row : rows_of(summary)) {
                for (const Value number : row.items()) columns.emplace(number.key());
            }
            for (const Value row : summary["comparison"].items()) {
                for (const Value item : row.items()) {
                    if (item.key().ends_with("_pct")) changes.emplace_back(item.key());
                }
            }
        }
        if (columns.empty()) return;
        for (Key* key : question_.keys()) identify(*key, {columns.begin(), columns.end()}, changes);
    }

    /// One for each seed, or the one change of the mean. Where the key has no value, the trial gets an error.
    std::vector<double> values_of(const Key& key, Value summary, Trial& trial) const {
        std::vector<double> values;
        for (const Value row : key.is_change ? summary["comparison"].items() : rows_of(summary)) {
            values.push_back(row.get<double>(key.path, NAN));
            if (std::isnan(values.back())) trial.error = "it has no " + key.path;
        }
        return values;
    }

    /// The goal is judged on the first set of seeds alone, so that all trials are compared on the same jobs.
    void take_in(Value summary, Trial& trial) const {
        const bool is_first = trial.seed_sets++ == 0;
        if (const Value failures = summary["failures"]) {
            trial.error = failures.items()[0].get<std::string>("error");
            return;
        }
        if (is_first) {
            for (const Key& key : question_.goal.keys) {
                const std::vector<double> values = values_of(key, summary, trial);
                trial.factors.push_back(std::reduce(values.begin(), values.end()) / static_cast<double>(values.size()));
            }
            trial.score = (question_.goal.maximizes ? 1 : -1) * question_.goal.value(trial.factors);
            if (!std::isfinite(trial.score) && trial.error.empty()) trial.error = "its goal divides by 0";
        }
        trial.violation = 0;
        for (size_t i = 0; i < question_.requirements.size(); ++i) {
            const Requirement& requirement = question_.requirements[i];
            const auto excess = [&](double value) { return requirement.excess(value); };
            const double worst = std::ranges::max(values_of(requirement.key, summary, trial), {}, excess);
            if (is_first) trial.reached.push_back(worst);
            trial.reached[i] = std::ranges::max(trial.reached[i], worst, {}, excess);
            if (requirement.holds(trial.reached[i])) continue;
            const double unit = requirement.bound != 0 ? std::abs(requirement.bound) : 1;
            trial.violation += std::max(kMinViolation, excess(trial.reached[i]) / unit);
        }
        if (!trial.error.empty()) trial.score = trial.violation = 0;
    }

    const CommandHost& host_;
    StudyRequest request_;
    Question question_;
    size_t confirmations_;
    /// The search's own, and then each set on which a winner failed. The requirements must hold on all.
    std::vector<std::string> seed_sets_{request_.seeds};
    Outcome outcome_;
};

class SearchCommand : public Command {
public:
    static constexpr const char* kUsage = "SCENARIO";

    static void declare(Parameters& parameters) {
        parameters.about(
            "Finds the best value of one or two settings under requirements, and confirms it on new seeds.\n"
            "A KEY is a column of runs.csv, or a change against the baseline such as performance_slowdown_pct.");
        parameters.required<List>("vary", "PATH=LOW..HIGH[:STEP]: a setting to vary, with a path as --set takes it");
        parameters.optional<List>("label", "What the output calls each varied setting, in their order");
        parameters.optional<List>("scale", "PATH: a setting that grows in proportion to the first varied one");
        parameters.optional<std::string>("maximize", "The KEY to make highest, or KEY*KEY, or KEY/KEY");
        parameters.optional<std::string>("minimize", "The same, to make lowest");
        parameters.optional<List>("require", "'KEY<=VALUE' or 'KEY>=VALUE': what must hold on every seed");
        parameters.optional<std::string>("variant", "The variant to search; by default the one in PATH, or the last");
        parameters.optional<std::string>("seeds", "Such as 1-10 or 1,5,7; by default the scenario's seed");
        parameters.optional<int>("confirm", 3, "On so many new seeds the winner must meet the requirements too")
            .range(0, 1000);
        parameters.optional<List>("set", "PATH=VALUE: changes the scenario, as in duration=6h");
        parameters.optional<std::string>("out", "The folder for the winner's results; by default results/NAME-search");
        parameters.optional<int>("threads", "Runs at a time; by default one for each processor").range(1, 4096);
        parameters.optional<bool>("json", false, "Prints the answer as JSON");
    }

    explicit SearchCommand(const Settings& settings) : settings_(settings) {}

    void run(const CommandHost& host, const std::vector<std::string>& arguments) override {
        if (arguments.size() != 1 || arguments[0].empty()) throw InputError("give one scenario file to search");
        StudyRequest request;
        request.scenario = arguments[0];
        for (const Value set : settings_["set"].items()) request.sets.push_back(set.as<std::string>());
        request.seeds = settings_.get<std::string>("seeds", "");
        request.out = settings_.get<std::string>("out", "");
        request.threads = settings_.get<uint32_t>("threads", 0);
        const Value scenario = host.resolve_study(request);
        Question question = read_question(scenario, [&](const std::string& path, double value) {
            return takes_fraction(host, request, path, value);
        });
        request.variants = variants_for(scenario, question);

        const Json answer = Search(host, request, std::move(question), settings_.get<size_t>("confirm")).run();
        const std::string json = answer.dump(2, ' ', false, Json::error_handler_t::replace);
        const std::string folder = host.publish_study(json);
        if (settings_.get<bool>("json")) {
            fmt::print("{}\n", json);
        } else {
            fmt::print("{}\nResults are in {}\n", format_answer(answer), folder);
        }
        // The answer has given the verdict, so the error that sets the exit status says what to do next.
        if (answer["best"].is_null()) throw std::runtime_error("to get an answer, widen a --vary or relax a --require");
    }

private:
    static bool takes_fraction(const CommandHost& host, StudyRequest request, const std::string& path, double value) {
        request.sets.push_back(assignment(path, value == std::floor(value) ? value + 1e-3 : value));
        try {
            host.resolve_study(request);
            return true;
        } catch (const InputError&) {
            return false;
        }
    }

    Question read_question(Value scenario, const TakesFraction& takes_fraction) const {
        const bool maximizes = bool(settings_["maximize"]);
        if (maximizes == bool(settings_["minimize"])) throw InputError("give either --maximize KEY or --minimize KEY");
        Question question{{}, {}, Goal(settings_[maximizes ? "maximize" : "minimize"], maximizes), {}};
        for (const Value option : settings_["vary"].items()) question.axes.emplace_back(option, takes_fraction);
        if (question.axes.size() > 2) settings_["vary"].fail("the limit is two settings; fix the others with --set");
        for (size_t axis = 0; const Value option : settings_["label"].items()) {
            if (axis == question.axes.size()) option.fail("give at most one for each --vary");
            question.axes[axis++].label = option.as<std::string>();
        }
        for (const Value option : settings_["require"].items()) question.requirements.emplace_back(option);
        const Requirement implied = Requirement::implied();
        const auto replaces = [&](const Requirement& own) {
            return own.key.typed == implied.key.typed || own.key.typed == "unschedulable";
        };
        if (std::ranges::none_of(question.requirements, replaces)) question.requirements.push_back(implied);
        for (const Value option : settings_["scale"].items()) {
            const auto stated = [&](const std::string& path) {
                const Value value = value_at(scenario, path);
                if (!value.is_number() || value.as<double>() <= 0)
                    option.fail("the scenario must have a number above 0 at " + quote(path) +
                                ", to give the proportion");
                return value.as<double>();
            };
            const auto path = option.as<std::string>();
            question.followers.push_back(
                {path, stated(path) / stated(question.axes[0].path), !takes_fraction(path, stated(path))});
        }
        std::set<std::string> paths;
        for (const auto& [path, value] : question.settings_at({})) {
            if (!paths.insert(path).second) throw InputError(quote(path) + " is varied twice; give it once");
        }
        return question;
    }

    /// The baseline, and then the variant to search if that is another.
    std::vector<std::string> variants_for(Value scenario, const Question& question) const {
        std::vector<std::string> names;
        for (const Value variant : scenario["variants"].items()) names.emplace_back(variant.key());
        std::string chosen = names.back();
        for (const std::string& name : names) {
            if (question.axes[0].path.starts_with("variants." + name + ".")) chosen = name;
        }
        chosen = settings_.get("variant", chosen);
        if (std::ranges::count(names, chosen) == 0)
            settings_["variant"].fail("the scenario has no variant " + quote(chosen) + suggest(chosen, names));
        for (const auto& [path, value] : question.settings_at({})) require_reach(scenario, chosen, path);
        return chosen == names[0] ? std::vector{chosen} : std::vector{names[0], chosen};
    }

    /// A search of a setting that the variant never sees would give the low end of its range as the best.
    static void require_reach(Value scenario, const std::string& variant, const std::string& path) {
        const std::string own = "variants." + variant + ".";
        if (path.starts_with(own)) return;
        if (path.starts_with("variants."))
            throw InputError(fmt::format("{} is not in variant {}; choose with --variant", quote(path), variant));
        // A variant's own value replaces the scenario's, and so does a list or a plugin's entry on the way to it.
        for (size_t end = 0; end != std::string::npos;) {
            end = path.find_first_of(".[", end + 1);
            const Value stated = value_at(scenario["variants"][variant], path.substr(0, end));
            if (stated && (!stated.is_map() || stated["plugin"])) {
                throw InputError(fmt::format("variant {} replaces {}, so {} changes nothing; use {}{}", variant,
                                             quote(path.substr(0, end)), quote(path), own, path));
            }
        }
    }

    Settings settings_;
};

}  // namespace
}  // namespace joulie::search

JOULIE_PLUGIN("search", "1.0.0", joulie::search::SearchCommand)
