#include "run/study.hpp"

#include <fmt/format.h>

#include <deque>
#include <filesystem>
#include <joulie/units.hpp>
#include <sstream>

#include "config/formats.hpp"
#include "results/runs_file.hpp"
#include "run/runner.hpp"
#include "run/signals.hpp"

namespace joulie::core {
namespace {

namespace fs = std::filesystem;

/// The runs in order of point, seed and variant. Shards get them in turn.
std::deque<Task> plan(const Study& study) {
    const size_t per_point = study.scenario.resolved["variants"].items.size();
    const std::span variants(study.scenario.variants);
    const std::set<std::string> chosen(study.variants.begin(), study.variants.end());
    std::deque<Task> tasks;
    size_t number = 0;
    for (size_t first = 0; first < variants.size(); first += per_point) {
        for (const uint64_t seed : study.seeds) {
            for (const Variant& variant : variants.subspan(first, per_point)) {
                if (!chosen.contains(variant.name)) continue;
                if (study.shard.count > 0 && number++ % study.shard.count != study.shard.index - 1) continue;
                Task& task = tasks.emplace_back();
                task.variant = &variant;
                task.seed = seed;
            }
        }
    }
    return tasks;
}

Tree head_of(const Study& study, InputHashes& hashes) {
    Tree head = summary_head(study.scenario, hashes, study.variants, study.seeds);
    if (study.shard.count > 0) {
        Tree& shard = head.set("shard", Tree::map());
        shard.set_count("index", study.shard.index);
        shard.set_count("count", study.shard.count);
    }
    return head;
}

/// Differs if the program, a plugin or a plugin's data does.
std::string stamp_of_build(const Registry& registry) {
    std::vector<std::string> files{fs::read_symlink("/proc/self/exe")};
    for (const char* const* folder = registry.path(); *folder != nullptr; ++folder)
        std::ranges::copy(files_at(*folder), std::back_inserter(files));
    std::string text;
    for (const std::string& file : files)
        text += fmt::format("{} {} ", file, fs::last_write_time(file).time_since_epoch().count());
    return text;
}

/// Differs if the build does, or anything that the scenario or the command line names.
std::string fingerprint(const Study& study, const std::string& build, InputHashes& hashes) {
    std::string text = fmt::format("{} {} {}/{} {} {}", fmt::join(study.variants, "/"), fmt::join(study.seeds, ","),
                                   study.shard.index, study.shard.count, to_json(study.scenario.resolved), build);
    for (const std::string& pod : study.explained_pods) text += pod;
    for (const std::string& path : study.scenario.inputs) text += hashes.checked_hash(path);
    return hash_of_text(text);
}

/// Takes the summaries of the runs that an earlier attempt ended on the same inputs, and gives the other runs.
std::vector<Task*> resume(std::deque<Task>& tasks, const ResultsFolder& folder, InputHashes& hashes, Log& log) {
    const auto unchanged = [&](const Tree& input) {
        return fs::exists(input.key) && !fs::is_fifo(input.key) && hashes.checked_hash(input.key) == input.text;
    };
    std::vector<Task*> remaining;
    for (Task& task : tasks) {
        std::optional<EndedRun> ended = folder.ended_run(run_path(*task.variant, task.seed));
        if (ended && std::ranges::all_of(ended->inputs.items, unchanged)) {
            task.summary = std::move(ended->summary);
        } else {
            remaining.push_back(&task);
        }
    }
    if (const size_t ended = tasks.size() - remaining.size(); ended > 0)
        log.info(fmt::format("resuming: {} of {} runs have ended already", ended, tasks.size()));
    return remaining;
}

Tree describe_failure(const Task& task) {
    Tree failure;
    failure.set("variant", task.variant->name);
    failure.set_count("seed", task.seed);
    if (task.variant->point > 0) failure.set_count("point", task.variant->point);
    failure.set("directory", run_path(*task.variant, task.seed));
    try {
        std::rethrow_exception(task.failure);
    } catch (const std::exception& fault) {
        failure.set("error", fault.what());
    }
    return failure;
}

[[noreturn]] void raise_failure(const Task& task) try {
    std::rethrow_exception(task.failure);
} catch (const InputError&) {
    throw;
} catch (const std::runtime_error& fault) {
    throw std::runtime_error(fmt::format("run {}: {}", run_path(*task.variant, task.seed), fault.what()));
}

/// It takes the tasks' own summaries.
Tree summary_of(const Study& study, std::deque<Task>& tasks, InputHashes& hashes) {
    Tree runs = Tree::list();
    Tree failures = Tree::list();
    for (Task& task : tasks)
        task.failure ? failures.items.push_back(describe_failure(task)) : runs.items.push_back(std::move(task.summary));
    Tree summary = head_of(study, hashes);
    summary.set("runs", std::move(runs));
    if (!failures.items.empty()) summary.set("failures", std::move(failures));
    return summary;
}

}  // namespace

std::vector<uint64_t> parse_seeds(const Tree& given) {
    constexpr double kMaxSeeds = 100'000;
    std::set<uint64_t> seeds;
    std::istringstream ranges(given.text + ",");
    for (std::string range; std::getline(ranges, range, ',');) {
        const size_t dash = range.find('-');
        const double first = parse_number(range.substr(0, dash)).value_or(-1);
        const double last = dash == std::string::npos ? first : parse_number(range.substr(dash + 1)).value_or(-1);
        if (first < 0 || last < first || last > 0x1p53 || first != std::floor(first) || last != std::floor(last)) {
            given.fail("expected seeds such as 1-10 or 1,5,7, not " + given.shown());
        }
        if (static_cast<double>(seeds.size()) + last - first >= kMaxSeeds)
            given.fail(fmt::format("more than the limit of {} seeds", kMaxSeeds));
        for (auto seed = static_cast<uint64_t>(first); seed <= static_cast<uint64_t>(last); ++seed) seeds.insert(seed);
    }
    return {seeds.begin(), seeds.end()};
}

void run_study(const Study& study, const std::string& out, const Registry& registry, Log& log) {
    Publisher publisher(registry, log);
    std::deque<Task> tasks = plan(study);
    std::string default_path = ResultsFolder::default_path(study.scenario.name);
    if (study.shard.count > 0) default_path += fmt::format("-shard-{}", study.shard.index);

    pending_signal();
    InputHashes hashes(study.scenario.inputs, registry.own_folder());
    if (tasks.size() > 1) hashes.shared.emplace();
    ResultsFolder folder(out.empty() ? default_path : out, log,
                         [&, build = stamp_of_build(registry)] { return fingerprint(study, build, hashes); });
    // Without a sweep, bad input is bad for the whole study, and the user should hear of it at once.
    run_tasks(resume(tasks, folder, hashes, log), {registry, log, folder, hashes, study.threads,
                                                   !study.scenario.resolved["sweep"], true, study.explained_pods});

    const bool all_failed = std::ranges::all_of(tasks, [](const Task& task) { return bool(task.failure); });
    if (all_failed && !tasks.empty() && study.shard.count == 0) raise_failure(tasks.front());
    publisher.publish(study.scenario.resolved, summary_of(study, tasks, hashes), folder);
}

StudySeries::StudySeries(const std::string& out, const Registry& registry, Log& log)
    : registry_(registry), log_(log), publisher_(registry, log), folder_(out, log) {}

StudySeries::~StudySeries() { folder_.discard(); }

Tree StudySeries::run(const std::vector<Study>& studies, bool keeps_files) {
    folder_.discard();
    last_ = {};
    if (!hashes_) hashes_.emplace(studies.front().scenario.inputs, registry_.own_folder()).shared.emplace();
    const auto identity = [](const Task& task) {
        const Variant& variant = *task.variant;
        return hash_of_text(fmt::format("{} {} {} {}", variant.name, task.seed, to_json(variant.config),
                                        variant.baseline ? to_json(*variant.baseline) : ""));
    };
    std::deque<std::deque<Task>> plans;
    std::deque<Variant> numbered;  // Each study's number gives its runs a folder of their own.
    std::map<std::string, Task*> played;
    std::vector<Task*> to_play;
    for (const Study& study : studies) {
        for (Task& task : plans.emplace_back(plan(study))) {
            const std::string key = identity(task);
            if ((!keeps_files && ended_.contains(key)) || !played.emplace(key, &task).second) continue;
            to_play.push_back(&task);
            task.variant = &numbered.emplace_back(*task.variant);
            numbered.back().point = keeps_files ? 0 : plans.size();
        }
    }
    pending_signal();
    run_tasks(to_play, {registry_, log_, folder_, *hashes_, studies.front().threads, false});
    for (const auto& [key, task] : played) {
        for (const char* name : {"point", "sweep"}) task->summary.take(name);
        ended_[key] = {task->summary, task->failure};
    }

    Tree summaries = Tree::list();
    for (size_t i = 0; i < studies.size(); ++i) {
        for (Task& task : plans[i]) std::tie(task.summary, task.failure) = ended_.at(identity(task));
        Tree& summary = summaries.items.emplace_back(summary_of(studies[i], plans[i], *hashes_));
        if (keeps_files) last_ = {studies[i].scenario.resolved, summary};
        publisher_.analyse(summary);
        Tree rows = Tree::list();
        for (const Tree& run : summary["runs"].items) rows.items.push_back(numbers_of(run));
        summary.set("rows", std::move(rows));
    }
    return summaries;
}

const std::string& StudySeries::publish(const std::string& key, Tree section) {
    auto [scenario, summary] = std::exchange(last_, {});
    if (!summary) throw std::runtime_error("the last study kept no files, so it cannot be published");
    summary.set(key, std::move(section));
    publisher_.publish(scenario, std::move(summary), folder_, false);
    return folder_.path();
}

}  // namespace joulie::core
