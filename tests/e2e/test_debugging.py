"""What a plugin's author gets when it fails or crashes, and when a placement needs explaining."""

import csv
import resource
import signal

import pytest
from driver import TEST_PLUGINS, files_of, job, plain_node

ENGINE = ("--plugin-path", TEST_PLUGINS / "engine")
EVENTS = [{"plugin": "csv", "events": True}]
GPUS = {"model": "NVIDIA L40S", "count": 2}


@pytest.fixture(autouse=True)
def no_core_dumps():
    limits = resource.getrlimit(resource.RLIMIT_CORE)
    resource.setrlimit(resource.RLIMIT_CORE, (0, limits[1]))
    yield
    resource.setrlimit(resource.RLIMIT_CORE, limits)


def with_bug(host, bug, jobs=None, **keys):
    variants = {"A": {}, "B": {"scorers": [{"plugin": "buggy", "bug": bug}]}}
    jobs = jobs or [job("early", seconds=30), job("late", submit=90)]
    return host.scenario(jobs, [plain_node("n", replicas=2, gpu=GPUS)], variants=variants, **{"sinks": EVENTS} | keys)


def kept_events(host):
    with (host.folder / "out/failed-runs/B/seed-1/events.csv").open() as file:
        return [(row["kind"], row["job_id"]) for row in csv.DictReader(file)]


@pytest.mark.parametrize(
    "bug, status, cause",
    [
        ("error", 1, "no luck"),
        ("fault", -signal.SIGSEGV, "crashed (segmentation fault)"),
        ("overflow", -signal.SIGSEGV, "crashed (segmentation fault)"),
        ("abort", -signal.SIGABRT, "crashed (abort)"),
    ],
)
def test_a_failure_names_its_plugin_hook_run_and_time_and_keeps_the_events(host, bug, status, cause):
    error = host("run", with_bug(host, bug), "--out", "out", *ENGINE, status=status).stderr
    assert f'error: run B/seed-1: plugin "buggy", in score at 90 s: {cause}\n' in error
    assert "are in out/failed-runs/B/seed-1\n" in error
    assert kept_events(host) == [("placement", "early"), ("completion", "early")]

    mended = host.run(with_bug(host, "none"), *ENGINE)
    assert len(mended.summary["runs"]) == 2 and not (mended.folder / "failed-runs").exists()


@pytest.mark.parametrize("discipline", ["fcfs", "easy", "fair-share", "logged"])
def test_a_scorer_that_fails_under_a_queue_plugin_is_the_one_that_is_named(host, discipline):
    jobs = [job(f"late{i}", submit=90) for i in range(3)]
    scenario = with_bug(host, "error", jobs, scheduler={"discipline": discipline})
    error = host("run", scenario, "--out", "out", *ENGINE, status=1).stderr
    assert 'error: run B/seed-1: plugin "buggy", in score at 90 s: no luck\n' in error


def test_the_only_run_is_named_and_its_files_are_kept_beside_earlier_results(host):
    earlier = files_of(host.run(with_bug(host, "none"), *ENGINE).folder)
    scenario = with_bug(host, "error", sinks=[{"plugin": "csv"}])
    error = host("run", scenario, "--out", "out", "--variant", "B", *ENGINE, status=1).stderr
    assert 'run B/seed-1: plugin "buggy", in score at 90 s' in error and "`events: true`" in error
    files = files_of(host.folder / "out")
    assert earlier.items() <= files.items() and b"early" in files["failed-runs/B/seed-1/jobs.csv"]


def test_a_short_cut_that_disagrees_with_the_scores_stops_a_run_and_fails_the_check(host):
    fault = "its scores and its find_best disagree on the best nodes for pod"
    assert f'{fault} "late"' in host("run", with_bug(host, "ties"), "--out", "out", *ENGINE, status=1).stderr
    check = ("plugins", "check", TEST_PLUGINS / "engine" / "buggy.so", "--set")
    assert fault in host(*check, "bug=ties", status=1).stderr
    host(*check, "bug=none")


def test_a_scorer_chooses_the_gpu_and_may_not_overfill_it(host):
    jobs = [job(name, submit=60, gpu=0.5) for name in "ab"]
    results = host.run(with_bug(host, "gpu", jobs), *ENGINE)
    for variant, gpu in (("A", "0"), ("B", "1")):
        assert {row["gpus"] for row in results.rows("events.csv", variant) if row["kind"] == "placement"} == {gpu}
    scenario = with_bug(host, "gpu", [*jobs, job("c", submit=70, gpu=0.1)])
    error = host("run", scenario, "--out", "out", *ENGINE, status=1).stderr
    assert 'in choose_gpus at 70 s: chose the GPUs 0b10 of node "n-0" for pod "c"' in error


@pytest.mark.parametrize("discipline", ["kubernetes", "easy"])
def test_explain_says_why_a_pod_went_to_its_node_and_changes_nothing(host, discipline):
    nodes = [plain_node(name) for name in ("full", "half", "empty")] + [plain_node("odd", taints=["a=b:NoSchedule"])]
    pinned = [
        job(f"on-{node}", cpu=cores, podTemplate={"nodeSelector": {"kubernetes.io/hostname": node}})
        for node, cores in (("full", 16), ("half", 8))
    ]
    scorers = [{"plugin": "least-allocated", "weight": 2}, {"plugin": "most-allocated"}]
    jobs = [*pinned, job("x", submit=10, cpu=4)]
    scenario = host.scenario(jobs, nodes, scorers=scorers, scheduler={"discipline": discipline})
    results = host.run(scenario, "--explain", "x", "--explain", "absent")
    lines = [line.split() for line in results.stderr.splitlines()]
    assert 'run default/seed-1: pod "x" went to empty, at 10 s' in results.stderr
    for words in ("2 nodes: could take it", "1 node: had no room", "1 node: ruled out by its selector"):
        assert words in results.stderr
    ranked = [(line[0], *map(float, line[1:])) for line in lines if line[0] in ("empty", "half")]
    assert [row[0] for row in ranked] == ["empty", "half"] and ranked[0][1] > ranked[1][1]
    assert all(total == pytest.approx(2 * least + most, abs=0.02) for _, total, least, most in ranked)
    assert 'placed no pod "absent"' in results.stderr and "on-full" not in results.stderr
    assert files_of(results.folder) == files_of(host.run(scenario, out="plain").folder)
