#include "site_scenario.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <joulie/files.hpp>

namespace joulie::calibrate {
namespace {

namespace fs = std::filesystem;
using trace::json_string;

constexpr std::string_view kSignature = "# Written by joulie-host calibrate site.";

fs::path class_file_of(fs::path out) { return out.replace_extension(".classes.yaml"); }

bool comes_from_inventory(const NodeType& type) { return type.entries.empty(); }

void write_whole(const fs::path& path, const std::string& text) {
    replace_file(path, fmt::format("{}\n{}", kSignature, text));
}

bool is_ours(const fs::path& path) {
    if (!fs::is_regular_file(path)) return false;
    std::string start(kSignature.size(), '\0');
    std::ifstream(path).read(start.data(), static_cast<std::streamsize>(start.size()));
    return start == kSignature || fs::is_empty(path);
}

/// The keys of a node or a class, with a line for each. A value that starts with a line break is a block already.
std::string block(const FlowMembers& members, const std::string& indent, bool is_item) {
    std::string text;
    for (const auto& [key, value] : members) {
        const std::string lead = is_item && text.empty() ? indent.substr(2) + "- " : indent;
        text += fmt::format("\n{}{}:{}{}", lead, key, value.starts_with('\n') ? "" : " ", value);
    }
    return text;
}

/// Gives the same text for the same value, in whatever order its keys stand.
std::string sorted_text(Value value, const std::vector<std::string_view>& without = {}) {
    if (!value.is_map()) return flow_value(value);
    FlowMembers members = members_of(value, without);
    for (auto& [key, text] : members) text = sorted_text(value[key]);
    std::ranges::sort(members);
    return flow_map(members);
}

std::string hardware_of(Value entry) {
    return sorted_text(entry, {"name", "replicas", "labels", "taints", "max_pods"});
}

std::string indented(const std::string& lines) {
    std::string text;
    for (const char c : lines) text += c == '\n' ? std::string("\n    ") : std::string(1, c);
    return text;
}

/// A null stays, since in a variant it removes the scenario's own key.
std::string stated_value(Value value) {
    if (!value.is_map()) return flow_value(value);
    FlowMembers members;
    for (const Value item : value.items()) members.emplace_back(item.key(), stated_value(item));
    return flow_map(members);
}

std::string stated_keys(Value map, std::string_view without, const std::string& indent) {
    FlowMembers members;
    for (const Value item : map.items()) {
        if (item.key() != without) members.emplace_back(item.key(), stated_value(item));
    }
    return block(members, indent, false);
}

}  // namespace

NodeChanges::NodeChanges(const NodeType& type, const SiteFit& fit)
    : curve_w(curve_of(type, fit).power_w), gpu_share(type.gpu_share), idle_w(curve_w.front()) {
    const double base_w = fit.unknowns()[type.base];
    if (!type.has_own_platform) return;
    const double cpu_base_w =
        std::min(type.cpu_base_w, type.base_w) * std::min(1.0, base_w / std::max(1.0, type.base_w));
    for (double& power_w : curve_w) power_w = std::max(0.0, power_w - idle_w + cpu_base_w);
    platform_w = std::max(0.0, base_w - cpu_base_w);
    const double factor = std::max(0.01, fit.unknowns()[type.gpu_factor()]);
    if (type.gpus_range_w == 0 || std::abs(factor - 1) < 1e-3) return;
    if (factor > 1) {
        // No board draws more than its rating, so the excess goes to the fans and supplies that follow the GPUs.
        gpu_share = std::min(10.0, (1 + gpu_share) * factor - 1);
        return;
    }
    // They are rounded up, since neither may be below idle.
    const auto lowered = [&](double power_w) {
        return flow_number(std::lerp(type.idle_board_w, power_w, factor) + 0.005, 2);
    };
    board = {{"heldIdleWattsPerGpu", lowered(type.held_board_w)}, {"maxWattsPerGpu", lowered(type.full_board_w)}};
}

SiteScenario::SiteScenario(const Host& host, const std::string& path, Value scenario, Value study,
                           const NodeTypes& types, std::string meter_name)
    : path_(fs::weakly_canonical(fs::absolute(path))),
      cluster_(scenario["cluster"]),
      study_(study),
      types_(types),
      source_("fitted to the meter " + std::move(meter_name)) {
    if (cluster_["node_classes"]) classes_ = host.read_document(cluster_.get<std::string>("node_classes"))["classes"];
}

void SiteScenario::take(const SiteFit& fit) {
    fixed_load_w_ = fit.unknowns()[kFixedLoad];
    changes_.clear();
    for (const NodeType& type : types_) changes_.emplace_back(type, fit);
}

void SiteScenario::match_idle_power(const Cluster& cluster) {
    for (size_t i = 0; i < types_.size(); ++i) {
        std::optional<double>& platform_w = changes_[i].platform_w;
        if (platform_w)
            platform_w =
                std::max(0.0, *platform_w + changes_[i].idle_w - cluster.node(types_[i].nodes.front()).idle_w());
    }
}

FlowMembers SiteScenario::profile(Value own, const NodeChanges& changes) const {
    FlowMembers keys = members_of(own, {"baseIdleW", "pMaxW", "alphaUtil", "cpuPowerCurve", "cpuProvenance",
                                        "cpuCurveSource", "cpuProxyFrom", "gpu"});
    FlowMembers gpu = changes.board.empty() ? members_of(own["gpu"])
                                            : members_of(own["gpu"], {"heldIdleWattsPerGpu", "maxWattsPerGpu"});
    gpu.insert(gpu.end(), changes.board.begin(), changes.board.end());
    if (!gpu.empty()) keys.emplace_back("gpu", flow_map(gpu));
    std::string points;
    for (size_t i = 0; i < kLoads.size(); ++i) {
        // The host takes no curve that is 0 throughout.
        const double power_w = std::max(changes.curve_w[i], i == kSegments ? 1.0 : 0.0);
        points +=
            fmt::format("\n          - {{loadPct: {:g}, powerW: {}}}", 100 * kLoads.at(i), flow_number(power_w, 2));
    }
    keys.insert(keys.end(),
                {{"cpuProvenance", "fitted"}, {"cpuCurveSource", json_string(source_)}, {"cpuPowerCurve", points}});
    return keys;
}

FlowMembers SiteScenario::platform(const NodeChanges& changes) const {
    return {{"fixed_w", flow_number(changes.platform_w.value_or(0), 2)},
            {"gpu_share", flow_number(changes.gpu_share, 4)},
            {"provenance", "fitted"},
            {"source", json_string(source_)}};
}

std::optional<size_t> SiteScenario::type_of(Value entry) const {
    const std::vector<Value> fitted = cluster_["nodes"].items();
    const std::string hardware = hardware_of(entry);
    std::optional<size_t> found;
    for (size_t i = 0; i < types_.size(); ++i) {
        for (const size_t place : types_[i].entries) {
            const bool is_namesake = fitted[place].get<std::string>("name") == entry.get<std::string>("name");
            if ((is_namesake || !found) && hardware_of(fitted[place]) == hardware) found = i;
        }
    }
    return found;
}

Value SiteScenario::nodes_of(Value variant) const {
    for (const Value key : variant["cluster"].items()) {
        if (std::string_view(key.key()) == "nodes") return key;
    }
    return study_["cluster"]["nodes"];
}

std::vector<std::string> SiteScenario::uncalibrated_variants() const {
    std::vector<std::string> warnings;
    for (const Value variant : study_["variants"].items()) {
        std::string names;
        for (const Value entry : nodes_of(variant).items()) {
            if (!type_of(entry)) names += (names.empty() ? "" : ", ") + quote(entry.get<std::string>("name"));
        }
        if (variant["cluster"]["node_classes"] && std::ranges::any_of(types_, comes_from_inventory))
            names += names.empty() ? "of its own node_classes" : " and those of its own node_classes";
        if (names.empty()) continue;
        warnings.push_back(fmt::format(
            "variant {}: the nodes {} are not calibrated, since they differ from those that were fitted; its change "
            "from the other variants includes the error of their default power",
            quote(variant.key()), names));
    }
    return warnings;
}

/// A variant's nodes replace the scenario's, and a variant replaces the included one, so it is written again whole.
std::string SiteScenario::variants() const {
    std::string text;
    for (const Value variant : study_["variants"].items()) {
        const Value nodes = nodes_of(variant);
        if (!variant["cluster"]["nodes"] && flow_value(nodes) == flow_value(cluster_["nodes"])) continue;
        text += fmt::format("  {}:{}\n    cluster:{}\n      nodes:{}\n", json_string(variant.key()),
                            stated_keys(variant, "cluster", "    "), stated_keys(variant["cluster"], "nodes", "      "),
                            nodes.size() > 0 ? indented(listed_nodes(nodes)) : " []");
    }
    return text.empty() ? text : "variants:\n" + text;
}

std::string SiteScenario::listed_nodes(Value list) const {
    const std::vector<Value> entries = list.items();
    std::string text;
    for (size_t i = 0; i < entries.size(); ++i) {
        const std::optional<size_t> type = type_of(entries[i]);
        const NodeChanges* changes = type ? &changes_[*type] : nullptr;
        FlowMembers keys =
            changes != nullptr ? members_of(entries[i], {"profile", "platform"}) : members_of(entries[i]);
        if (changes != nullptr && changes->platform_w)
            keys.emplace_back("platform", block(platform(*changes), "        ", false));
        if (changes != nullptr)
            keys.emplace_back("profile", block(profile(entries[i]["profile"], *changes), "        ", false));
        text += block(keys, "      ", true);
    }
    return text;
}

/// The first class that matches a node applies, so those that ask for the most labels go first.
std::string SiteScenario::class_file() const {
    std::multimap<size_t, std::string, std::greater<>> classes;
    const std::vector<Value> earlier = classes_.items();
    for (size_t i = 0; i < types_.size(); ++i) {
        const NodeType& type = types_[i];
        if (!comes_from_inventory(type)) continue;
        FlowMembers labels;
        for (const auto& [key, value] : type.common_labels) labels.emplace_back(json_string(key), json_string(value));
        const auto own =
            std::ranges::find(earlier, type.class_name, [](Value each) { return each.get<std::string>("name"); });
        FlowMembers keys{{"name", json_string(own != earlier.end() ? type.class_name : type.name)},
                         {"matchLabels", block(labels, "        ", false)}};
        if (changes_[i].platform_w) keys.emplace_back("platform", block(platform(changes_[i]), "        ", false));
        keys.emplace_back(
            "model", block(profile(own != earlier.end() ? (*own)["model"] : Value(), changes_[i]), "        ", false));
        classes.emplace(labels.size(), block(keys, "      ", true));
    }
    std::string text = "classes:";
    for (const auto& [labels, lines] : classes) text += lines;
    for (const Value each : earlier) text += block(members_of(each), "      ", true);
    return text + "\n";
}

void SiteScenario::require_replaceable(const fs::path& out) const {
    std::vector<fs::path> files{out};
    if (std::ranges::any_of(types_, comes_from_inventory)) files.push_back(class_file_of(out));
    for (const fs::path& file : files) {
        const fs::path full = fs::weakly_canonical(fs::absolute(file));
        if (access(full.parent_path().c_str(), W_OK) != 0)
            throw InputError(file.string() + ": cannot write it: " + std::generic_category().message(errno));
        if (full == path_)
            throw InputError(file.string() + ": the calibrated scenario includes this one; choose another --out");
        if (fs::exists(file) && !is_ours(file))
            throw InputError(file.string() + ": it exists, and calibrate site did not write it; choose another --out");
    }
}

void SiteScenario::write(const fs::path& out) const {
    const bool is_beside = fs::weakly_canonical(fs::absolute(out)).parent_path() == path_.parent_path();
    std::string text = fmt::format("include: [{}]\n{}cluster:\n  fixed_load_w: {}\n",
                                   json_string((is_beside ? path_.filename() : path_).string()), other_keys,
                                   flow_number(fixed_load_w_, 1));
    if (std::ranges::any_of(types_, comes_from_inventory)) {
        write_whole(class_file_of(out), class_file());
        text += "  node_classes: " + json_string(class_file_of(out).filename().string()) + "\n";
    }
    if (cluster_["nodes"].size() > 0) text += "  nodes:" + listed_nodes(cluster_["nodes"]) + "\n";
    write_whole(out, text + variants());
}

}  // namespace joulie::calibrate
