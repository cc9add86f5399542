#include "run/publication.hpp"

#include <fmt/core.h>

#include <joulie/files.hpp>

#include "config/checker.hpp"
#include "config/formats.hpp"
#include "results/runs_file.hpp"
#include "run/simulation.hpp"

namespace joulie::core {
namespace {

/// The first entry of each sink that concludes.
class ConcludingSinks {
public:
    ConcludingSinks(const Registry& registry, const Tree& variants) : registry_(registry) {
        for (const Tree& name : variants.items) ran_.insert(name.text);
    }

    /// Takes those of a scenario with no sweep.
    void collect(const Tree& scenario) {
        for (const Tree& variant : scenario["variants"].items) {
            if (!ran_.contains(variant.key)) continue;
            for (const Tree& entry : (variant["sinks"] ? variant : scenario)["sinks"].items) add(entry);
        }
    }

    void conclude(Environment environment, const std::string& directory) const {
        for (const Tree& entry : entries_)
            Instance(environment, kSink, entry).call(table_of(entry).conclude, directory.c_str());
    }

private:
    const joulie_sink& table_of(const Tree& entry) const {
        return *reinterpret_cast<const joulie_sink*>(registry_.require(entry["plugin"], kSink).table(kSink));
    }

    void add(const Tree& entry) {
        if (table_of(entry).conclude == nullptr || !names_.insert(entry["plugin"].text).second) return;
        // Where a sweep changes only the plugin's name, the entry lacks that plugin's defaults.
        Tree& whole = entries_.emplace_back(entry);
        for (const Tree& item : Checker(registry_).map({}, keys_of(table_of(entry).factory->parameters)).items) {
            if (!whole[item.key]) whole.set(item.key, item);
        }
    }

    const Registry& registry_;
    std::set<std::string> ran_, names_;
    std::vector<Tree> entries_;
};

/// Once for each sink that any of the runs had.
void conclude_sinks(Tree scenario, const Tree& summary, const Registry& registry, Log& log,
                    const ResultsFolder& folder) {
    const Tree sweep = scenario.take("sweep");
    ConcludingSinks sinks(registry, summary["variants"]);
    sinks.collect(scenario);
    for (const Tree& axis : sweep.items) {
        if (!axis.key.starts_with("sinks") && !axis.key.starts_with("variants")) continue;
        Tree swept = scenario;
        for (const Tree& value : axis.items) {
            set_at(swept, axis.key, value);
            sinks.collect(swept);
        }
    }
    sinks.conclude(environment_of(registry, log, scenario, 0), folder.staging());
}

/// A comment with the options that chose among the scenario's variants and seeds.
std::string how_to_repeat(const Tree& scenario, const Tree& summary) {
    std::string options;
    const std::vector<Tree>& seeds = summary["seeds"].items;
    if (seeds.size() > 1 || seeds[0].number != scenario["seed"].number) {
        for (const Tree& seed : seeds)
            options += fmt::format("{}{:.0f}", options.empty() ? " --seeds " : ",", seed.number);
    }
    if (summary["variants"].items.size() < scenario["variants"].items.size()) {
        for (const Tree& name : summary["variants"].items) options += " --variant " + to_json(name);
    }
    return options.empty() ? "" : "# To repeat these results, run this with:" + options + "\n";
}

std::string describe_failures(const Tree& failures) {
    constexpr size_t kMaxShown = 10;
    std::string text;
    for (const Tree& failure : std::span(failures.items).first(std::min(kMaxShown, failures.items.size()))) {
        text += fmt::format("run {}: {}\n", failure["directory"].text, failure["error"].text);
    }
    return text + fmt::format("{} of the runs failed", failures.items.size());
}

/// The size and the hash of each file under `folder`, by which a shard is verified when it is merged.
std::string checksums_of(const std::filesystem::path& folder) {
    Tree checksums;
    Tree& files = checksums.set("files", Tree::list());
    for (const std::string& name : files_under(folder)) {
        Tree& entry = files.items.emplace_back();
        entry.set("path", name);
        entry.set_count("bytes", std::filesystem::file_size(folder / name));
        entry.set("xxh128", hash_of_path(folder / name));
    }
    return to_json(checksums, true) + "\n";
}

Tree analysis_entry(const Registry& registry) {
    Checker checker(registry);
    const Tree& given = registry.defaults()["analysis"];
    Tree entry = checker.entry(given ? given : Tree::map("defaults.yaml: analysis"), kAnalysis);
    checker.problems.raise();
    return entry;
}

}  // namespace

Tree summary_head(const Scenario& scenario, InputHashes& hashes, const std::vector<std::string>& variants,
                  const std::vector<uint64_t>& seeds) {
    Tree head;
    head.set("format", 1);
    head.set("scenario", scenario.name);
    head.set("host_version", JOULIE_HOST_VERSION);
    Tree& inputs = head.set("inputs", Tree::list());
    for (const auto& [path, hash] : hashes.all()) {
        Tree& input = inputs.items.emplace_back();
        input.set("path", path);
        input.set("xxh128", hash);
    }
    Tree& names = head.set("variants", Tree::list());
    for (const std::string& name : variants) names.items.push_back(Tree::of(name));
    Tree& numbers = head.set("seeds", Tree::list());
    for (const uint64_t seed : seeds) numbers.items.push_back(Tree::of(static_cast<double>(seed)));
    return head;
}

Publisher::Publisher(const Registry& registry, Log& log)
    : environment_{registry, log}, analysis_(environment_, kAnalysis, analysis_entry(registry)) {}

void Publisher::analyse(Tree& summary) {
    Tree added = Tree::map();
    analysis_.call(analysis_->analyse, view_of(summary).data(), TreeWriter(added).raw());
    for (const Tree& item : added.items) summary.set(item.key, item);
}

std::string Publisher::describe(const Tree& summary) {
    const char* text = nullptr;
    analysis_.call(analysis_->describe, view_of(summary).data(), &text);
    return std::string(or_empty(text));
}

void Publisher::publish(const Tree& scenario, Tree summary, ResultsFolder& folder, bool prints) {
    analyse(summary);
    const Tree& failures = summary["failures"];
    if (failures && folder.holds_results()) {
        if (prints) fmt::print("{}", describe(summary));
        throw std::runtime_error(describe_failures(failures));
    }
    folder.write(kScenarioFile, how_to_repeat(scenario, summary) + to_yaml(scenario));
    folder.write(kSummaryFile, to_json(summary, true) + "\n");
    folder.write(kRunsFile, runs_csv(summary["runs"]));
    if (summary["shard"]) {
        folder.write("checksums.json", checksums_of(folder.staging()));
    } else {
        conclude_sinks(scenario, summary, environment_.registry, environment_.log, folder);
    }
    folder.publish();
    if (prints) std::printf("%s\nResults are in %s\n", describe(summary).c_str(), folder.path().c_str());
    if (failures) throw std::runtime_error(describe_failures(failures) + "; the results hold the others");
}

}  // namespace joulie::core
