#include "objects.hpp"

#include <algorithm>
#include <filesystem>
#include <joulie/units.hpp>

#include "near_keys.hpp"

namespace joulie::manifests {
namespace {

std::vector<std::string> files_at(const std::string& path) {
    if (!std::filesystem::is_directory(path)) return {path};
    std::vector<std::string> files;
    for (const auto& entry : std::filesystem::directory_iterator(path)) {
        const std::string extension = lower_case(entry.path().extension().string());
        if (extension == ".yaml" || extension == ".yml" || extension == ".json") files.push_back(entry.path());
    }
    std::ranges::sort(files);
    return files;
}

}  // namespace

std::shared_ptr<const Objects> Objects::at(const Host& host, const std::string& path) {
    return host.shared<Objects>("objects " + path, [&] { return Objects(host, path); });
}

Objects::Objects(const Host& host, const std::string& path) {
    for (const std::string& name : files_at(path)) {
        const YamlFile& file = files_.emplace_back(YamlFile::read(host, name));
        for (const Item document : file.documents()) collect({&file, document, ""}, {});
    }
}

void Objects::collect(const Location& at, const Implied& implied) {
    const std::vector<Item> items = at.item.items();
    if (at.item.head().type == JOULIE_LIST) {
        for (size_t i = 0; i < items.size(); ++i) collect(at.of(items[i], i), implied);
        return;
    }
    const ValueTree top(at, 1);
    const Value value = top.root();
    if (!value.is_map()) value.fail("expected a Kubernetes object, not " + value.shown() + "; use kubectl get -o yaml");
    refuse_near_keys(value, {"apiVersion", "kind"});
    const std::string kind(trim(value.get("kind", implied.kind)));
    const std::string api_version = value.get("apiVersion", implied.api_version);
    if (kind.empty()) value.fail("this is no Kubernetes object; add the key \"kind\"");
    // A custom resource such as AccessList is no list of objects.
    const std::string whole_kind = kind_in_group(kind, api_version);
    if (!kind.ends_with("List") || (whole_kind != kind && !value["items"]))
        return objects_.push_back({at, whole_kind, generated_name(at)});
    refuse_near_keys(value, {"items"});
    if (!value["items"]) return;
    const auto index = static_cast<size_t>(value["items"].raw() - value.raw()->items);
    collect(at.of(items[index], index), {kind.substr(0, kind.size() - 4), api_version});
}

/// Kubernetes ends such a name in five random characters. Numbers keep runs repeatable.
std::string Objects::generated_name(const Location& object) {
    const ValueTree top(object, 2);
    const Value metadata = top.root()["metadata"];
    if (!metadata["generateName"] || !metadata.get<std::string>("name", "").empty()) return "";
    const auto stem = metadata.get<std::string>("generateName");
    const std::string number = std::to_string(++generated_[stem]);
    return stem + std::string(5 - std::min<size_t>(5, number.size()), '0') + number;
}

bool Objects::has_node() const { return std::ranges::find(objects_, "Node", &Stored::kind) != objects_.end(); }

uint64_t Objects::bytes() const {
    uint64_t sum = objects_.size() * sizeof(Stored);
    for (const YamlFile& file : files_) sum += file.bytes();
    return sum;
}

/// A custom resource's group must have a dot in it. Of the groups that we read, only that of PriorityClass has one.
std::string kind_in_group(const std::string& kind, const std::string& api_version) {
    const std::string group(trim(api_version.substr(0, api_version.find('/'))));
    return group.find('.') == std::string::npos || group == "scheduling.k8s.io" ? kind : kind + "." + group;
}

std::string kind_of(Value reference) {
    return kind_in_group(reference.get<std::string>("kind"), reference.get<std::string>("apiVersion", ""));
}

double quantity_of(Value value) {
    const auto amount = parse_quantity(value.as<std::string>());
    if (!amount) value.fail("expected a quantity such as 2, 500m or 16Gi, not " + value.shown());
    return *amount;
}

kube::Texts texts_of(Value map) {
    if (map && !map.is_map()) map.fail("expected keys and values, not " + map.shown());
    kube::Texts texts;
    for (const Value item : map.items()) texts.emplace(item.key(), item ? item.as<std::string>() : "");
    return texts;
}

}  // namespace joulie::manifests
