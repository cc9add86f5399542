"""Input past a limit is refused before it takes memory, and input below one takes no more than it needs."""

import gzip
import json
import os
import re
import subprocess

import pytest
from driver import BINARY, ROOT, job, plain_node
from live_server import serve_fixture  # noqa: F401

CAP_MIB = 256
NODE = "duration: 1h\ncluster: {nodes: [{name: n, cpu: {cores: 16}}]}\n"


@pytest.fixture(scope="module")
def unsanitized():
    if re.search(rb"__[at]san_init", BINARY.read_bytes()):
        pytest.skip("a sanitizer reserves more address space than any memory cap allows")


@pytest.fixture
def capped(host, unsanitized):
    """Runs the host under a memory cap, and gives what it wrote to standard error."""

    def run(*arguments, status=2, mib=CAP_MIB):
        command = ["prlimit", f"--as={mib << 20}", "--core=0", BINARY, *map(str, arguments)]
        process = subprocess.run(command, cwd=host.folder, capture_output=True, text=True, timeout=120)
        assert process.returncode == status, process.stderr
        assert status == 0 or not (host.folder / "out").exists()
        return process.stderr

    return run


def sweep(points):
    return f"sweep: {{cluster.base_speed: {list(range(1, points + 1))}}}\n"


def variants(count):
    return "variants:\n" + "".join(f"  v{i}: {{}}\n" for i in range(count))


def nodes(*replicas, **cluster):
    entries = [plain_node(f"n{i}", replicas=count) for i, count in enumerate(replicas)]
    return json.dumps({"duration": 1, "cluster": {"nodes": entries} | cluster})


TRIPLING = "a0: &a0 [1]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}, *a{i}]\n" for i in range(40))
DOCUMENTS = {
    "lists": ("a: " + "[" * 5_000_000, "nested over 64 deep"),
    "maps": ('{"a":' * 1_000_000, "nested over 64 deep"),
    "blocks": ("- " * 1_000_000, "nested over 64 deep"),
    "aliases": (TRIPLING, "aliases expand to over 500000 values"),
    "aliased-keys": (f"a: &a\n  ? {'k' * 500_000}\n  : 1\nb: [{'*a,' * 5000}]", "aliases expand"),
}
SCENARIOS = DOCUMENTS | {
    "replicas": (nodes(2_000_001), "must be at most 2000000"),
    "nodes": (nodes(1_500_000, 1_500_000), "nodes[1]: the cluster would pass the limit of 2000000 nodes"),
    "sweep": (NODE + sweep(10_001), "limit of 10000 combinations"),
    "runs": (NODE + sweep(10_000) + variants(101), "limit of 1000000 runs"),
    "samples": (NODE.replace("1h", "365d") + "sample_interval: 1s", "more than 20000000 samples"),
    "duration": (NODE.replace("1h", "3700d"), "duration: must be at most"),
    "facility": (NODE + "facility_interval: 1ms", "facility_interval: must be at least 1 s"),
    "operator": (NODE + "operator_interval: 1ms", "operator_interval: must be at least 1 s"),
    "synthetic": (
        NODE.replace("1h", "365d") + "workloads: [{plugin: synthetic, mean_inter_arrival_sec: 0.0001}]",
        "limit of 10,000,000,000 workloads",
    ),
}


@pytest.mark.parametrize("case", SCENARIOS)
def test_a_scenario_past_a_limit_is_refused(host, capped, case):
    text, message = SCENARIOS[case]
    host.write("s.yaml", text)
    assert message in capped("run", "s.yaml", "--out", "out")
    assert case in DOCUMENTS or message in capped("validate", "s.yaml")


@pytest.mark.parametrize(
    "options, message",
    [
        (["--seeds", "1-101"], "1 (variants) x 101 (seeds) x 10000 (sweep points)"),
        (["--seeds", "0-100000"], "limit of 100000 seeds"),
        (["--set", "a=" + "[" * 100_000], "nested over 64 deep"),
        (["--set", "a." * 50_000 + "a=1"], "nested over 64 deep"),
    ],
    ids=["runs", "seeds", "value", "path"],
)
def test_options_past_a_limit_are_refused(host, capped, options, message):
    labels = {f"label-{i}": "x" for i in range(500)}
    host.write("s.yaml", NODE.replace("name: n", f"name: n, labels: {json.dumps(labels)}") + sweep(10_000))
    assert message in capped("run", "s.yaml", "--out", "out", *options)


DOCUMENT_READERS = {
    "include": "include=[input.yaml]",
    "manifests": "workloads=[{plugin: manifests, path: input.yaml}]",
    "inventory": "cluster.inventories=[{plugin: joulie-inventory, path: input.yaml}]",
    "classes": "cluster.node_classes=input.yaml",
    "catalogue": "hardware=[{plugin: catalogue, path: input.yaml}]",
    "topology": "policies=[{plugin: power-compliance, topology: input.yaml}]",
}


@pytest.mark.parametrize("reader", DOCUMENT_READERS)
def test_every_reader_of_documents_holds_their_limits(host, capped, reader):
    assignment = DOCUMENT_READERS[reader]
    host.write("s.yaml", NODE + ("include: input.yaml" if reader == "include" else ""))
    command = ["run", "s.yaml", "--out", "out"] + ([] if reader == "include" else ["--set", assignment])
    text, message = DOCUMENTS["lists"]
    host.write("input.yaml", text)
    assert message in capped(*command)
    mib = 1024 if reader == "manifests" else 256
    os.truncate(host.folder / "input.yaml", (mib << 20) + 1)
    assert f"input.yaml: larger than the limit of {mib} MiB" in capped(*command)


@pytest.mark.parametrize("case", [*DOCUMENTS, "values"])
def test_manifests_past_a_limit_are_refused(host, capped, case):
    many_values = f"{{kind: Pod, metadata: {{name: p}}, spec: {{a: [{'1,' * 500_000}]}}}}"
    text, message = DOCUMENTS.get(case, (many_values, "the limit of 500,000 values"))
    host.write("input.yaml", text)
    host.write("s.yaml", NODE + "workloads: [{plugin: manifests, path: input.yaml}]")
    assert re.search(rf"input.yaml:\d+: .*{message}", capped("run", "s.yaml", "--out", "out"))


def test_a_large_manifest_fits_in_little_memory(host, capped):
    variables = [{"name": f"V{i}", "value": "x"} for i in range(100)]
    container = {"name": "c", "env": variables, "resources": {"requests": {"cpu": "1m"}}}
    pods = [{"kind": "Pod", "metadata": {"name": f"p{i}"}, "spec": {"containers": [container]}} for i in range(2000)]
    host.write("input.json", json.dumps({"items": pods, "kind": "List"}))
    host.write("s.yaml", NODE + "workloads: [{plugin: manifests, path: input.json}]")
    capped("validate", "s.yaml", status=0, mib=128)
    assert (host.folder / "input.json").stat().st_size > 6e6


def gzipped(head, rows, times):
    """A file of `rows` so many `times`, which is quick to write."""
    return gzip.compress(head.encode()) + gzip.compress(rows.encode()) * times


def record(**fields):
    return lambda: json.dumps(job("a", seconds=2e8, **fields)).encode()


JSONL = "workloads=[{plugin: jsonl, path: input}]"
LLM = "workloads=[{plugin: llm-serving, model: Qwen/Qwen3-8B, "
SLURM = "cluster.inventories=[{plugin: slurm, path: input}]"
PERIOD = "{from: '08:00', price_per_mwh: 1},"
EVENT = "{at: 1h, duration: 1h, limit_w: 1000},"
# Each has a --set, a function that gives the file "input", and the message.
INPUTS = {
    "usage": (
        "workloads=[{plugin: swf, path: s.yaml, usage: input}]",
        lambda: gzipped("id,duration,cpu_utilization\n", "1,1,0\n1,1,1\n" * 1000, 501),
        'input:1000002: the load of job "1" changes over a million times',
    ),
    "a job of sacct --json": (
        "workloads=[{plugin: sacct, path: input}]",
        lambda: gzipped('{"jobs": [{"name": "', "x" * (1 << 20), 257),
        "a job is larger than the limit of 256 MiB",
    ),
    "faults": (
        "policies=[{plugin: failures, path: input}]",
        lambda: gzipped("node,start (h),end (h)\n", "n,1,2\n" * 1000, 1001),
        "up to 2 million starts and ends",
    ),
    "meter": (
        "sinks=[{plugin: meter, path: input}]",
        lambda: gzipped("elapsed_sec,power_w\n", "0,1\n" * 100_000, 54),
        "input:5300002: over 5300000 rows",
    ),
    "a phase": (JSONL, record(phases=[{"seconds": 0.0001}, {"seconds": 1}]), "0.001"),
    "changes of phase": (JSONL, record(phases=[{"seconds": 1}, {"seconds": 0.5}]), "over 100 million times"),
    "checkpoints": (JSONL, record(checkpointIntervalSec=1), "over 100 million checkpoints"),
    "tokens": (
        LLM + "requests: input}]",
        lambda: b"time,prompt_tokens,output_tokens\n0,10000001,1\n",
        "input:2: a count of tokens must be from 0 to 10 million",
    ),
    "replicas": (LLM + "rate_per_s: 1, replicas: 20001}]", bytes, "must be at most 20000"),
    "includes of slurm.conf": (SLURM, lambda: b"Include empty\n" * 1001, "the limit of 1,000 files"),
    "partitions": (
        SLURM,
        lambda: b"NodeName=a\n" + b"".join(b"PartitionName=p%d Nodes=ALL\n" % i for i in range(1001)),
        "input:1002: PartitionName: the file passes the limit of 1,000 partitions",
    ),
    "node sets": (
        SLURM,
        lambda: b"NodeName=a\n" + b"".join(b"NodeSet=s%d Nodes=a\n" % i for i in range(10_001)),
        "input:10002: NodeSet: the file passes the limit of 10,000 node sets",
    ),
    "exclude_nodes": (
        "policies=[{plugin: idle-sleep, exclude_nodes: [a, 'n[1-4000000]']}]",
        bytes,
        "the limit of 4,000,000 names",
    ),
    "periods": (f"supply=[{{plugin: tariff, currency: EUR, periods: [{PERIOD * 101}]}}]", bytes, "at most 100 periods"),
    "events": (f"policies=[{{plugin: demand-response, events: [{EVENT * 1001}]}}]", bytes, "at most 1,000 events"),
    "ramp_windows": (f"ramp_windows={list(range(1, 12))}", bytes, "at most 10 windows"),
}


@pytest.mark.parametrize("case", INPUTS)
def test_an_input_past_a_limit_is_refused(host, case):
    assignment, content, message = INPUTS[case]
    host.write("s.yaml", NODE)
    host.write("empty", "")
    (host.folder / "input").write_bytes(content())
    assert message in host.refusal("run", "s.yaml", "--out", "out", "--set", assignment)


@pytest.mark.parametrize(
    "options, message",
    [
        (["--vary", "duration=1..2", "--vary", "sample_interval=1..2", "--vary", "facility_interval=1..2"], "two"),
        (["--vary", "duration=1..2:1e-10"], "the limit is a billion steps"),
        (["--vary", "duration=1..2", "--confirm", "1001"], "must be at most 1000"),
    ],
)
def test_a_search_past_a_limit_is_refused(host, options, message):
    host.write("s.yaml", NODE)
    assert message in host.refusal("search", "s.yaml", "--minimize", "energy_j.it", *options)


def test_too_many_runs_of_a_language_model_are_refused(host):
    head = "model,gpu,gpus,batch,joules_per_token,tokens_per_s\n"
    (host.folder / "runs.csv").write_bytes(gzipped(head, "m,H100,1,8,1,300\n" * 1000, 101))
    assert "runs.csv:100002: the limit is 100,000 rows" in host.refusal("calibrate", "llm", "runs.csv")


def test_a_site_with_too_many_types_of_node_is_not_calibrated(host):
    host.write("meter.csv", "elapsed_sec,power_w\n0,5000\n1800,6000\n")
    types = [plain_node(f"n{i}", profile={"pMaxW": 400 + i}) for i in range(33)]
    scenario = host.scenario([job("a", seconds=3600)], types)
    assert "33 types of node, and the limit is 32" in host.refusal(
        "calibrate", "site", scenario, "--meter", "meter.csv"
    )


def test_a_deep_query_and_too_many_controls_are_refused(host, serve):
    server = serve(host.scenario())
    assert "nested over 100 deep" in str(server.get(f"/api/v1/query?query={'(' * 101}1{')' * 101}", status=400))
    assert "limit of 100000 controls" in str(server.post("/control", [{}] * 100_001, status=400))


def test_too_long_a_message_from_python_is_refused(host):
    host.write("mine.py", "import os, struct\nos.write(3, struct.pack('Q', 2**30 + 1))\n")
    scenario = host.scenario(duration=1, policies=[{"plugin": "python", "path": "mine.py"}])
    assert "over the limit of 1 GiB" in host("run", scenario, "--out", "out", status=1).stderr


LINE_READERS = [
    *(f"workloads=[{{plugin: {name}, path: input.gz}}]" for name in ("jsonl", "swf", "sacct", "alibaba-gpu")),
    "workloads=[{plugin: csv, path: input.gz, columns: {id: a, submit: b, start: c, end: d, cpus: e}}]",
    "facility={plugin: chiller, weather: input.gz}",
    "facility={plugin: pue-proxy, carbon: input.gz}",
]


def test_every_reader_of_lines_refuses_a_gigabyte_on_one(host, capped):
    (host.folder / "input.gz").write_bytes(gzip.compress(b"x" * (1 << 20)) * 1024)
    host.write("s.yaml", NODE)
    commands = [["run", "s.yaml", "--out", "out", "--set", assignment] for assignment in LINE_READERS]
    for command in commands + [["calibrate", "gpu", "input.gz"], ["traceextract", "--in", "input.gz"]]:
        assert "input.gz:1: the line is longer than the limit of 1 MiB" in capped(*command), command


def test_a_deep_record_and_a_deep_topology_are_refused(host, capped):
    host.write("deep.json", '{"a":' + "[" * 400_000 + "]" * 400_000 + "}\n")
    assert "64" in capped("traceextract", "--in", "deep.json")
    assert "nested more than 64 deep" in capped("power", "check", "deep.json")


def test_an_inventorys_nodes_count_with_the_others(host, capped):
    entry = {"node_name_prefix": "g", "replicas": 1_500_000, "cpu": "AMD EPYC 9654", "cpu_sockets": 2}
    host.write("inventory.yaml", json.dumps({"nodes": [entry]}))
    host.write("s.yaml", nodes(1_500_000, inventories=[{"plugin": "joulie-inventory", "path": "inventory.yaml"}]))
    assert "limit of 2000000 nodes" in capped("run", "s.yaml", "--out", "out")


@pytest.mark.parametrize("kind, key", [("Deployment", "replicas"), ("Job", "completions")])
def test_manifests_of_too_many_pods_are_refused(host, capped, kind, key):
    spec = {key: 10**9, "template": {"spec": {"containers": [{"name": "c"}]}}}
    host.write("m.json", json.dumps({"kind": kind, "metadata": {"name": "many"}, "spec": spec}))
    host.write("s.yaml", NODE + "workloads: [{plugin: manifests, path: m.json}]")
    assert "limit of 2,000,000 pods" in capped("run", "s.yaml", "--out", "out")


@pytest.mark.parametrize(
    "text",
    [
        "a: " + "".join(f"&a{i} [" for i in range(60)) + "1," * 50_000 + "]" * 60,
        "a:\n" + "".join(" " * i + "k" * 100 + ":\n" for i in range(1, 60)) + " " * 60 + f"x: [{'1,' * 50_000}]",
    ],
    ids=["anchors within anchors", "long paths"],
)
def test_nesting_does_not_multiply_a_documents_memory(host, capped, text):
    host.write("s.yaml", NODE + text)
    assert "a: unknown key" in capped("validate", "s.yaml")


def test_brackets_within_text_are_no_nesting(host):
    assert host.simulate(duration=1, name="[" * 5000).summary["scenario"] == "[" * 5000


def test_an_anchor_within_a_merged_map_can_be_used_later(host):
    text = "duration: 1\ncluster: {nodes: [{<<: {cpu: &cpu {cores: 7}}, name: a}, {name: b, cpu: *cpu}]}"
    folder = host.run(host.write("s.yaml", text)).folder
    assert (folder / "scenario.yaml").read_text().count("cores: 7") == 2


def test_short_intervals_and_many_samples_take_no_memory(host, capped):
    intervals = {"sample_interval": 1, "operator_interval": 1, "facility_interval": 1}
    scenario = host.scenario([job("a")], [plain_node(replicas=100)], duration="3d", sinks=[], **intervals)
    capped("run", scenario, "--out", "out", status=0, mib=96)


@pytest.mark.parametrize(
    "text, culprit",
    [
        (nodes(2_000_000), "error: out of memory"),
        (f"a: [{'1,' * 2_000_000}]", "error: s.yaml: out of memory"),
        (NODE + "workloads: [{plugin: synthetic, gpu_ratio: 0, mean_inter_arrival_sec: 0.0001}]", "out of memory"),
    ],
    ids=["nodes", "document", "backlog"],
)
def test_running_out_of_memory_below_the_limits_is_told(host, capped, text, culprit):
    host.write("s.yaml", text)
    assert culprit in capped("run", "s.yaml", "--out", "out", status=1, mib=80)


def test_the_page_of_limits_states_the_figures_that_refusals_give():
    page = (ROOT / "docs" / "reference" / "limits.md").read_text().replace(",", "")
    for case in ("lists", "aliases", "nodes", "sweep", "runs", "samples", "synthetic"):
        figure = re.findall(r"\d+", SCENARIOS[case][1].replace(",", ""))[-1]
        assert re.search(rf"\| {figure}\b", page), case
