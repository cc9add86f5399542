"""The runs of a study share what one of them has read, and get the results that each would get alone."""

import ctypes
import json
import os
import shutil
import struct

import pytest
from driver import ROOT, files_of, job, plain_node

TRIAL = ROOT / "plugins" / "examples" / "trial"
GPU_NODES = [{"name": "g", "replicas": 2, "server": "NVIDIA DGX H100"}]
IN_ACCESS = 0x01
IN_OPEN = 0x20
IN_CLOSE_NOWRITE = 0x10


def workload(plugin, path, **keys):
    return {"workloads": [{"plugin": plugin, "path": path} | keys]}


def inventory(plugin, path):
    return {"cluster": {"inventories": [{"plugin": plugin, "path": path}]}}


# Each file, with the keys of a scenario that reads it. It has its text here, or else is among the plugins' examples.
READERS = {
    "jobs.jsonl": workload("jsonl", "jobs.jsonl"),
    "jobs.csv": workload("csv", "jobs.csv"),
    "jobs.swf": workload("swf", "jobs.swf"),
    "jobs.sacct": workload("sacct", "jobs.sacct"),
    "usage.csv": workload("swf", "jobs.swf", usage="usage.csv"),
    "alibaba-pods.csv": workload("alibaba-gpu", "alibaba-pods.csv"),
    "manifests.yaml": workload("manifests", "manifests.yaml"),
    "requests.csv": {"workloads": [{"plugin": "llm-serving", "model": "Qwen/Qwen3-8B", "requests": "requests.csv"}]},
    "alibaba-nodes.csv": inventory("alibaba-gpu", "alibaba-nodes.csv"),
    "joulie-nodes.yaml": inventory("joulie-inventory", "joulie-nodes.yaml"),
    "slurm.conf": inventory("slurm", "slurm.conf"),
    "parts.yaml": {"hardware": [{"plugin": "catalogue", "path": "parts.yaml"}]},
    "site.csv": {"facility": {"plugin": "chiller", "weather": "site.csv", "any_year": True}},
    "solar.csv": {"supply": [{"plugin": "generation", "path": "solar.csv", "any_year": True}]},
    "meter.csv": {"sinks": [{"plugin": "meter", "path": "meter.csv"}]},
    "faults.csv": {"policies": [{"plugin": "failures", "path": "faults.csv"}]},
}
TEXTS = {
    "jobs.csv": "id,submit,duration,cpus\na,0,600,4\nb,60,900,8\n",
    "usage.csv": "id,duration,cpu_utilization\n1,300,0.2\n1,300,0.9\n",
    "requests.csv": "time,prompt_tokens,output_tokens\n0,100,50\n7,300,20\n",
    "faults.csv": "node,start (min),end (min)\ng-0,10,20\n",
}


def opens_of(path, action):
    """How often the file is opened during `action()`."""
    libc = ctypes.CDLL(None)
    watcher = libc.inotify_init1(os.O_NONBLOCK)
    try:
        # Like events that follow each other are told as one, so reads and closings are asked for too.
        assert libc.inotify_add_watch(watcher, bytes(path), IN_OPEN | IN_ACCESS | IN_CLOSE_NOWRITE) >= 0
        action()
        return sum(mask == IN_OPEN for _, mask, _, _ in struct.iter_unpack("iIII", os.read(watcher, 1 << 16)))
    finally:
        os.close(watcher)


def prepare(host, name):
    shutil.copytree(TRIAL, host.folder, dirs_exist_ok=True)
    for file, text in TEXTS.items():
        host.write(file, text)
    return host.scenario(nodes=GPU_NODES, duration="1h", **READERS[name])


@pytest.mark.parametrize("name", READERS)
def test_more_runs_open_an_input_no_more_often_and_each_is_as_it_is_alone(host, name):
    scenario = prepare(host, name)
    alone = opens_of(host.folder / name, lambda: host.run(scenario, "--seeds", "3", out="alone"))
    together = opens_of(host.folder / name, lambda: host.run(scenario, "--seeds", "1-4", "--threads", "1"))
    assert together == alone
    threaded = host.run(scenario, "--seeds", "1-4", "--threads", "4", out="threaded")
    assert files_of(threaded.folder) == files_of(host.folder / "out")
    summary = json.loads((host.folder / "alone" / "summary.json").read_text())
    assert (threaded.summary["runs"][2], threaded.summary["inputs"]) == (summary["runs"][0], summary["inputs"])
    assert files_of(threaded.folder / "default" / "seed-3") == files_of(host.folder / "alone" / "default" / "seed-3")


def test_a_search_reads_its_trace_once(host):
    scenario = host.scenario([job("a"), job("b", submit=1000)])
    alone = opens_of(host.folder / "trace.jsonl", lambda: host.run(scenario))
    question = ["--vary", "workloads.0.arrival_scale=1..9:1", "--maximize", "simulated_s", "--json"]
    answers = []
    command = ["search", scenario, *question, "--require", "simulated_s<=5500", "--out", "found"]
    assert opens_of(host.folder / "trace.jsonl", lambda: answers.append(host(*command).stdout)) == alone
    assert json.loads(answers[0])["best"] == {"workloads.0.arrival_scale": 5}


def test_runs_with_other_settings_get_their_own_jobs(host):
    """The trace is a folder, and is large enough to be kept in a file."""
    for day in (0, 1):
        records = [job(f"j{day}-{i}", submit=10 * i + day, seconds=1) for i in range(3000)]
        host.write(f"days/{day}.jsonl", "".join(json.dumps(record) + "\n" for record in records))
    settings = {"A": {}, "B": {"arrival_scale": 0.3}, "C": {"window_start": 1005}, "D": {"window_end": 20}}
    variants = {name: workload("jsonl", "days", **keys) for name, keys in settings.items()}
    scenario = host.scenario(nodes=[plain_node()], variants=variants)
    together = host.run(scenario)
    assert [run["jobs"]["completed"] for run in together.summary["runs"]] == [6000, 6000, 5798, 4]
    for name in settings:
        assert host.run(scenario, "--variant", name, out=name).jobs(name) == together.jobs(name)


def test_a_stretch_past_ten_years_is_refused_whichever_run_reads_first(host):
    host.scenario([job("a", submit=1e6)])
    variants = {"A": {}, "B": workload("jsonl", "trace.jsonl", arrival_scale=1000)}
    scenario = host.scenario(duration=1, variants=variants, **workload("jsonl", "trace.jsonl"))
    error = host.refusal("run", scenario, "--threads", "1", "--out", "out")
    assert "trace.jsonl:1: the job arrives over 10 years" in error


@pytest.mark.parametrize(
    "name, other",
    [
        ("manifests.yaml", workload("manifests", "manifests.yaml", cpu_util_pct=80)),
        ("meter.csv", {"sinks": [{"plugin": "meter", "path": "meter.csv", "meter_shift_s": 900}]}),
        ("site.csv", {"facility": READERS["site.csv"]["facility"] | {"weather_timezone": "Asia/Tokyo"}}),
    ],
)
def test_a_variant_that_reads_a_file_in_another_way_is_as_it_is_alone(host, name, other):
    prepare(host, name)
    spec = {"containers": [{"resources": {"requests": {"cpu": 8}}}]}
    host.write("manifests.yaml", json.dumps({"kind": "Pod", "metadata": {"name": "p"}, "spec": spec}))
    host.write("site.csv", "Time,Temperature (°C)\n" + "".join(f"2025-01-01 {h:02}:00,{2 * h}\n" for h in range(24)))
    scenario = host.scenario(nodes=GPU_NODES, duration="1h", variants={"A": {}, "B": other}, **READERS[name])
    first, second = host.run(scenario, "--threads", "1").summary["runs"]
    assert second == host.run(scenario, "--variant", "B", out="alone").summary["runs"][0]
    assert (first["energy_j"], first["plugins"]) != (second["energy_j"], second["plugins"])
