// All of the policy that needs the cluster to be made.
#pragma once

#include <memory>

#include "admission.hpp"
#include "draw_log.hpp"
#include "groups.hpp"
#include "lib/power-tree/topology_reader.hpp"
#include "measured_budget.hpp"
#include "monitor.hpp"

namespace joulie::power {

inline std::unique_ptr<Budget> measured_budget(const Site& site, const Cluster& cluster) {
    auto budget = std::make_unique<MeasuredBudget>(site.tree(), site.settling_time());
    for (const Index index : site.tree().topology().nodes) {
        const Node node = cluster.node(site.cluster_node_of(index));
        budget->set_idle(index, node.idle_w());
        budget->set_draw(index, node.idle_w());
    }
    return budget;
}

struct ActiveTree {
    ActiveTree(Topology topology, const Devices& devices, const Cluster& cluster, const Settings& settings,
               Index default_policy, bool is_measured)
        : site(std::move(topology), devices, cluster, read_ladder(settings["ladder"])),
          budget(is_measured ? measured_budget(site, cluster) : std::make_unique<Budget>(site.tree())),
          measured(dynamic_cast<MeasuredBudget*>(budget.get())),
          admission(site, *budget,
                    {default_policy == kNone ? site.tree().node_defaults() : default_policy,
                     settings.get<bool>("strict"), is_measured}),
          groups(*budget, is_measured),
          monitor(site.tree().topology(), settings.host()),
          draws(site, monitor, cluster.size()) {}

    Site site;
    std::unique_ptr<Budget> budget;
    MeasuredBudget* measured;  ///< the same budget, or null if it goes by caps
    Admission admission;
    Groups groups;
    Monitor monitor;
    DrawLog draws;
};

}  // namespace joulie::power
