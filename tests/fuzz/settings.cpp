// What users write in a scenario, on the command line, in variables and in a kubeconfig.
#include <cmath>
#include <joulie/parameters.hpp>

#include "cluster/kubernetes/connection.hpp"
#include "command/search/question.hpp"
#include "command/serve/overrides.hpp"
#include "config/scenario.hpp"
#include "lib/time-zone/stated_zone.hpp"
#include "policy/idle-sleep/exclusions.hpp"
#include "stand_in_host.hpp"
#include "supply/tariff/schedule.hpp"
#include "targets.hpp"

namespace joulie::fuzz {
namespace {

/// It knows every plugin, and gives each the same two parameters.
class AnyPlugins final : public core::PluginCatalogue {
public:
    AnyPlugins() {
        parameters_.optional<double>("level", 1, "A number").range(0, 100);
        parameters_.optional<List>("names", "A list");
        factory_.parameters = parameters_.raw();
    }

    bool knows(std::string_view /*name*/, const core::Kind& /*kind*/) const override { return true; }
    const joulie_factory& factory_of(const core::Tree& /*name*/, const core::Kind& /*kind*/) const override {
        return factory_;
    }
    const core::Tree& defaults() const override { return defaults_; }

private:
    Parameters parameters_;
    joulie_factory factory_ = sized<joulie_factory>();
    core::Tree defaults_ = core::parse_value("defaults", "{scenario: {scheduler: {tie_break: first}, sinks: [a]}}");
};

/// Lines of "===" part the scenario from its includes, b.yaml and c.yaml, and from a --set.
void scenario(const std::string& input) {
    if (may_name_a_path(input)) return;
    std::array<std::string, 4> parts;
    size_t part = 0;
    for (const std::string_view line : table::split_at(input.c_str(), "\n")) {
        part += line == "===" ? 1 : 0;
        if (line != "===" && part < parts.size()) parts[part].append(line).append("\n");
    }
    file_named("b.yaml", parts[1]);
    file_named("c.yaml", parts[2]);
    const AnyPlugins plugins;
    const std::vector<std::string> sets(parts[3].empty() ? 0 : 1, parts[3]);
    const core::Tree tree = core::read_scenario(file_named("a.yaml", parts[0]), sets, plugins);
    // Larger studies take the same paths, and seconds.
    double points = 1;
    for (const core::Tree& axis : tree["sweep"].items) points *= static_cast<double>(axis.items.size());
    if (points > 20) return;
    require(!core::resolve_scenario(tree, plugins).variants.empty(), "a scenario has a variant");
}

void question(const std::string& text) {
    StandInHost host;
    accepts([&] {
        const search::Axis axis(host.text(text), [&](const std::string&, double) { return text.size() % 2 == 0; });
        require(axis.last >= 0 && axis.last <= 1'000'000'000 && axis.step > 0, "an axis has up to a billion steps",
                text);
        require(std::isfinite(axis.value(axis.last)), "an axis ends at a finite value", text);
        search::value_at(host.settings("{a: [1, {b: 2}]}"), axis.path);
    });
    accepts([&] { require(std::isfinite(search::Requirement(host.text(text)).bound), "a bound is finite", text); });
    search::Goal goal(host.text(text), true);
    for (search::Key& key : goal.keys) search::identify(key, {"energy_j.it", "jobs.completed"}, {"slowdown_pct"});
}

void zone(const std::string& text) {
    heading_is_local(text);
    text_is_local(text);
    std::optional<cctz::time_zone> found = zone_of_heading(text);
    if (!found) found = load_zone(StandInHost().text(text));
    require(std::abs(unix_s_in(*found, 1e9) - 1e9) <= 86400, "a zone is within a day of UTC", text);
}

/// The line has the keys from, to, days and months, with bars between them.
void tariff_period(const std::string& text) {
    constexpr std::array kKeys{"from", "to", "days", "months"};
    const std::vector<std::string_view> words = table::split_at(text, "|");
    if (words.size() < 2) return;
    core::Tree entry;
    for (size_t i = 0; i < std::min(words.size(), kKeys.size()); ++i) entry.set(kKeys[i], words[i]);
    tariff::Schedule(StandInHost().value(entry)).covers(cctz::civil_second(2025, 12, 28, 23, 59));
}

void exclusions(const std::string& text) {
    if (names_many_hosts(text)) return;
    core::Tree list = core::Tree::list();
    list.items.push_back(core::Tree::of(text));
    StandInHost host;
    const sleeping::Exclusions read(host.value(list), host.value(list));
}

/// Reading a kubeconfig runs no program and opens no connection.
void kubeconfig(const std::string& input) {
    std::string rest = input;
    for (const std::string_view known : {"https://", "k8s.io/"}) {
        for (size_t at = 0; (at = rest.find(known)) != std::string::npos;) rest.erase(at, known.size());
    }
    if (may_name_a_path(rest)) return;
    StandInHost host;
    const auto connection = kube::Connection::from_kubeconfig(host.host(), {file_named("kubeconfig", input)}, "");
    require(connection.server.starts_with("https://") && connection.credentials, "a connection is verified");
}

/// Each line sets a variable of `serve`.
void serve_variables(const std::string& input) {
    if (may_name_a_path(input)) return;
    std::vector<std::string> names;
    for (const std::string_view line : table::split_at(input.c_str(), "\n")) {
        const size_t equals = line.find('=');
        if (equals == std::string_view::npos || !line.starts_with("SIM_")) continue;
        setenv(names.emplace_back(line.substr(0, equals)).c_str(), std::string(line.substr(equals + 1)).c_str(), 1);
    }
    auto commands = sized<joulie_command_host>();
    commands.open_source = [](void* /*context*/, const char* /*entry*/, uint64_t /*seed*/, const joulie_source** table,
                              void** /*instance*/, const joulie_error* error) {
        static const joulie_source empty = [] {
            auto source = sized<joulie_source>();
            source.next = [](auto... /*arguments*/) -> joulie_status { return JOULIE_OK; };
            return source;
        }();
        return guard(error, [&] { *table = &empty; });
    };
    accepts([&] {
        StandInHost host;
        const live::Changes changes =
            live::changes_for(CommandHost(&commands), {}, host.settings("{facility: {plugin: pue-proxy}}"),
                              host.settings("{speed: 1, open_controls: false}"));
        for (const live::Override& change : changes.overrides) {
            if (!change.yaml.starts_with('"')) continue;
            accepts([&] {
                require(core::parse_value("variable", change.yaml).type == JOULIE_STRING,
                        "a variable's text stays text", change.yaml);
            });
        }
    });
    for (const std::string& name : names) unsetenv(name.c_str());
}

}  // namespace

std::vector<Target> setting_targets() {
    return {{"scenario", scenario},
            {"search", each_line<question>},
            {"zone", each_line<zone>},
            {"tariff-period", each_line<tariff_period>},
            {"exclusions", each_line<exclusions>},
            {"kubeconfig", kubeconfig},
            {"serve-variables", serve_variables}};
}

}  // namespace joulie::fuzz
