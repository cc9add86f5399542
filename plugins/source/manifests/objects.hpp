// The Kubernetes objects in a file or a folder, however they are wrapped.
#pragma once

#include <joulie/host.hpp>
#include <map>
#include <string>
#include <vector>

#include "lib/kube-node/labels.hpp"
#include "lib/yaml-file/value_tree.hpp"

namespace joulie::manifests {

using yaml::Item;
using yaml::Location;
using yaml::ValueTree;
using yaml::YamlFile;

struct Object {
    Value value;
    std::string kind;                 ///< As `kind_in_group` gives it.
    std::string generated_name = {};  ///< If it has a `generateName` in place of a name.

    std::string name() const {
        return generated_name.empty() ? value.require("metadata").get<std::string>("name") : generated_name;
    }
    std::string space() const { return value["metadata"].get<std::string>("namespace", "default"); }
};

/// The objects in documents, `List`s and plain lists. A folder gives its .yaml, .yml and .json files in order of name.
/// As a `Value`, an object takes ten times the memory of its text, so only one at a time has that form.
class Objects {
public:
    /// A study reads each path once.
    static std::shared_ptr<const Objects> at(const Host& host, const std::string& path);

    Objects(const Host& host, const std::string& path);
    Objects(const Objects&) = delete;
    Objects& operator=(const Objects&) = delete;

    /// Calls `visit` with each object for whose kind `is_wanted` is true. Its values live only for that call.
    template <class IsWanted, class Visit>
    void each(IsWanted is_wanted, Visit visit) const {
        for (const Stored& object : objects_) {
            if (!is_wanted(object.kind)) continue;
            const ValueTree tree(object.location);
            visit(Object{tree.root(), object.kind, object.generated_name});
        }
    }

    template <class Visit>
    void each_node(Visit visit) const {
        each([](const std::string& kind) { return kind == "Node"; }, visit);
    }

    bool has_node() const;
    uint64_t bytes() const;

private:
    struct Stored {
        Location location;
        std::string kind, generated_name;
    };

    /// The items of a PodList, as the API server gives it, state neither their kind nor their group.
    struct Implied {
        std::string kind, api_version;
    };

    void collect(const Location& at, const Implied& implied);
    std::string generated_name(const Location& object);

    std::deque<YamlFile> files_;
    std::deque<Stored> objects_;
    std::map<std::string, uint32_t> generated_;  ///< This counts the names with each stem.
};

/// A kind of Kubernetes' own workloads as it is, and another group's as kubectl writes it: "Job.batch.volcano.sh".
std::string kind_in_group(const std::string& kind, const std::string& api_version);
/// The same, for a map that refers to an object.
std::string kind_of(Value reference);

double quantity_of(Value value);
kube::Texts texts_of(Value map);

}  // namespace joulie::manifests
