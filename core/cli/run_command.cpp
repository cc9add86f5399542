// `run` and `validate`.

#include <fmt/core.h>

#include <joulie/parameters.hpp>
#include <joulie/units.hpp>

#include "cli/commands.hpp"
#include "run/study.hpp"
#include "run/validation.hpp"

namespace joulie::core {
namespace {

void declare_set(Parameters& options) {
    options.optional<List>("set", "PATH=VALUE: changes the scenario, as in workloads.0.path=trace.jsonl");
}

Tree read_argument(const CommandLine& line, const Registry& registry) {
    if (line.arguments.size() != 1 || line.arguments[0].empty())
        throw InputError("give one scenario file, as in: joulie-host run configs/mixed.yaml");
    return read_scenario(line.arguments[0], line.all("set"), registry);
}

Shard parse_shard(const Tree& given) {
    const size_t slash = given.text.find('/');
    const double index = parse_number(given.text.substr(0, slash)).value_or(0);
    const double count = slash == std::string::npos ? 0 : parse_number(given.text.substr(slash + 1)).value_or(0);
    if (index < 1 || index > count || count > 1e6 || index != std::floor(index) || count != std::floor(count)) {
        given.fail("expected I/N with I from 1 to N, such as 2/8, not " + given.shown());
    }
    return {static_cast<size_t>(index), static_cast<size_t>(count)};
}

void declare_run(Parameters& options) {
    options.about("Simulates a scenario, prints the comparison and writes the results.");
    options.optional<std::string>("out", "The results folder; by default results/NAME");
    declare_set(options);
    options.optional<List>("variant", "Runs only this variant");
    options.optional<std::string>("seeds", "Such as 1-10 or 1,5,7; by default the scenario's seed");
    options.optional<std::string>("shard", "I/N: runs the Ith of N parts of the study, for merge to join");
    options.optional<List>("explain", "POD: says why the pod with this id went to its node");
    options.optional<int>("threads", "Runs at a time; by default one for each processor").range(1, 4096);
}

void run(const Invocation& invocation) {
    const auto& [registry, log, line] = invocation;
    const Tree& options = line.options;
    Tree tree = read_argument(line, registry);
    const std::vector<std::string> named = line.all("variant");
    std::vector<uint64_t> seeds;
    if (options["seeds"]) {
        seeds = parse_seeds(options["seeds"]);
        check_run_count(tree, std::set(named.begin(), named.end()).size(), seeds.size());
    }
    const Scenario scenario = resolve_scenario(std::move(tree), registry);
    if (seeds.empty()) seeds = {static_cast<uint64_t>(scenario.resolved["seed"].number)};

    Study study{scenario, scenario.variant_names(named), std::move(seeds)};
    if (options["shard"]) study.shard = parse_shard(options["shard"]);
    study.explained_pods = line.all("explain");
    study.threads = static_cast<size_t>(options["threads"].number);
    run_study(study, options["out"].text, registry, log);
}

void declare_validate(Parameters& options) {
    options.about("Checks a scenario and every file that it names, and lists the problems.");
    declare_set(options);
}

void validate(const Invocation& invocation) {
    const auto& [registry, log, line] = invocation;
    Problems problems;
    const Scenario scenario = salvage_scenario(read_argument(line, registry), registry, problems);
    validate_inputs(scenario, registry, log, problems);
    problems.raise();
    fmt::print("{} is valid\n", line.arguments[0]);
}

}  // namespace

const BuiltinCommand kRunCommand{"run", "SCENARIO", declare_run, run};
const BuiltinCommand kValidateCommand{"validate", "SCENARIO", declare_validate, validate};

}  // namespace joulie::core
