"""Reading a scenario: what is accepted, and how the rest is refused."""

import json
import shutil

import pytest
from driver import BINARY, CASES, PLUGINS, job, plain_node

HEAD = "duration: 100s\ncluster:\n  nodes:\n    - name: n\n"
NODE = HEAD + "      cpu: {cores: 4}\n"

FAULTS = [
    (NODE + "durration: 5\n", 's.yaml:6: durration: unknown key; did you mean "duration"?'),
    (NODE + "      memroy: 1Gi\n", 's.yaml:6: cluster.nodes[0].memroy: unknown key; did you mean "memory"?'),
    (NODE + "      memory: 64\n", "s.yaml:6: cluster.nodes[0].memory: this is 64 bytes; give a unit"),
    (NODE + "      memory: 64GB\n", "expected a quantity such as 512Gi"),
    (NODE + "      gpu: {model: H10 NVL}\n", 'gpu.model: no plugin knows "H10 NVL"; did you mean "NVIDIA H100 NVL"?'),
    (NODE + "      replicas: 1e9\n", "replicas: must be at most 2000000"),
    (NODE + "      replicas: 1.5\n", "replicas: expected a whole number"),
    (NODE + "      taints: [busy]\n", "taints[0]: expected a taint such as"),
    (NODE + "      profile: {baseIdleW: 500}\n", "s.yaml:6: cluster.nodes[0].profile"),
    (NODE + "      profile: {cpuThermalTauMs: -1}\n", "profile.cpuThermalTauMs: must be at least 0 ms"),
    (NODE + "      profile: {cpuThermalThrottleFullC: 80}\n", "impossible CPU profile"),
    (NODE + "      profile: {alphaUtl: 1}\n", 'profile.alphaUtl: unknown key; did you mean "alphaUtil"?'),
    (NODE + "    - {name: n, cpu: {cores: 1}}\n", 'another node is named "n" too'),
    (NODE + "  node_selector: a in b\n", 's.yaml:6: cluster.node_selector: "a in b" is not a label requirement'),
    (NODE + "  node_selector: a=b\n", "there is no node"),
    (HEAD, 's.yaml:4: cluster.nodes[0]: add "cores" under "cpu"'),
    (
        NODE + "policies: [{plugin: queue-awar}]\n",
        'no policy plugin is named "queue-awar"; did you mean "queue-aware"?',
    ),
    (NODE + "policies: [{plugn: queue-aware}]\n", 'policies[0].plugn: unknown key; did you mean "plugin"?'),
    (NODE + "facility: {plugin: fixed-pue, pue: '1,5'}\n", 'facility.pue: expected a number such as 2.5, not "1,5"'),
    (NODE + "workloads: [{plugin: jsonl, path: no.jsonl}]\n", "s.yaml:6: workloads[0].path: there is no /"),
    (NODE + "sample_interval: 5 parsecs\n", "sample_interval: expected a duration such as"),
    (NODE.replace("100s", "365d") + "sample_interval: 1s\n", "more than 20000000 samples"),
    (NODE + "start: 02/03/2025\n", "s.yaml:6: start: expected a date such as"),
    (NODE + "start: 2025-02-30\n", "expected a date such as"),
    (NODE + "version: 2\n", "version: must be at most 1"),
    (NODE + "duration: 5s\n", 's.yaml:6: the key "duration" appears twice'),
    (NODE + "variants: {../up: {}}\n", "a variant's name becomes a folder"),
    (NODE + "variants: {A: {duration: 5}}\n", "variants.A.duration: this is the same for every variant"),
    (NODE + "labels: [\n", "not valid YAML"),
    (NODE + "---\n" + NODE, "expected one YAML document"),
    (NODE + "seed:\u00a0 2\n", "holds a no-break space"),
    ("", "s.yaml: the file is empty"),
    (",", "not valid YAML"),
    ("[1, 2]", "expected a scenario's keys"),
    ("name: x\n", 'add "cluster"'),
    ("a: " + "[" * 100_000, "s.yaml:1: "),
    ("a: &a [*a]\n", "an alias may not refer to what holds it"),
    ("a0: &a0 [1]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}, *a{i}]\n" for i in range(40)), "aliases expand"),
]


@pytest.mark.parametrize("text, message", FAULTS, ids=[message[-40:] for _, message in FAULTS])
def test_a_fault_is_refused_briefly_with_its_place(host, text, message):
    host.write("s.yaml", text)
    for command in (["run", "s.yaml", "--out", "out"], ["validate", "s.yaml"]):
        error = host.refusal(*command)
        assert message in error and len(error) < 600
    assert not (host.folder / "out").exists()


@pytest.mark.parametrize(
    "line, message",
    [
        ('{"type": "job", "jobId": ', "trace.jsonl:2"),
        (json.dumps(job("a", 5)), "trace.jsonl:2"),
        (json.dumps(job("b", 1.7e9)), "trace.jsonl:2"),
        (json.dumps(job("b", seconds=1e12)), 'trace.jsonl:2: job "b": it would not end within 10 years'),
    ],
)
def test_a_bad_trace_line_is_refused_with_its_place(host, line, message):
    scenario = host.scenario([job("a")])
    host.write("trace.jsonl", json.dumps(job("a")) + "\n" + line + "\n")
    assert message in host.refusal("run", scenario) and message in host.refusal("validate", scenario)


def test_an_id_may_not_repeat_across_workloads(host):
    host.scenario([job("a")])
    scenario = host.scenario(workloads=[{"plugin": "jsonl", "path": "trace.jsonl"}] * 2)
    assert 'trace.jsonl:1: job "a": another workload has a job with this id' in host.refusal("run", scenario)


def test_validate_lists_every_problem(host):
    host.write("trace.jsonl", "not json\n")
    more = "    - {name: g, cpu: {model: EPYC 9999}}\nseeed: 1\nworkloads: [{plugin: jsonl, path: trace.jsonl}]\n"
    host.write("s.yaml", NODE + "      profile: {pMaxW: 1}\n" + more + "scorers: [nothing]\n")
    lines = host.refusal("validate", "s.yaml").splitlines()
    assert len(lines) == 5
    for part in ("seeed", "scorers[0]", "nodes[0].profile", "EPYC 9999", "trace.jsonl:1"):
        assert any(part in line for line in lines)


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_a_scenario_as_people_type_it_gives_the_same_result(host, line_end):
    shutil.copy(CASES / "one-job.jsonl", host.folder)
    text = """\ufeff# typed by hand
duration: 33 min 20 s
start: 2025-01-01 01:00 +01:00

cluster:
  nodes:
    name: solo
    cpu: {cores: "16.0", rapl: Yes}
    memory: 64 Gi
    profile: {<<: {baseIdleW: 1e2, pMaxW: 1}, pMaxW: 400, alphaUtil: 1, betaFreq: +2}
workloads: {plugin: jsonl, path: ./one-job.jsonl}
classifier: heuristic
policies:
"""
    (host.folder / "s.yaml").write_bytes(text.replace("\n", line_end).encode())
    clean = host.run(CASES / "one-job.yaml", "--set", "facility=pue-proxy", out="clean").run()
    assert host.run("s.yaml").run()["energy_j"] == clean["energy_j"]


@pytest.mark.parametrize(
    "model", ["AMD EPYC 9654", "amd_epyc_9654", "AMD-EPYC-9654-96-Core-Processor", "AMD(R) EPYC 9654 CPU @ 2.4GHz"]
)
def test_the_spelling_of_a_model_does_not_matter(host, model):
    run = host.simulate(nodes=[{"name": "n", "cpu": {"model": model}}], duration=10).run()
    assert run["energy_j"]["it"] == 1280
    assert (run["parts"][0]["name"], run["parts"][0]["provenance"]) == ("AMD EPYC 9654", "measured")


def test_profiles_go_from_the_cluster_through_the_first_class_to_the_node(host):
    classes = [
        {"name": "first", "matchLabels": {"rack": "r1"}, "model": {"baseIdleW": 20, "podW": 3}},
        {"name": "second", "matchLabels": {"rack": "r1"}, "model": {"baseIdleW": 99}},
        {
            "name": "gpus",
            "matchLabels": {"joulie.io/hw.gpu-model": "nvidia l40s"},
            "model": {"gpu": {"idleWattsPerGpu": 7}},
        },
    ]
    host.write("classes.yaml", json.dumps({"classes": classes}))
    nodes = [
        {"name": "base", "cpu": {"cores": 1}},
        {"name": "class", "cpu": {"cores": 1}, "labels": {"rack": "r1"}, "replicas": 1},
        {"name": "own", "cpu": {"cores": 1}, "labels": {"rack": "r1"}, "profile": {"baseIdleW": 30}},
        {
            "name": "labelled",
            "cpu": {"cores": 1},
            "labels": {"joulie.io/hw.gpu-model": "NVIDIA-L40S", "joulie.io/hw.gpu-count": "2"},
            "platform": {"fixed_w": 0},
        },
        {"name": "other", "cpu": {"cores": 1}, "labels": {"joulie.io/managed": "false"}},
    ]
    cluster = {
        "nodes": nodes,
        "profile": {"baseIdleW": 10},
        "node_classes": "classes.yaml",
        "node_selector": "joulie.io/managed=true",
    }
    results = host.simulate(cluster=cluster, duration=1, sinks=[{"plugin": "csv", "nodes": True}])
    energy = {row["node"]: float(row["energy_j"]) for row in results.rows("nodes.csv")}
    assert energy == {"base": 10, "class-0": 20, "own": 30, "labelled": 24}
    assert results.stderr.count('"podW" has no effect') == 1


def test_set_reaches_into_lists_defaults_and_labels_with_dots(host):
    sets = [
        "cluster.nodes[0].replicas=3",
        "sinks.0.nodes=true",
        r"cluster.nodes.0.labels.a\.b=c",
        "cluster.node_selector=a.b=c",
    ]
    results = host.run(host.scenario(duration=1), *(word for each in sets for word in ("--set", each)))
    assert len(results.rows("nodes.csv")) == 3


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["--set", "duration"], "expected PATH=VALUE"),
        (["--set", "durration=1"], '--set durration: unknown key; did you mean "duration"?'),
        (["--set", "cluster.nodes.4.name=x"], "expected an index from 0 to 1"),
        (["--variant", "defualt"], 'did you mean "default"?'),
        (["--seeds", "5-1"], "--seeds: expected seeds such as"),
        (["--seeds", "1-99999999999"], "limit of 100000 seeds"),
        (["--threads", "0"], "--threads: must be at least 1"),
        (["--thread", "1"], 'did you mean "--threads"?'),
        (["second.yaml"], "give one scenario file"),
    ],
)
def test_a_bad_command_line_is_refused(host, arguments, message):
    assert message in host.refusal("run", host.scenario(duration=1), *arguments)


@pytest.fixture
def plugins(host, monkeypatch):
    """The own plugins of a copy of the host, which the test then runs."""
    plugins = host.folder / "moved/lib/joulie/plugins"
    shutil.copytree(PLUGINS, plugins)
    (host.folder / "moved/bin").mkdir()
    monkeypatch.setattr("driver.BINARY", shutil.copy(BINARY, host.folder / "moved/bin"))
    return plugins


def test_a_missing_plugin_takes_only_its_own_ability_away(host, plugins):
    for name in ("timetable", "nvidia-gpu", "workloadgen"):
        (plugins / f"{name}.so").unlink()

    assert host.run(CASES / "queue.yaml").run()["energy_j"]["it"] == 68_750
    assert "timetable" not in host("plugins", "list").stdout
    gpu_scenario = host.scenario(nodes=[plain_node(gpu={"model": "NVIDIA L40S"})])
    for command in (["run", CASES / "throttled.yaml"], ["run", gpu_scenario], ["workloadgen"]):
        assert f"(looked in {plugins})" in host.refusal(*command)


def test_a_study_that_could_not_be_compared_does_not_start(host, plugins):
    (plugins / "comparison.so").unlink()
    assert 'no analysis plugin is named "comparison"' in host.refusal("run", CASES / "queue.yaml", "--out", "out")
    assert not (host.folder / "out").exists()


def test_a_shared_object_that_is_no_plugin_is_refused(host):
    junk = host.write("junk/text.so", "text")
    assert f"{junk}: cannot be loaded as a plugin" in host.refusal("plugins", "list", "--plugin-path", "junk")
    library = next(line.split()[-1] for line in open("/proc/self/maps") if "/libm.so" in line)
    shutil.copy(library, junk)
    error = host("run", host.scenario(), env={"JOULIE_PLUGIN_PATH": "junk"}, status=2).stderr
    assert f"{junk}: not a plugin" in error


def test_every_command_and_plugin_explains_itself(host):
    rows = [line.split() for line in host("plugins", "list").stdout.splitlines()[1:-1]]
    for kind, name, *_ in rows:
        assert f"({kind})" in host("plugins", "describe", name).stdout
    for command in ["run", "validate", "plugins"] + [row[1] for row in rows if row[0] == "command"]:
        assert "--plugin-path" in host(*command.replace("plugins-", "plugins ").split(), "--help").stdout
    assert "noise_pct" in host("plugins", "describe", "heuristic").stdout


def test_several_bad_trace_lines_are_listed_together(host):
    scenario = host.scenario([])
    host.write("trace.jsonl", "\n".join([json.dumps(job("a")), json.dumps(job("a")), "{", "[]"]))
    error = host.refusal("validate", scenario)
    assert all(f"trace.jsonl:{line}" in error for line in (2, 3, 4))


def test_json_may_escape_any_character(host):
    name = "caf\u00e9 \U0001f50c\U0001f50b \\ud83d\\udd0c"
    scenario = host.write("s.json", json.dumps({"name": name, "duration": 1, "cluster": {"nodes": [plain_node()]}}))
    assert host.run(scenario).summary["scenario"] == name
