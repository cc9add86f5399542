// A pod's requests and limits, summed over its containers as Kubernetes does.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "objects.hpp"

namespace joulie::manifests {

inline constexpr std::array kResources{
    "cpu", "memory", "kubernetes.io/batch-cpu", "kubernetes.io/batch-memory", "nvidia.com/gpu", "amd.com/gpu", "gpu"};
enum Resource : uint8_t { kCpu, kMemory, kBatchCpu, kBatchMemory };

/// By `kResources`. A limit that is not stated is infinite.
struct Resources {
    std::array<double, kResources.size()> requests{}, limits{};

    void add(const Resources& other) {
        for (size_t i = 0; i < kResources.size(); ++i) {
            requests[i] += other.requests[i];
            limits[i] += other.limits[i];
        }
    }
    void raise_to(const Resources& other) {
        for (size_t i = 0; i < kResources.size(); ++i) {
            requests[i] = std::max(requests[i], other.requests[i]);
            if (std::isfinite(other.limits[i])) limits[i] = std::max(limits[i], other.limits[i]);
        }
    }
};

inline void warn_of_others(Value amounts, const Host& host) {
    for (const Value amount : amounts.items()) {
        const std::string_view name = amount.key();
        if (std::ranges::find(kResources, name) != kResources.end()) continue;
        if (std::ranges::find(kResources, lower_case(name)) != kResources.end())
            amount.fail("write this resource as " + quote(lower_case(name)));
        if (name != "ephemeral-storage") host.warn("the resource " + quote(name) + " is not simulated");
    }
}

/// As in Kubernetes, a limit stands in for a missing request.
inline Resources resources_of(Value container, const Host& host) {
    const Value stated = container["resources"];
    stated.allow_only({"requests", "limits", "claims"});
    warn_of_others(stated["requests"], host);
    warn_of_others(stated["limits"], host);
    Resources resources;
    for (size_t i = 0; i < kResources.size(); ++i) {
        const Value request = stated["requests"][kResources[i]];
        const Value limit = stated["limits"][kResources[i]];
        resources.limits[i] = limit && quantity_of(limit) > 0 ? quantity_of(limit) : INFINITY;
        resources.requests[i] = request ? quantity_of(request) : limit ? quantity_of(limit) : 0;
        if (resources.requests[i] > resources.limits[i]) request.fail("a request may not be above its limit");
    }
    return resources;
}

/// Containers and sidecars run together. Each init container runs alone, beside the sidecars before it.
inline Resources pod_resources(Value spec, const Host& host) {
    Resources running;
    Resources starting;
    for (const Value container : spec["initContainers"].items()) {
        Resources now = running;
        now.add(resources_of(container, host));
        starting.raise_to(now);
        if (container.get<std::string>("restartPolicy", "") == "Always") running = now;
    }
    const Value containers = spec.require("containers");
    if (!containers.is_list() || containers.size() == 0) containers.fail("expected a list of one container or more");
    for (const Value container : containers.items()) running.add(resources_of(container, host));
    running.raise_to(starting);

    const Resources whole = resources_of(spec, host);
    for (const size_t i : {kCpu, kMemory}) {
        // The pod's own limit stands in for a request only if no container has one.
        const bool stated = static_cast<bool>(spec["resources"]["requests"][kResources[i]]);
        if (whole.requests[i] > 0 && (stated || running.requests[i] == 0)) running.requests[i] = whole.requests[i];
        if (std::isfinite(whole.limits[i])) running.limits[i] = whole.limits[i];
        const Value overhead = spec["overhead"][kResources[i]];
        running.requests[i] += overhead ? quantity_of(overhead) : 0;
        running.limits[i] += overhead ? quantity_of(overhead) : 0;
    }
    return running;
}

}  // namespace joulie::manifests
