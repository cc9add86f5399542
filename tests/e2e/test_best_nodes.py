"""A lone scorer's `find_best` places every pod as its scores would. A weight of 2 makes the host use the scores."""

import random

import pytest
from driver import job

SCORERS = [
    {"plugin": "least-allocated"},
    {"plugin": "most-allocated"},
    {"plugin": "min-power"},
    {"plugin": "energy-pack"},
    {"plugin": "energy-pack", "count_idle_power": False},
]
EPYC = {"model": "AMD EPYC 9654", "sockets": 2, "cores": 192}
XEON = {"model": "Intel Xeon Gold 6530", "sockets": 2, "cores": 64}
HARDWARE = [
    {"cpu": EPYC, "gpu": {"model": "NVIDIA H100 NVL", "count": 8}},
    {"cpu": XEON, "gpu": {"model": "NVIDIA L40S", "count": 4}},
    {"cpu": EPYC},
    {"cpu": {"cores": 24}},
]
# Types share blocks of 64 nodes, and each comes back after the others.
NODES = [{"name": f"n{i}", "replicas": 9 + 5 * i, "memory": "512Gi"} | HARDWARE[i % 4] for i in range(8)]


def mixed_jobs():
    rng = random.Random(1)
    jobs = []
    for i in range(2500):
        gpus = rng.choice([0, 0, 0.5, 1, 1, 4])
        cores = rng.choice([1, 2.7, 8, 12] if gpus else [0.3, 4, 24, 61, 150])
        load = rng.choice([0.01, 1, rng.uniform(0.1, 1)])
        jobs.append(job(f"j{i}", i, cores, rng.uniform(20, 900), gpus, f"{rng.randint(1, 70)}Gi", load))
    return jobs


@pytest.mark.parametrize(
    "keys",
    [
        {"scheduler": {"percentage_of_nodes_to_score": 100}},
        {"scheduler": {"tie_break": "first"}, "policies": [{"plugin": "idle-sleep"}, {"plugin": "efficient-cap"}]},
    ],
    ids=["all nodes", "a sample, with policies"],
)
def test_the_short_cut_changes_no_placement(host, keys):
    variants = {
        f"s{i}w{weight}": {"scorers": [scorer | {"weight": weight}]} | keys
        for i, scorer in enumerate(SCORERS)
        for weight in (1, 2)
    }
    results = host.simulate(mixed_jobs(), NODES, variants=variants, sinks=[{"plugin": "csv"}])
    placements = {name: tuple(row["node"] for _, row in sorted(results.jobs(name).items())) for name in variants}
    for i, scorer in enumerate(SCORERS):
        assert placements[f"s{i}w1"] == placements[f"s{i}w2"], scorer
    assert len(set(placements.values())) == len(SCORERS)
