"""What a plugin may declare so that the host does less: room points, and that it reads no twin or no tally."""

import random

import pytest
from driver import TEST_PLUGINS, job, plain_node
from manifests import KOORDINATOR, batch, column, deployment, simulate

PROBE = ("--plugin-path", TEST_PLUGINS / "engine")


def both_ways(scorer):
    """The host takes the points only at a weight of 1, and doubling changes no order."""
    return {"points": {"scorers": [scorer]}, "scores": {"scorers": [scorer | {"weight": 2}]}}


def busy_cluster(seed):
    """Blocks of like and of unlike nodes, and more jobs than they hold at once."""
    rng = random.Random(seed)
    nodes = [
        plain_node(
            f"n{i}", replicas=count, cpu={"cores": rng.choice([8, 24, 128])}, memory=f"{rng.choice([48, 100])}Gi"
        )
        for i, count in enumerate([130, 3, 70, 1, 90])
    ]
    sizes = [(0.1, "100Mi"), (1, "1Gi"), (4, "16Gi"), (7.3, "33G"), (20, "40Gi")]
    jobs = []
    for i in range(3000):
        cpu, memory = rng.choice(sizes)
        intent = rng.choice(["standard", "performance"])
        jobs.append(job(f"j{i}", i / 10, cpu, rng.randint(50, 600), memory=memory, intentClass=intent))
    return jobs, nodes


@pytest.mark.parametrize("scorer", [{"plugin": "least-allocated"}, {"plugin": "pointed", "per_core": 1}])
@pytest.mark.parametrize("filtered", [False, True])
@pytest.mark.parametrize("seed", range(2))
def test_room_points_place_pods_as_the_scores_do(host, scorer, filtered, seed):
    policies = ["pointed"] if filtered else []
    results = host.run(host.scenario(*busy_cluster(seed), policies=policies, variants=both_ways(scorer)), *PROBE)
    jobs = results.jobs("points")
    assert jobs == results.jobs("scores")
    assert len({row["node"] for row in jobs.values()}) > 100
    assert any(row["start_s"] != row["submit_s"] for row in jobs.values())


@pytest.mark.parametrize("scorer", [{"plugin": "least-allocated"}, {"plugin": "pointed", "per_core": 1}])
@pytest.mark.parametrize("replicas", [64, 40])
def test_room_points_tell_apart_blocks_whose_best_scores_are_close(host, scorer, replicas):
    nodes = [plain_node(f"n{cores}", replicas=replicas, cpu={"cores": cores}) for cores in (96, 128, 97, 104, 100, 101)]
    keys = {"scheduler": {"percentage_of_nodes_to_score": 100}, "variants": both_ways(scorer)}
    results = host.run(host.scenario(busy_cluster(0)[0], nodes, **keys), *PROBE)
    assert results.jobs("points") == results.jobs("scores")
    assert len({row["node"].split("-")[0] for row in results.jobs("points").values()}) > 2


@pytest.mark.parametrize("filtered", [False, True])
@pytest.mark.parametrize("variant", ["points", "scores"])
def test_each_pod_gets_the_best_node_that_a_plain_search_finds(host, variant, filtered):
    rng = random.Random(1)
    free = [rng.choice([4000, 9000, 16000, 40000]) for _ in range(200)]
    nodes = [plain_node(f"n{i}", cpu={"cores": millicores // 1000}) for i, millicores in enumerate(free)]
    asked = [rng.choice([1000, 2000, 8000, 12000, rng.randint(100, 9000)]) for _ in range(800)]
    jobs = [job(f"j{i}", i, millicores / 1000, seconds=1e6, memory="1Mi") for i, millicores in enumerate(asked)]
    keys = {"policies": ["pointed"] if filtered else [], "variants": both_ways({"plugin": "pointed", "per_core": 1})}
    placed = host.run(host.scenario(jobs, nodes, duration=1000, **keys), "--variant", variant, *PROBE).jobs(variant)

    start, sizes = 0, set()
    for i, millicores in enumerate(asked):
        order = [*range(start, len(free)), *range(start)]
        found = [node for node in order if free[node] >= millicores and (node % 3 or not filtered)][:100]
        sizes.add(len(found))
        if not found:
            assert placed[f"j{i}"]["node"] == ""
            continue
        node = int(placed[f"j{i}"]["node"][1:])
        assert node in found and free[node] == max(free[other] for other in found), i
        free[node] -= millicores
        start = (found[-1] + 1) % len(free) if len(found) == 100 else start
    assert sizes > {0, 100}, "some searches must find none, some too few and some enough"


def test_room_points_of_a_batch_pod_go_by_reclaimed_room(host):
    # Idle services book most of the first block, and leave it nearly as much to lend as the second.
    nodes = [plain_node(name, replicas=64, labels={"pool": name}) for name in ("booked", "empty")]
    idle = deployment("web", "LS", replicas=64, cpu=12, cpu_util_pct=1, spec={"nodeSelector": {"pool": "booked"}})
    keys = {"allocator": KOORDINATOR, "variants": both_ways({"plugin": "least-allocated"})}
    results = simulate(host, [idle, batch("fill", "BE", pods=200)], nodes, **keys)
    placed = column(results, "node", "points")
    assert placed == column(results, "node", "scores")
    assert {node.split("-")[0] for pod, node in placed.items() if pod.startswith("fill")} == {"booked", "empty"}


def test_a_pod_that_books_less_than_it_asks_for_is_placed_by_the_scores(host):
    variants = both_ways({"plugin": "least-allocated"})
    jobs = [job(f"j{i}", i, cpu=10, seconds=5 + i % 7, memory=f"{1 + i % 5}Gi") for i in range(600)]
    results = host.simulate(jobs, [plain_node(replicas=4)], scheduler={"cpu_overcommit": 2}, variants=variants)
    assert results.jobs("points") == results.jobs("scores")


@pytest.mark.parametrize(
    "per_core, message",
    [
        (2, 'gave pod "a" a score of 15.00 on node "solo", but its room points come to 30.00'),
        (-1, 'gave node "solo" room points that are negative or not finite'),
    ],
)
def test_room_points_that_are_not_the_score_stop_the_run(host, per_core, message):
    scenario = host.scenario([job("a")], scorers=[{"plugin": "pointed", "per_core": per_core}])
    assert f'plugin "pointed": {message}' in host("run", scenario, "--out", "out", *PROBE, status=1).stderr


def test_results_are_the_same_whether_twins_are_kept_or_not(host):
    # With no weight, a scorer that reads the twins places nothing.
    variants = {"without": {}, "with": {"scorers": ["least-allocated", {"plugin": "joulie", "weight": 0}]}}
    results = host.simulate(*busy_cluster(0), operator_interval="7s", variants=variants)
    assert results.jobs("without") == results.jobs("with")
    samples = results.rows("timeseries.csv", "without")
    assert samples == results.rows("timeseries.csv", "with")
    assert len({row["pue"] for row in samples}) > 5


@pytest.mark.parametrize("forgo", [False, True])
def test_a_refused_pod_is_tried_again_when_readings_change_with_twins_or_without(host, forgo):
    # The policy is not called at 90 s, so it asks for no retry.
    policies = [{"plugin": "probe", "admit_from": 90, "forgo_twins": forgo}]
    results = host.run(host.scenario([job("a")], policies=policies, operator_interval="7s"), *PROBE)
    assert float(results.jobs()["a"]["start_s"]) == 91


def test_results_are_the_same_whether_tallies_are_kept_or_not(host):
    variants = {"without": {}, "with": {"policies": [{"plugin": "probe", "forgo_twins": True}]}}
    scenario = host.scenario(*busy_cluster(0), variants=variants, sinks=[{"plugin": "csv", "nodes": True}])
    results = host.run(scenario, *PROBE)
    for table in ["jobs.csv", "timeseries.csv", "nodes.csv"]:
        assert results.rows(table, "without") == results.rows(table, "with")


@pytest.mark.parametrize("forgo", [False, True])
def test_a_busy_node_does_not_sleep_with_tallies_or_without(host, forgo):
    policies = [{"plugin": "probe", "sleep": True, "forgo_tallies": forgo}]
    scenario = host.scenario([job("a", cpu=16, seconds=590)], policies=policies, duration="20m")
    samples = host.run(scenario, *PROBE).rows("timeseries.csv")
    power_w = {float(row["elapsed_sec"]): float(row["it_power_w"]) for row in samples}
    assert power_w[540] == 400
    assert power_w[1200] < 100


def test_a_command_reads_the_twins_of_a_run_whose_own_plugins_forgo_them(host):
    assert host("peek", host.scenario(), *PROBE).stdout == "100 W of 400 W\n0 pods, 100 W\n"


def test_a_command_reads_the_tallies_of_a_run_whose_own_plugins_forgo_them(host):
    assert host("peek", host.scenario([job("a", cpu=16, seconds=100)]), *PROBE).stdout.endswith("1 pods, 400 W\n")
