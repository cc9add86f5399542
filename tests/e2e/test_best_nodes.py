"""A lone scorer's `find_best` places every pod as its scores would. A weight of 2 makes the host use the scores."""

import random

import pytest
from driver import job

SCORERS = [
    {"plugin": "least-allocated"},
    {"plugin": "most-allocated"},
    {"plugin": "lowest-weight"},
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
NODES = [
    {"name": f"n{i}", "replicas": 9 + 5 * i, "memory": "512Gi", "labels": {"slurm/weight": str(i % 3)}}
    | HARDWARE[i % 4]
    for i in range(8)
]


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


@pytest.mark.parametrize("plugin", ["min-power", "energy-pack"])
def test_a_cap_that_pins_the_power_hides_no_change_of_load(host, plugin):
    rng = random.Random(1)
    jobs = [job(f"j{i}", i, 4, rng.randint(20, 60), 0, "1Gi", rng.uniform(0.3, 1)) for i in range(1000)]
    profile = {"baseIdleW": 100, "pMaxW": 400, "alphaUtil": 0.7, "betaFreq": 2}
    nodes = [{"name": "h", "replicas": 20, "cpu": {"cores": 16}, "profile": profile}]
    steps = [{"at": 0, "nodes": f"h-{i}", "action": "rapl.set_power_cap_watts", "value": 170} for i in range(20)]
    variants = {f"w{weight}": {"scorers": [{"plugin": plugin, "weight": weight}]} for weight in (1, 2)}
    policies = [{"plugin": "timetable", "steps": steps}]
    results = host.simulate(jobs, nodes, variants=variants, policies=policies, sinks=[{"plugin": "csv"}])
    assert results.jobs("w1") == results.jobs("w2")
