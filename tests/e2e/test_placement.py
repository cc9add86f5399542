"""The indexed scheduler against a plain search, and results that must not depend on who reads them."""

import heapq
import random

import pytest
from driver import TEST_PLUGINS, job, plain_node
from manifests import KOORDINATOR, batch, column, deployment, simulate

PROBE = ("--plugin-path", TEST_PLUGINS / "engine")


def random_cluster(rng, node_count, job_count):
    """Sizes are powers of two, so that scores are exact and ties are true ones."""
    nodes = [
        {
            "cpu": rng.choice([4, 16, 64]),
            "memory": rng.choice([16, 64]),
            "gpu": rng.choice([0, 0, 2, 4]),
            "pool": rng.choice("abc"),
        }
        for _ in range(node_count)
    ]
    pods = [
        {
            "submit": i // 3,
            "seconds": rng.randint(20, 400),
            "cpu": rng.choice([0.5, 1, 2, 3, 12]),
            "memory": rng.choice([1, 2, 7, 20]),
            "gpu": rng.choice([0, 0, 0, 1, 2, 4]),
            "pool": rng.choice([None, None, "a", "b"]),
            "priority": rng.choice([0, 0, 0, 1]),
        }
        for i in range(job_count)
    ]
    return nodes, pods


def written(nodes, pods):
    entries = [
        plain_node(f"n{i}", cpu={"cores": node["cpu"]}, memory=f"{node['memory']}Gi", labels={"pool": node["pool"]})
        | ({"gpu": {"count": node["gpu"]}} if node["gpu"] else {})
        for i, node in enumerate(nodes)
    ]
    jobs = [
        job(
            f"j{i}",
            pod["submit"],
            pod["cpu"],
            pod["seconds"],
            pod["gpu"],
            f"{pod['memory']}Gi",
            0.5,
            priority=pod["priority"],
            podTemplate={"nodeSelector": {"pool": pod["pool"]}} if pod["pool"] else {},
        )
        for i, pod in enumerate(pods)
    ]
    return jobs, entries


def plain_search(nodes, pods):
    """As kube-scheduler: the best of the first 100 feasible nodes, from where the last search stopped."""
    free = [dict(node) for node in nodes]
    placed, waiting, ends, searches = {}, [], [], set()
    start = now = 0

    def fits(pod, n):
        return pod["pool"] in (None, nodes[n]["pool"]) and all(
            pod[key] <= free[n][key] for key in ("cpu", "memory", "gpu")
        )

    def hold(pod, n, sign):
        for key in ("cpu", "memory", "gpu"):
            free[n][key] -= sign * pod[key]

    while len(placed) < len(pods):
        opened = set()
        while ends and ends[0][0] == now:
            _, i, n = heapq.heappop(ends)
            hold(pods[i], n, -1)
            opened.add(n)
        waiting += [i for i, pod in enumerate(pods) if pod["submit"] == now]
        for i in sorted(waiting, key=lambda i: (-pods[i]["priority"], i)):
            pod = pods[i]
            if pod["submit"] < now and not any(fits(pod, n) for n in opened):
                continue
            found = [n for n in [*range(start, len(nodes)), *range(start)] if fits(pod, n)][:100]
            searches.add(len(found))
            if found:
                best = max(
                    found,
                    key=lambda n: sum((free[n][key] - pod[key]) / nodes[n][key] for key in ("cpu", "memory")),
                )
                start = (found[-1] + 1) % len(nodes) if len(found) == 100 else start
                hold(pod, best, 1)
                heapq.heappush(ends, (now + pod["seconds"], i, best))
                placed[f"j{i}"] = (f"n{best}", now)
                waiting.remove(i)
        now += 1
    assert searches > {0, 100}, "some searches must find none, some too few and some enough"
    return placed


@pytest.mark.parametrize("seed", range(3))
def test_each_pod_starts_where_and_when_a_plain_search_has_it(host, seed):
    nodes, pods = random_cluster(random.Random(seed), 200, 1500)
    rows = host.simulate(*written(nodes, pods), scheduler={"tie_break": "first"}).jobs()
    assert {name: (row["node"], float(row["start_s"])) for name, row in rows.items()} == plain_search(nodes, pods)


def random_gangs(rng, node_count, gang_count):
    """A gang is a list of pods, each with a selector's rule and the nodes that this leaves. Some gangs are one pod."""
    everywhere = range(node_count)

    def pod(gpu):
        named = rng.sample(everywhere, rng.choice([1, 3]))
        rack = range(start := rng.randrange(0, node_count, 10), start + 10)
        rule, values, nodes = rng.choice(
            [("Exists", [], everywhere)] * 3
            + [("In", named, named), ("In", rack, rack), ("NotIn", named, set(everywhere) - set(named))]
        )
        sizes = {"cpu": rng.choice([1, 2, 4, 7]), "memory": rng.choice([1, 8, rng.randint(1, 40)]), "gpu": gpu}
        return sizes | {"rule": rule, "values": [f"n-{n}" for n in values], "nodes": set(nodes)}

    gangs = []
    for i in range(gang_count):
        worker = pod(rng.choice([0, 1, 2, 4]))
        pods = [worker] * min(rng.choice([1, 1, 2, 5, 30]), len(worker["nodes"]))
        if len(worker["nodes"]) > 50:
            pods += rng.choice([[], [worker | {"cpu": 8}], [pod(0)]])
        pods.sort(key=lambda p: (len(p["nodes"]), -p["gpu"], -p["cpu"], -p["memory"]))
        gangs.append({"submit": i // 2, "seconds": rng.randint(10, 90), "pods": pods})
    return gangs


def plain_search_for_gangs(node_count, gangs):
    """At each end it tries every waiting gang: by score, and then by first fit. All nodes are of one size."""
    size = {"cpu": 16, "memory": 64, "gpu": 4}
    free = [dict(size) for _ in range(node_count)]
    placed, waiting, ends = {}, [], {}

    def hold(held, sign):
        for pod, n in held:
            for key in size:
                free[n][key] -= sign * pod[key]

    def reserve(pods, score):
        held = []
        for pod in pods:
            found = [n for n in sorted(pod["nodes"]) if all(pod[key] <= free[n][key] for key in size)]
            if not found:
                return hold(held, -1)
            held.append((pod, max(found, key=score)))
            hold(held[-1:], 1)
        return held

    now = 0
    while waiting or now <= gangs[-1]["submit"]:
        ended = ends.pop(now, [])
        hold(ended, -1)
        waiting += [i for i, gang in enumerate(gangs) if gang["submit"] == now]
        for i in [i for i in waiting if ended or gangs[i]["submit"] == now]:
            pods = gangs[i]["pods"]
            held = reserve(pods, lambda n: free[n]["cpu"] / 16 + free[n]["memory"] / 64) or reserve(pods, lambda n: 0)
            if held:
                ends.setdefault(now + gangs[i]["seconds"], []).extend(held)
                placed |= {f"g{i}-{p}": (f"n-{n}", now) for p, (_, n) in enumerate(held)}
                waiting.remove(i)
        now += 1
    return placed


@pytest.mark.parametrize("seed", range(3))
def test_each_gang_and_picky_pod_starts_where_and_when_a_plain_search_has_it(host, seed):
    def template(pod):
        rule = {"key": "kubernetes.io/hostname", "operator": pod["rule"], "values": pod["values"]}
        required = {"nodeSelectorTerms": [{"matchExpressions": [rule]}]}
        return {"affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": required}}}

    gangs = random_gangs(random.Random(seed), 70, 200)
    jobs = [
        job(
            f"g{i}-{p}",
            gang["submit"],
            pod["cpu"],
            gang["seconds"],
            pod["gpu"],
            f"{pod['memory']}Gi",
            0.5,
            podTemplate=template(pod),
            workloadId=f"g{i}",
            gang=True,
        )
        for i, gang in enumerate(gangs)
        for p, pod in enumerate(gang["pods"])
    ]
    nodes = [plain_node("n", replicas=70, gpu={"count": 4})]
    rows = host.simulate(jobs, nodes, scheduler={"tie_break": "first"}).jobs()
    assert sum(float(row["start_s"]) > float(row["submit_s"]) for row in rows.values()) > len(jobs) / 3
    assert {name: (row["node"], float(row["start_s"])) for name, row in rows.items()} == plain_search_for_gangs(
        70, gangs
    )


def test_a_batch_pod_is_scored_by_reclaimed_resources(host):
    # Idle services book most of the first pool, and leave it nearly as much to lend as the second.
    nodes = [plain_node(name, replicas=64, labels={"pool": name}) for name in ("booked", "empty")]
    idle = deployment("web", "LS", replicas=64, cpu=12, cpu_util_pct=1, spec={"nodeSelector": {"pool": "booked"}})
    placed = column(simulate(host, [idle, batch("fill", "BE", pods=200)], nodes, allocator=KOORDINATOR), "node")
    assert {node.split("-")[0] for pod, node in placed.items() if pod.startswith("fill")} == {"booked", "empty"}


def test_results_are_the_same_whether_a_plugin_reads_the_twins_or_not(host):
    # With no weight, a scorer that reads the twins places nothing.
    variants = {"without": {}, "with": {"scorers": ["least-allocated", {"plugin": "joulie", "weight": 0}]}}
    results = host.simulate(
        *written(*random_cluster(random.Random(0), 200, 1500)), operator_interval="7s", variants=variants
    )
    assert results.jobs("without") == results.jobs("with")
    samples = results.rows("timeseries.csv", "without")
    assert samples == results.rows("timeseries.csv", "with")
    assert len({row["pue"] for row in samples}) > 5


def test_a_refused_pod_is_tried_again_when_readings_change(host):
    # The policy is not called at 90 s, so it asks for no retry.
    policies = [{"plugin": "probe", "admit_from": 90}]
    results = host.run(host.scenario([job("a")], policies=policies, operator_interval="7s"), *PROBE)
    assert float(results.jobs()["a"]["start_s"]) == 91


def test_a_busy_node_does_not_sleep(host):
    scenario = host.scenario(
        [job("a", cpu=16, seconds=590)], policies=[{"plugin": "probe", "sleep": True}], duration="20m"
    )
    samples = host.run(scenario, *PROBE).rows("timeseries.csv")
    power_w = {float(row["elapsed_sec"]): float(row["it_power_w"]) for row in samples}
    assert power_w[540] == 400
    assert power_w[1200] < 100


def test_a_command_reads_the_twins_and_the_counts_of_a_run(host):
    assert host("peek", host.scenario(), *PROBE).stdout == "100 W of 400 W\n0 pods, 100 W\n"
    assert host("peek", host.scenario([job("a", cpu=16, seconds=100)]), *PROBE).stdout.endswith("1 pods, 400 W\n")
