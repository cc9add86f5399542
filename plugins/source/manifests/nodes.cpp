#include "nodes.hpp"

#include <sstream>

#include "near_keys.hpp"

namespace joulie::manifests {
namespace {

void copy_keys(Value from, Writer& out) {
    for (const Value item : from.items()) out.set(std::string(item.key()), item);
}

void write_gpus(const kube::NodeGpus& gpus, Value overrides, Writer& out) {
    if (!overrides["count"]) out.set("count", gpus.boards);
    if (gpus.unavailable > 0 && !overrides["count"] && !overrides["unavailable"])
        out.set("unavailable", gpus.unavailable);
    if (!overrides["vendor"]) out.set("vendor", kVendorNames.at(gpus.vendor));
    if (!overrides["model"] && !gpus.model.empty()) out.set("model", gpus.model);
    copy_keys(overrides, out);
}

void write_node(const Object& object, Value cpu, Value gpu, Writer& out) {
    const kube::AdvertisedNode node = advertised(object);
    const Value labels = object.value["metadata"]["labels"];
    if (!node.cores && !labels["joulie.io/hw.cpu-cores"] && !cpu["cores"] && !cpu["model"])
        object.value.fail("the node does not say how many CPUs it has; add status.allocatable.cpu");
    out.set("name", object.name());
    if (node.memory_bytes) out.set("memory", *node.memory_bytes);
    if (node.max_pods) out.set("max_pods", *node.max_pods);
    out.map("cpu", [&] {
        if (node.cores && !cpu["cores"]) out.set("cores", *node.cores);
        if (node.has_threads && !cpu["threads_per_core"]) out.set("threads_per_core", 2);
        copy_keys(cpu, out);
    });
    if (node.gpus.boards > 0) out.map("gpu", [&] { write_gpus(node.gpus, gpu, out); });
    out.map("labels", [&] {
        copy_keys(labels, out);
        if (labels.get(kHostLabel, object.name()) != object.name()) out.set(kNodeNameLabel, object.name());
        if (node.gpus.boards > 0 && !labels[kGpuPoolLabel]) out.set(kGpuPoolLabel, gpu_pool_of(node.gpus));
    });
    out.list("taints", [&] {
        for (const std::string& taint : taints_of(object)) out.set("", taint);
    });
}

}  // namespace

kube::AdvertisedNode advertised(const Object& node) {
    check_keys(node);
    const Value status = node.value["status"];
    kube::Amounts amounts;
    for (const Value amount : (status["allocatable"] ? status["allocatable"] : status["capacity"]).items()) {
        if (amount) amounts.emplace(amount.key(), quantity_of(amount));
    }
    const kube::Texts labels = texts_of(node.value["metadata"]["labels"]);
    try {
        return kube::read_node(labels, amounts);
    } catch (const InputError& fault) {
        node.value.fail(fault.what());
    }
}

std::vector<std::string> taints_of(const Object& node) {
    const Value spec = node.value["spec"];
    bool cordoned = spec.get("unschedulable", false);
    std::vector<std::string> taints;
    for (const Value taint : spec["taints"].items()) {
        const auto key = taint.get<std::string>("key");
        // It keeps real pods off a fake node. Here every node is fake, and no pod is real.
        if (key == kube::kFakeAnnotation) continue;
        const auto value = taint.get<std::string>("value", "");
        cordoned = cordoned && key != kCordonTaint;
        taints.push_back(key + (value.empty() ? "" : "=" + value) + ":" + taint.get<std::string>("effect"));
    }
    if (cordoned) taints.push_back(std::string(kCordonTaint) + ":NoSchedule");
    return taints;
}

std::string gpu_pool_of(const kube::NodeGpus& gpus) {
    std::ostringstream name;
    for (const auto& [resource, offer] : gpus.offers)
        name << (name.tellp() > 0 ? "_" : "") << resource.substr(resource.find('/') + 1) << "-x" << 1 / offer.share;
    return gpus.offers.empty() ? "none" : name.str();
}

void write_nodes(const Objects& objects, Value cpu, Value gpu, Writer& out) {
    objects.each_node([&](const Object& object) {
        out.place(object.value.place());
        out.map("", [&] { write_node(object, cpu, gpu, out); });
    });
}

}  // namespace joulie::manifests
