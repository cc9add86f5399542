#!/usr/bin/env python3
"""Times shapes of work at one size and at ten times that size: growth.py HOST [SHAPE...]

The status is 1 if ten times the size costs over 15 times the CPU time.
"""

import json
import random
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

Scenario = dict[str, Any]

MAX_RATIO = 15
MIN_SECONDS = 0.1  # shorter times are mostly start-up and noise
TIME_LIMIT_S = 40
PLATFORM_W = 640  # what a node of `cluster` draws at full load beside its devices, which draw 4,017 W


def cluster(nodes: int) -> Scenario:
    cpu = {"model": "AMD EPYC 9654", "sockets": 2, "cores": 192}
    gpu = {"model": "NVIDIA H100 NVL", "count": 8}
    return {"nodes": [{"name": "gpu", "replicas": nodes, "cpu": cpu, "memory": "1536Gi", "gpu": gpu}]}


def job(
    name: str, at: float, seconds: float, cores: int, gpus: int, gib: int = 4, gang: str = "", **pod: Any
) -> Scenario:
    requests = {"cpu": str(cores), "memory": f"{gib}Gi"} | ({"gpu": str(gpus)} if gpus else {})
    record = {
        "jobId": name,
        "submitTimeOffsetSec": round(at, 3),
        "podTemplate": {"requests": requests, **pod},
        "work": {"cpuUnits": cores * seconds, "gpuUnits": gpus * seconds},
    }
    return record | ({"workloadId": gang, "gang": True} if gang else {})


def replay(folder: Path, nodes: int, jobs: Iterable[Scenario]) -> Scenario:
    (folder / "trace.jsonl").write_text("".join(json.dumps(record) + "\n" for record in jobs))
    return {"cluster": cluster(nodes), "workloads": [{"plugin": "jsonl", "path": "trace.jsonl"}]}


def large_gangs(size: int, folder: Path, rng: random.Random) -> Scenario:
    jobs = [job(f"g{g}-{p}", g * 600, 3600 + g * 10, 96, 8, 512, f"g{g}") for g in range(10) for p in range(size)]
    jobs += [job(f"j{i}", rng.uniform(0, 20_000), rng.uniform(100, 3000), 8, 1) for i in range(size * 2)]
    return replay(folder, int(size * 2.2), jobs)


def unlike_gangs(size: int, folder: Path, rng: random.Random) -> Scenario:
    jobs = []
    for g in range(size):
        at, seconds = rng.uniform(0, 3600), rng.uniform(600, 3600)
        jobs += [job(f"g{g}-{p}", at, seconds, 16, 4, 64, f"g{g}") for p in range(rng.choice([2, 4, 8]))]
        jobs.append(job(f"g{g}-server", at, seconds, rng.randint(1, 32), 0, rng.randint(1, 200), f"g{g}"))
    return replay(folder, 100, jobs)


def hostname_selectors(size: int, folder: Path, rng: random.Random) -> Scenario:
    return replay(
        folder,
        size,
        (
            job(
                f"j{i}",
                rng.uniform(0, 43_200),
                rng.uniform(600, 7200),
                8,
                2,
                nodeSelector={"kubernetes.io/hostname": f"gpu-{rng.randrange(size)}"},
            )
            for i in range(size * 20)
        ),
    )


def not_in_affinities(size: int, folder: Path, rng: random.Random) -> Scenario:
    def affinity() -> Scenario:
        rule = {
            "key": "kubernetes.io/hostname",
            "operator": "NotIn",
            "values": [f"gpu-{rng.randrange(size)}" for _ in range(2)],
        }
        return {
            "nodeAffinity": {
                "requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [{"matchExpressions": [rule]}]}
            }
        }

    return replay(
        folder,
        size,
        (
            job(f"j{i}", rng.uniform(0, 43_200), rng.uniform(600, 7200), 8, 2, affinity=affinity())
            for i in range(size * 5)
        ),
    )


def backfilling(size: int, folder: Path, rng: random.Random) -> Scenario:
    jobs = [
        (
            rng.choice([1, 4, 8, 16, 32, 64]) if rng.random() < 0.8 else 64 * int(2 ** rng.uniform(0, 7)),
            int(2 ** rng.uniform(6, 14)),
        )
        for _ in range(size * 10)
    ]
    span = sum(cores * seconds for cores, seconds in jobs) / (size * 64) / 1.3
    rows = [
        f"{i},{int(rng.uniform(0, span))},{seconds},{cores},{int(seconds * rng.uniform(1, 4))}\n"
        for i, (cores, seconds) in enumerate(jobs)
    ]
    (folder / "jobs.csv").write_text("id,submit,duration,cpus,walltime\n" + "".join(rows))
    return {
        "cluster": {"nodes": [{"name": "n", "replicas": size, "cpu": {"cores": 64}}]},
        "workloads": [{"plugin": "csv", "path": "jobs.csv"}],
        "scheduler": {"discipline": "easy"},
    }


def compliance(**settings: Any) -> Callable[[int, Path, random.Random], Scenario]:
    """The site carries the platforms and 72% of the devices' maximum, and each PDU 80%, so both limits bind."""

    def limited(name: str, kind: str, watts: float) -> Scenario:
        return {"Name": name, "Type": kind, "OperatingLimit": {"PowerValue": {"Value": watts, "Type": "W"}}}

    def shape(size: int, folder: Path, _: random.Random) -> Scenario:
        pdus = {f"pdu-{p}": [f"gpu-{p * 10 + i}" for i in range(10)] for p in range(size // 10)}
        entities = [limited("site", "PowerDomain", size * (2875 + PLATFORM_W))] + [
            limited(pdu, "PowerDistribution", 10 * (3220 + PLATFORM_W)) for pdu in pdus
        ]
        entities += [{"Name": f"gpu-{i}", "Type": "ComputerSystem", "Policy": "50"} for i in range(size)]
        links = [{"Name": name, "Children": children} for name, children in ({"site": list(pdus)} | pdus).items()]
        ladder = [
            {
                "Name": str(share),
                "Limits": [{"ElementType": "Node", "PowerLimit": {"Watts": 40.17 * share + PLATFORM_W}}],
            }
            for share in (100, 83, 70, 60, 50)
        ]
        tree = {"Entities": entities, "Topology": {"Name": "site", "Entities": links}, "Policies": ladder}
        (folder / "tree.json").write_text(json.dumps(tree))
        cut = {"entity": "site", "at": "3h", "duration": "2h", "limit_w": size * (0.75 * 2875 + PLATFORM_W)}
        return {
            "duration": "6h",
            "cluster": cluster(size),
            "workloads": [
                {"plugin": "synthetic", "gpu_ratio": 1, "mean_inter_arrival_sec": 500 / size, "max_duration": "2h"}
            ],
            "policies": [
                {
                    "plugin": "power-compliance",
                    "topology": "tree.json",
                    "default_policy": "100",
                    "limits": [cut],
                    **settings,
                }
            ],
        }

    return shape


SHAPES = {
    "large-gangs": (large_gangs, 1000),
    "unlike-gangs": (unlike_gangs, 1000),
    "hostname-selectors": (hostname_selectors, 500),
    "not-in-affinities": (not_in_affinities, 500),
    "backfilling": (backfilling, 1000),
    "strict-compliance": (compliance(strict=True), 50),
    "measured-compliance": (compliance(budget="measured"), 200),
}


def cpu_seconds(host: str, shape: str, scale: int) -> float:
    """Infinite if the run passes the time limit."""
    make, size = SHAPES[shape]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "scenario.yaml").write_text(json.dumps(make(size * scale, folder, random.Random(1))))
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        command = [host, "run", str(folder / "scenario.yaml"), "--threads", "1", "--out", str(folder / "out")]
        try:
            done = subprocess.run(command, capture_output=True, text=True, timeout=TIME_LIMIT_S)
        except subprocess.TimeoutExpired:
            return float("inf")
        if done.returncode != 0:
            sys.exit(f"{shape}: {done.stderr.strip()}")
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    too_steep = []
    for shape in sys.argv[2:] or SHAPES:
        small, large = (cpu_seconds(sys.argv[1], shape, scale) for scale in (1, 10))
        ratio = large / max(small, MIN_SECONDS)
        print(f"{shape:22}{small:7.2f} s{large:8.2f} s{ratio:7.0f} times", flush=True)
        if not ratio <= MAX_RATIO:
            too_steep.append(f"{shape} {ratio:.0f}")
    print("too steep: " + ", ".join(too_steep) if too_steep else "all within 15 times")
    sys.exit(1 if too_steep else 0)


if __name__ == "__main__":
    main()
