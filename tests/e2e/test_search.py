"""`search` against answers worked by hand and against sweeps of every setting, and runs.csv."""

import csv
import json
import re
import shlex

import manifests
import pytest
from chromium import browser_fixture  # noqa: F401
from driver import ROOT, Results, files_of, job, plain_node
from reports import Report, cap

NODES = "cluster.nodes.0.replicas"
CAP = "policies.0.steps.0.value"
SYNTHETIC = {"plugin": "synthetic", "gpu_ratio": 0, "mean_inter_arrival_sec": 10, "max_duration": "10m"}


def search(host, *options, status=0, out="out"):
    return json.loads(host("search", "scenario.yaml", *options, "--json", "--out", out, status=status).stdout)


def runs_of(folder):
    with (folder / "runs.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def numbers_in(value, path=""):
    if isinstance(value, (dict, list)):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from numbers_in(item, f"{path}.{step}" if path else step)
    elif isinstance(value, (int, float)):
        yield path, value


@pytest.fixture
def idle(host):
    """Each node draws 100 W."""
    host.scenario(nodes=[plain_node(replicas=1)], duration="1m")
    return host


def test_runs_csv_has_every_number_of_every_run(host):
    variants = {"A": {}, '=B,"b"': cap(200)}
    sweep = {"classifier.plugin": ["heuristic", "oracle"]}
    results = host.run(host.scenario([job("a", cpu=16)], variants=variants, sweep=sweep), "--seeds", "1-2")
    rows = runs_of(results.folder)
    assert [row["variant"] for row in rows] == ["A", '\'=B,"b"'] * 4
    for row, run in zip(rows, results.summary["runs"], strict=True):
        del row["variant"]
        assert row.pop("sweep.classifier.plugin") == run["sweep"]["classifier.plugin"]
        assert {key: float(cell) for key, cell in row.items() if cell} == dict(numbers_in(run))


@pytest.mark.parametrize("count, listed", [(1000, True), (1001, False)])
def test_runs_csv_leaves_out_a_list_of_over_1000_items(host, count, listed):
    spec = {"containers": [{"name": "main", "resources": {"requests": {"cpu": "1m"}}}]}
    pods = [{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": f"p{i}"}, "spec": spec} for i in range(count)]
    results = manifests.simulate(host, pods)
    (row,) = runs_of(results.folder)
    assert len(manifests.services(results)) == int(row["services.pods"]) == count
    assert ("services.each.0.pods" in row) == listed
    search(host, "--vary", f"{NODES}=1..2:1", "--minimize", "energy_j.it", "--require", "services.each.0.pods<=1")


def test_merged_shards_have_the_runs_csv_of_the_whole(host):
    whole = host.run(host.scenario([job("a")]), "--seeds", "1-3")
    for shard in 1, 2:
        host.run("scenario.yaml", "--seeds", "1-3", "--shard", f"{shard}/2", out=f"shard-{shard}")
    host("merge", "shard-1", "shard-2", "--out", "merged")
    assert [row["seed"] for row in runs_of(host.folder / "shard-1")] == ["1", "3"]
    assert runs_of(host.folder / "merged") == runs_of(whole.folder)


def test_it_finds_the_most_nodes_under_a_limit_in_few_runs(idle):
    answer = search(idle, "--vary", f"{NODES}=1..1000", "--maximize", "nodes", "--require", "peak_it_power_w<=42150")
    assert answer["best"] == {NODES: 421} and len(answer["trials"]) <= 10
    assert answer["confirmed"] and answer["confirmation_seeds"] == [2, 3, 4]
    assert "At replicas = 422, peak_it_power_w is 42,200, which misses the required 42,150 by 50." in answer["reasons"]
    assert [(row["seed"], row["nodes"]) for row in runs_of(idle.folder / "out")] == [(s, "421") for s in "234"]
    assert idle.run("out/scenario.yaml", out="again").run()["nodes"] == 421


@pytest.mark.parametrize(
    "goal, requirements, best",
    [
        ("--minimize", ["peak_it_power_w>=1250"], 13),
        ("--maximize", ["peak_it_power_w<1200"], 11),
        ("--maximize", ["nodes>=37", "peak_it_power_w<=3700"], 37),
        ("--maximize", [], 100),
    ],
)
def test_each_kind_of_requirement(idle, goal, requirements, best):
    options = [f"--require={each}" for each in requirements]
    assert search(idle, "--vary", f"{NODES}=1..100", goal, "nodes", *options)["best"] == {NODES: best}


def test_with_no_answer_it_says_what_failed_and_how_near_it_came(idle):
    options = ["--vary", f"{NODES}=5..50", "--maximize", "nodes", "--require", "nodes<=99"]
    options += ["--require", "peak_it_power_w<=420"]
    answer = search(idle, *options, status=1)
    assert answer["best"] is None and answer["nearest"]["settings"] == {NODES: 5}
    assert answer["nearest"]["failed"] == [
        {"requirement": "peak_it_power_w<=420", "key": "peak_it_power_w", "reached": 500, "missed_by": 80}
    ]
    printed = idle("search", "scenario.yaml", *options, status=1).stdout
    assert "nearest is replicas = 5, where peak_it_power_w is 500, which misses the required 420 by 80" in printed


def test_the_verdict_of_no_answer_is_printed_once(idle):
    options = ["--vary", f"{NODES}=5..6", "--maximize", "nodes", "--require", "nodes<=4"]
    process = idle("search", "scenario.yaml", *options, status=1)
    assert (process.stdout + process.stderr).lower().count("no setting") == 1
    assert "No setting meets" in process.stdout and "relax a --require" in process.stderr


def test_two_settings_give_the_best_of_a_full_sweep_on_any_number_of_threads(host):
    jobs = [job(f"j{i}", cpu=16, seconds=9000) for i in range(40)]
    host.scenario(jobs, [plain_node(replicas=1)], duration="10m", sinks=[], **cap(400))
    sweep = {NODES: list(range(10, 41)), CAP: list(range(140, 401, 20))}
    rows = runs_of(host.run("scenario.yaml", "--set", f"sweep={json.dumps(sweep)}", out="sweep").folder)
    allowed = [row for row in rows if float(row["peak_it_power_w"]) <= 6000]
    best = max(allowed, key=lambda row: float(row["work.cpu_units"]))
    options = ["--vary", f"{NODES}=10..40", "--vary", f"{CAP}=140..400:20", "--maximize", "work.cpu_units"]
    options += ["--require", "peak_it_power_w<=6000"]
    answer = search(host, *options, "--threads", 1)
    assert answer["best"] == {path: int(best[f"sweep.{path}"]) for path in sweep}
    assert 140 < answer["best"][CAP] < 400 and len(answer["trials"]) < len(rows) / 6
    search(host, *options, "--threads", 3, out="three")
    assert files_of(host.folder / "three") == files_of(host.folder / "out")


def test_a_change_against_the_baseline_is_a_key(host):
    host.scenario([job("a", cpu=16)], variants={"A": {}, "B": cap(400)})
    options = ["--minimize", "peak_it_power_w", "--require", "simulated_time_pct<=25.5"]
    answer = search(host, "--vary", f"variants.B.{CAP}=150..400:1", *options)
    within, beyond = (
        host.run(
            "scenario.yaml", "--set", f"variants.B.{CAP}={answer['best'][f'variants.B.{CAP}'] - less}", out="run"
        ).summary["comparison"][0]["simulated_time_pct"]
        for less in (0, 1)
    )
    assert within <= 25.5 < beyond
    assert "use variants.B.policies" in host.refusal("search", "scenario.yaml", "--vary", f"{CAP}=150..400", *options)


def test_scaled_settings_keep_their_proportion(host):
    nodes = [plain_node("a", replicas=4), plain_node("b", replicas=2)]
    host.scenario(cluster={"nodes": nodes, "fixed_load_w": 10}, duration="1m")
    scales = ["--scale", "cluster.nodes.1.replicas", "--scale", "cluster.fixed_load_w"]
    answer = search(host, "--vary", f"{NODES}=2..50", *scales, "--maximize", "nodes", "--require=peak_it_power_w<=1700")
    assert answer["best"] == {NODES: 11} and answer["value"] == 16
    assert answer["scaled"] == {"cluster.nodes.1.replicas": 5, "cluster.fixed_load_w": 27.5}


def test_a_winner_that_fails_on_new_seeds_gives_way(host):
    host.scenario(workloads=[SYNTHETIC], duration="20m", sinks=[], nodes=[plain_node(replicas=4, cpu={"cores": 128})])
    gap = "workloads.0.mean_inter_arrival_sec"
    options = ["--vary", f"{gap}=5..60:0.25", "--maximize", "jobs.submitted", "--require", "jobs.submitted<=100"]
    for seed in range(1, 10):
        lucky = search(host, *options, "--seeds", seed, "--confirm", 0)
        answer = search(host, *options, "--seeds", seed)
        if answer["best"] != lucky["best"]:
            break
    assert not lucky["confirmed"] and answer["best"][gap] > lucky["best"][gap]
    assert any("failed on new seeds" in reason for reason in answer["reasons"])
    seeds = f"{seed}-{answer['confirmation_seeds'][-1]}"
    runs = host.run("out/scenario.yaml", "--seeds", seeds, out="check").summary["runs"]
    assert len(runs) >= 7 and max(run["jobs"]["submitted"] for run in runs) <= 100


def test_a_setting_that_cannot_run_is_no_answer(host):
    policy = {"plugin": "power-compliance", "rule": {"feed_w": 5000}}
    host.scenario(nodes=[plain_node(replicas=1)], duration="1m", policies=[policy])
    answer = search(host, "--vary", f"{NODES}=1..40", "--maximize", "nodes")
    assert answer["best"] == {NODES: 12} and "feed is short by 200 W" in answer["reasons"][0]
    message = host.refusal("search", "scenario.yaml", "--vary", f"{NODES}=20..40", "--maximize", "nodes")
    assert "every setting failed to run" in message


@pytest.mark.parametrize(
    "options, words",
    [
        (f"--vary {NODES}=1-9 --maximize nodes", "expected PATH=LOW..HIGH[:STEP]"),
        (f"--vary {NODES}=9..1 --maximize nodes", "put the low end first"),
        (f"--vary {NODES}=1..9:0 --maximize nodes", "above 0"),
        (f"--vary {NODES}=1..9", "either --maximize KEY or --minimize KEY"),
        (f"--vary {NODES}=1..9 --maximize peak_it_powr_w", 'did you mean "peak_it_power_w"'),
        (f"--vary {NODES}=1..9 --maximize cpu", "give the whole key"),
        (f"--vary {NODES}=1..9 --maximize it_energy_pct", "needs a baseline"),
        (f"--vary {NODES}=1..9 --maximize nodes --require peak_it_power_w<=1MW", "expected KEY<=NUMBER"),
        (f"--vary {NODES}=1..9 --maximize nodes --scale cluster.fixed_load_w", "to give the proportion"),
        (f"--vary {NODES}=1..9 --maximize nodes --set sweep.duration=[1,2]", "takes no sweep"),
        ("--vary cluster.nodes.0.replica=1..9 --maximize nodes", 'did you mean "replicas"'),
    ],
)
def test_a_faulty_question_is_refused_and_writes_nothing(idle, options, words):
    assert words in idle.refusal("search", "scenario.yaml", *options.split(), "--out", "out")
    assert not (idle.folder / "out").exists()


@pytest.mark.parametrize("name", ["nodes-under-my-feed", "best-cap"])
def test_a_guide_shows_what_its_search_prints_and_the_report_draws_it(host, browser, name):
    guide = (ROOT / "docs" / "guides" / f"{name}.md").read_text()
    command, shown = re.search(r"joulie-host search (.*?)\n```\n\n```text\n(.*?)```", guide, re.DOTALL).groups()
    scenario, *options = shlex.split(command.replace("\\\n", ""))
    results = Results(host.folder / "out", host("search", ROOT / scenario, *options, "--out", "out"))
    assert shown in results.stdout
    report = Report(browser, results)
    report.check()
    answer = results.summary["search"]
    (verdict,) = report.texts("#verdict")
    assert verdict.startswith(answer["verdict"].split(" It gives")[0])
    in_words = " ".join(report.texts("#verdict, .search li, .trials th"))
    assert [key for key in answer["keys"] if key in in_words] == []
    assert re.search(r"highest GPU work \(GPU-s\) × output tokens|lowest IT energy \(% change\)", verdict)
    assert [point["x"] for point in report.chart("search")["Best"]] == list(answer["best"].values())[-1:]


@pytest.mark.parametrize("name", ["README.md", "scripts/demo"])
def test_the_readme_and_the_demo_have_the_guides_search(name):
    guide = (ROOT / "docs" / "guides" / "nodes-under-my-feed.md").read_text()
    assert re.search(r"joulie-host search [^`]*", guide)[0] in (ROOT / name).read_text()


def test_a_setting_that_leaves_jobs_unschedulable_is_no_answer_unless_allowed(host):
    log = host.write("jobs.csv", "id,submit,duration,cpus\na,0,600,16\nb,0,600,16\nbig,1000,600,64\n")
    host.scenario(nodes=[plain_node(replicas=2)], workloads=[{"plugin": "csv", "path": str(log)}])
    goal = ["--minimize", "nodes", "--require", "classes.standard.mean_wait_s<=60"]
    assert search(host, "--vary", f"{NODES}=1..8", *goal)["best"] == {NODES: 4}
    few = ["--vary", f"{NODES}=1..3", *goal]
    assert "--require 'jobs.unschedulable<=1'" in search(host, *few, status=1, out="none")["verdict"]
    assert search(host, *few, "--require", "jobs.unschedulable<=1", out="allowed")["best"] == {NODES: 2}
