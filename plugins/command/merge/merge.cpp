// Joins the results of `run --shard`. See docs/reference/studies.md.

#include <fmt/core.h>

#include <filesystem>
#include <joulie/command.hpp>
#include <map>
#include <tuple>

#include "lib/value-json/value_json.hpp"
#include "shard_files.hpp"

namespace joulie::merge {
namespace {

namespace fs = std::filesystem;

struct Shard {
    std::string folder;
    Value summary, scenario;
    bool has_checksums = false;
    std::vector<std::string> files;  ///< Its runs' files, as paths within it.

    Shard(const Host& host, std::string path) : folder(std::move(path)) {
        if (!fs::exists(folder + "/summary.json"))
            throw InputError(folder + ": it has no summary.json; did its shard finish?");
        summary = host.read_document(folder + "/summary.json");
        if (summary.get<double>("format", 0) != 1) throw InputError(folder + ": its summary.json is not of format 1");
        if (!summary["shard"])
            throw InputError(folder + ": these results are not a shard; make shards with run --shard I/N");
        verify_presence(folder);
        verify_files(host);
        scenario = host.read_document(fs::path(folder) / "scenario.yaml");
    }

    /// The keys of its summary that say what the study is. They come before its own.
    std::vector<Value> head() const {
        std::vector<Value> keys = summary.items();
        keys.erase(std::ranges::find(keys, "shard", &Value::key), keys.end());
        return keys;
    }

private:
    void verify_files(const Host& host) {
        for (const Value run : summary["runs"].items()) {
            const fs::path path = run.get<std::string>("directory", "");
            const auto leaves = [](const fs::path& part) { return part == ".." || part == "/"; };
            if (path.empty() || std::ranges::any_of(path, leaves)) run.fail("its directory is outside the results");
        }
        has_checksums = fs::exists(fs::path(folder) / kChecksumsFile);
        if (has_checksums) {
            files = verify_checksums(host, folder);
            for (const char* of_the_study : {"summary.json", "scenario.yaml", "runs.csv"})
                std::erase(files, of_the_study);
            return;
        }
        for (const Value run : summary["runs"].items())
            std::ranges::copy(verify_against_summary(folder, run), std::back_inserter(files));
    }
};

void require_same_study(const Shard& first, const Shard& other) {
    const auto require = [&](Value a, Value b, const std::string& what) {
        if (to_json_text(a) == to_json_text(b)) return;
        throw InputError(
            fmt::format("{} and {} are not shards of one study: they differ in {}", first.folder, other.folder, what));
    };
    require(first.summary["shard"]["count"], other.summary["shard"]["count"], "the number of shards");
    for (const Value item : first.scenario.items())
        require(item, other.scenario[item.key()], "the scenario's " + quote(item.key()));
    require(first.scenario, other.scenario, "the scenario");
    for (const Value item : first.head()) {
        if (item.key() != "inputs") require(item, other.summary[item.key()], quote(item.key()));
    }
    if (first.has_checksums == other.has_checksums) return;
    throw InputError(
        fmt::format("{}: it has no {}, unlike another shard; copy it whole, or run it again with this version",
                    (first.has_checksums ? other : first).folder, kChecksumsFile));
}

void require_each_once(const std::vector<Shard>& shards) {
    std::map<size_t, const Shard*> by_index;
    std::map<std::string_view, std::string> versions;
    for (const Shard& each : shards) {
        require_same_study(shards.front(), each);
        const auto [found, is_new] = by_index.emplace(each.summary["shard"].get<size_t>("index"), &each);
        if (!is_new)
            throw InputError(fmt::format("{} and {} are both shard {}; give it once", found->second->folder,
                                         each.folder, found->first));
        for (const Value run : each.summary["runs"].items()) {
            for (const Value plugin : run["plugin_versions"].items()) {
                const auto version = plugin.as<std::string>();
                if (versions.emplace(plugin.key(), version).first->second == version) continue;
                throw InputError(fmt::format("{}: it ran another version of plugin {} than the other shards",
                                             each.folder, quote(plugin.key())));
            }
        }
    }
    const auto count = shards.front().summary["shard"].get<size_t>("count");
    if (by_index.size() == count) return;
    size_t missing = 1;
    while (by_index.contains(missing)) ++missing;
    throw InputError(fmt::format("shard {} of {} is missing ({} in all)", missing, count, count - by_index.size()));
}

/// A shard lists the files that its own runs came to read, so the lists may differ. The hashes may not.
std::vector<Value> joined_inputs(const std::vector<Shard>& shards) {
    std::map<std::string, std::pair<Value, const Shard*>> by_path;
    for (const Shard& shard : shards) {
        for (const Value input : shard.summary["inputs"].items()) {
            const auto path = input.get<std::string>("path");
            const auto [known, first] = by_path.try_emplace(path, input, &shard).first->second;
            if (known.get<std::string>("xxh128", "") == input.get<std::string>("xxh128", "")) continue;
            throw InputError(fmt::format("{} and {} are not shards of one study: they differ in \"inputs\", at {}",
                                         first->folder, shard.folder, path));
        }
    }
    std::vector<Value> inputs;
    inputs.reserve(by_path.size());
    for (const auto& [path, found] : by_path) inputs.push_back(found.first);
    return inputs;
}

/// The shards' "runs" or "failures" as one process would have them: by point, seed and variant.
std::vector<Value> joined_runs(const std::vector<Shard>& shards, const char* key) {
    std::map<std::string, size_t> positions;
    for (const Value name : shards.front().summary["variants"].items())
        positions.emplace(name.as<std::string>(), positions.size());
    std::vector<Value> runs;
    for (const Shard& shard : shards) std::ranges::copy(shard.summary[key].items(), std::back_inserter(runs));
    std::ranges::sort(runs, {}, [&](Value run) {
        return std::tuple(run.get<double>("point", 0), run.get<double>("seed"),
                          positions[run.get<std::string>("variant")]);
    });
    return runs;
}

void write_list(const char* key, const std::vector<Value>& items, Writer& out) {
    out.list(key, [&] {
        for (const Value item : items) out.set("", item);
    });
}

class Merge : public Command {
public:
    static constexpr const char* kUsage = "DIR...";

    static void declare(Parameters& options) {
        options.about("Joins the shards of a study into the results that one process would have written.");
        options.required<std::string>("out", "The folder for the joined results");
    }

    explicit Merge(const Settings& settings) : host_(settings.host()), out_(settings.get<std::string>("out")) {}

    void run(const CommandHost& host, const std::vector<std::string>& folders) override {
        if (folders.empty()) throw InputError("give the shards' folders, as in: joulie-host merge shard-* --out study");
        std::vector<Shard> shards;
        shards.reserve(folders.size());
        for (const std::string& folder : folders) shards.emplace_back(host_, folder);
        require_each_once(shards);
        const std::vector<Value> inputs = joined_inputs(shards);
        for (const Shard& shard : shards) {
            if (fs::exists(out_) && fs::equivalent(out_, shard.folder))
                throw InputError("--out: " + out_ + " is one of the shards; choose another folder");
        }

        OpenResults results = host.open_results(out_);
        for (const Shard& shard : shards) {
            for (const std::string& name : shard.files) {
                if (host.interrupted()) throw std::runtime_error("interrupted");
                copy(fs::path(shard.folder) / name, fs::path(results.staging) / name);
            }
        }
        for (const Value item : shards.front().head()) {
            const std::string key(item.key());
            key == "inputs" ? write_list("inputs", inputs, results.summary) : results.summary.set(key, item);
        }
        write_list("runs", joined_runs(shards, "runs"), results.summary);
        if (const auto failures = joined_runs(shards, "failures"); !failures.empty())
            write_list("failures", failures, results.summary);
        host.publish_results(shards.front().scenario);
    }

private:
    void copy(const fs::path& from, const fs::path& to) const {
        std::error_code fault;
        fs::create_directories(to.parent_path(), fault);
        if (!fault) fs::copy_file(from, to, fault);
        if (fault)
            throw std::runtime_error(fmt::format("cannot copy {} to {}: {}", from.string(), out_, fault.message()));
    }

    Host host_;
    std::string out_;
};

}  // namespace
}  // namespace joulie::merge

JOULIE_PLUGIN("merge", "1.0.0", joulie::merge::Merge)
