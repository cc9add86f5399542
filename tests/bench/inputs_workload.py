"""Writes the inputs of the section `inputs`: a small study for each kind of input, and large Kubernetes manifests."""

import argparse
import json
import random
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import yaml  # type: ignore

Object = dict[str, Any]

START = datetime(2025, 1, 1)
PLAIN_NODES = [{"name": "n", "replicas": 4, "cpu": {"cores": 64}, "memory": "512Gi"}]
NAMED_NODES = [{"name": "n", "replicas": 4, "cpu": {"model": "AMD EPYC 9654"}, "gpu": {"model": "NVIDIA H100 NVL"}}]


def date(seconds: float) -> str:
    return (START + timedelta(seconds=seconds)).isoformat()


def jsonl_row(number: int, submit: int, seconds: int) -> str:
    template = {"requests": {"cpu": "4", "memory": "8Gi"}}
    work = {"cpuUnits": 4 * seconds}
    return json.dumps({"jobId": f"j{number}", "submitTimeOffsetSec": submit, "podTemplate": template, "work": work})


# For each reader of traces: its header, and a job's row from its number, its submit time and its run time.
TRACES: dict[str, tuple[str, Callable[[int, int, int], str]]] = {
    "jsonl": ("", jsonl_row),
    "csv": ("id,submit,duration,cpus\n", lambda n, at, s: f"j{n},{date(at)},{s},4"),
    "swf": ("", lambda n, at, s: f"{n} {at} 0 {s} 4 -1 -1 4 7200 -1 1 1 1 -1 1 -1 -1 -1"),
    "sacct": ("JobID|Submit|ElapsedRaw|AllocTRES\n", lambda n, at, s: f"{n}|{date(at)}|{s}|cpu=4,mem=8G,node=1"),
    "alibaba-gpu": (
        "name,cpu_milli,memory_mib,num_gpu,gpu_milli,qos,creation_time,deletion_time,scheduled_time\n",
        lambda n, at, s: f"p{n},4000,8192,0,0,LS,{at},{at + s},{at}",
    ),
}


def pod(number: int, whole: bool) -> Object:
    """With `whole`, it has what kubectl shows of a running pod. Otherwise it has the least that is simulated."""
    container: Object = {"name": "main", "resources": {"requests": {"cpu": "100m", "memory": "256Mi"}}}
    metadata: Object = {"name": f"web-{number}", "namespace": f"team-{number % 20}"}
    result = {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": {"containers": [container]}}
    if not whole:
        return result
    app = f"app-{number // 10}"
    owner = {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": f"{app}-5d9c7", "controller": True}
    metadata |= {"labels": {"app": app, "pod-template-hash": "5d9c7"}, "ownerReferences": [owner]}
    metadata |= {"uid": f"{number:032x}", "resourceVersion": str(number), "creationTimestamp": date(number) + "Z"}
    container |= {"image": f"example.org/{app}:1.2.3", "ports": [{"containerPort": 8080, "protocol": "TCP"}]}
    container["env"] = [{"name": f"SETTING_{i}", "value": f"value-{i}"} for i in range(8)]
    conditions = ["Initialized", "Ready", "ContainersReady", "PodScheduled"]
    status = [{"type": kind, "status": "True", "lastTransitionTime": date(number) + "Z"} for kind in conditions]
    return result | {"status": {"phase": "Running", "qosClass": "Burstable", "conditions": status}}


def node(number: int, whole: bool) -> Object:
    room = {"cpu": "64", "memory": "512Gi", "pods": "110"}
    labels = {"kubernetes.io/hostname": f"node-{number}", "topology.kubernetes.io/zone": f"zone-{number % 3}"}
    status: Object = {"allocatable": room}
    if whole:
        labels |= {f"feature.node.kubernetes.io/cpu-cpuid.FLAG{i}": "true" for i in range(40)}
        images = [{"names": [f"example.org/app-{i}@sha256:{i:064x}"], "sizeBytes": 10**8 + i} for i in range(20)]
        status |= {"capacity": dict(room), "images": images}
    metadata = {"name": f"node-{number}", "labels": labels}
    return {"apiVersion": "v1", "kind": "Node", "metadata": metadata, "status": status}


def manifest_text(make: Callable[[int], Object], form: str, size: float) -> Iterator[str]:
    """Gives about `size` bytes, as "documents", as a YAML "list" or as "json"."""
    head, between, tail = {
        "documents": ("", "---\n", ""),
        "list": ("apiVersion: v1\nitems:\n", "", "kind: List\n"),
        "json": ('{"apiVersion": "v1", "items": [\n', ",\n", '\n], "kind": "List"}\n'),
    }[form]
    yield head
    number = 0
    while size > 0:
        item: Any = [make(number)] if form == "list" else make(number)
        text = json.dumps(item, indent=4) if form == "json" else yaml.dump(item, Dumper=yaml.CSafeDumper)
        yield (between if number > 0 else "") + text
        size -= len(text)
        number += 1
    yield tail


def write_scenario(out: Path, name: str, **keys: Any) -> None:
    scenario = {"name": name, "duration": "1h", "cluster": {"nodes": PLAIN_NODES}} | keys
    (out / f"{name}.yaml").write_text(yaml.safe_dump(scenario))


def write_studies(out: Path, jobs: int) -> None:
    """Each run simulates only the first hour of its inputs, so reading them is most of its cost."""
    few = [{"plugin": "synthetic", "jobs": 5}]
    write_scenario(out, "plain", workloads=few)
    write_scenario(out, "catalogues", workloads=few, cluster={"nodes": NAMED_NODES})
    for plugin, (header, row) in TRACES.items():
        draw = random.Random(1)
        rows = (row(number, 60 * number, draw.randrange(60, 3600)) + "\n" for number in range(1, jobs + 1))
        (out / f"{plugin}.txt").write_text(header + "".join(rows))
        write_scenario(out, plugin, workloads=[{"plugin": plugin, "path": f"{plugin}.txt"}])
    (out / "pods.txt").write_text("".join(manifest_text(lambda number: pod(number, True), "list", 20 * jobs)))
    write_scenario(out, "manifests", workloads=[{"plugin": "manifests", "path": "pods.txt"}])
    hours = "".join(f"{date(3600 * hour)}Z,{200 + hour % 24}\n" for hour in range(jobs))
    (out / "carbon.csv").write_text("time,carbon intensity (gCO2/kWh)\n" + hours)
    write_scenario(out, "series", workloads=few, facility={"plugin": "fixed-pue", "pue": 1.2, "carbon": "carbon.csv"})


def write_manifest(out: Path, kind: str, form: str, megabytes: float) -> None:
    make = pod if kind.endswith("pods") else node
    with (out / "objects.txt").open("w") as file:
        file.writelines(manifest_text(lambda number: make(number, not kind.startswith("bare")), form, megabytes * 1e6))
    entry = [{"plugin": "manifests", "path": "objects.txt"}]
    if make is pod:
        nodes = [PLAIN_NODES[0] | {"replicas": 500}]
        write_scenario(out, "objects", duration="1m", cluster={"nodes": nodes}, workloads=entry)
    else:
        write_scenario(out, "objects", duration="1m", cluster={"inventories": entry})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--jobs", type=int, default=20_000, help="the rows of each study's input")
    parser.add_argument("--manifest", choices=["pods", "nodes", "bare-pods", "bare-nodes"], help="write only this")
    parser.add_argument("--form", choices=["documents", "list", "json"], default="list")
    parser.add_argument("--megabytes", type=float, default=42)
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    if options.manifest:
        write_manifest(options.out, options.manifest, options.form, options.megabytes)
    else:
        write_studies(options.out, options.jobs)


if __name__ == "__main__":
    main()
