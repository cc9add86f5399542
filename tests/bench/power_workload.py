#!/usr/bin/env python3
"""Writes the reference scenario's power tree as tree.json, and power.yaml, a scenario with and without compliance.

DIR must hold what reference_workload.py wrote. Idle nodes rest at 70% and jobs ask for 100%, under a site limit of
about 90%, so that caps change and some jobs fall back. For two hours the limit is cut by 15%.
"""

import argparse
import json
import re
from pathlib import Path

NODES_PER_RACK = 16
RACKS_PER_ROW = 20
POLICIES_PCT = {"Full": 100, "High": 90, "Medium": 80, "Low": 70}

# Rounded maxima of the reference's kinds of node, with their platforms. They only size the limits.
NODE_W = {
    "h100-nvl": 4700,
    "h100-sxm": 4400,
    "l40s": 2300,
    "mi300x": 8600,
    "w7900": 2100,
    "cpu-dense": 800,
    "cpu-fast": 700,
    "cpu-general": 900,
}

VARIANTS = """\
variants:
  without: {}
  with:
    policies:
      - plugin: power-compliance
        topology: tree.json
        default_policy: Full
        limits: [{entity: site, at: 30h, duration: 2h, limit_pct: 85}]
"""


def tree(nodes_w: dict[str, float]) -> dict[str, object]:
    entities: list[object] = [
        {"Name": name, "Type": "ComputerSystem", "Model": name.rpartition("-")[0], "Policy": "Low"} for name in nodes_w
    ]
    links: list[object] = [{"Name": name} for name in nodes_w]

    def add_tier(prefix: str, below_w: dict[str, float], width: int, share: float) -> dict[str, float]:
        names, tier_w = list(below_w), {}
        for first in range(0, len(names), width):
            name = prefix if prefix == "site" else f"{prefix}-{first // width}"
            children = names[slice(first, first + width)]
            tier_w[name] = sum(below_w[child] for child in children) / 0.98
            limit = {"PowerValue": {"Type": "W", "Value": round(share * tier_w[name])}, "PowerFactor": 0.98}
            entities.append({"Name": name, "Type": "PowerDistribution", "OperatingLimit": limit})
            links.append({"Name": name, "Children": children})
        return tier_w

    rows_w = add_tier("row", add_tier("rack", nodes_w, NODES_PER_RACK, 1.05), RACKS_PER_ROW, 1.0)
    add_tier("site", rows_w, len(rows_w), 0.9)
    policies = [
        {"Name": name, "Limits": [{"ElementType": "Node", "PowerLimit": {"Percentage": pct}}]}
        for name, pct in POLICIES_PCT.items()
    ]
    return {"Entities": entities, "Topology": {"Name": "reference", "Entities": links}, "Policies": policies}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="DIR")
    folder = parser.parse_args().folder

    scenario = (folder / "scenario.yaml").read_text()
    kinds = re.findall(r"- name: (\S+)\n +replicas: (\d+)", scenario)
    nodes_w = {f"{kind}-{index}": float(NODE_W[kind]) for kind, count in kinds for index in range(int(count))}
    devices = [{"type": "ComputerSystem", "model": kind, "spec": {"maxLoadWatts": w}} for kind, w in NODE_W.items()]
    (folder / "tree.json").write_text(json.dumps(tree(nodes_w), indent=2))
    (folder / "devices.json").write_text(json.dumps(devices))
    (folder / "power.yaml").write_text(scenario.partition("variants:")[0] + VARIANTS)


if __name__ == "__main__":
    main()
