"""The manifests source and inventory."""

import json

import pytest
import yaml
from driver import FAULTS, TEST_PLUGINS, plain_node
from manifests import autoscaler, bare_pod, batch, controller, deployment, node, template
from manifests import KOORDINATOR, column, run_case, scenario_of, services, simulate, simulate_dump, steps
from pytest import approx


def busy_cores(results):
    return [round(16 * float(row["cluster_cpu_util"]), 6) for row in results.rows("timeseries.csv")]


def owned(pod, kind, name, **labels):
    pod["metadata"]["ownerReferences"] = [{"kind": kind, "name": name}]
    pod["metadata"]["labels"] = labels
    return pod


def with_class(pod, name):
    pod["metadata"]["annotations"]["joulie.io/workload-class"] = name
    return pod


def test_a_deployment_with_no_utilisation_runs_at_an_assumed_five_percent(host):
    results = simulate(host, [deployment("web", replicas=2, cpu=4)])
    assert column(results, "state") == {"web-0": "running", "web-1": "running"}
    assert set(busy_cores(results)) == {0.4}
    assert "assumed 5%" in results.stderr


def test_another_kind_is_skipped_with_one_line(host):
    others = [{"kind": "Service", "metadata": {"name": name}} for name in ("front", "back")]
    results = simulate(host, [deployment("web", cpu_util_pct=10), *others])
    (line,) = results.stderr.splitlines()
    assert 'skipped Service "front" and 1 more' in line and "objects.yaml:" in line
    assert results.run()["jobs"]["skipped"] == 2


def test_another_groups_job_is_skipped_with_a_note(host):
    results = run_case(host, "manifest-kind-of-another-group")
    assert list(results.jobs()) == ["web-0", "web-1"]
    assert 'skipped Job.batch.volcano.sh "train"' in results.stderr


def test_no_kind_of_another_group_is_taken_for_ours(host):
    def of_group(api_version, thing):
        return thing | {"apiVersion": api_version}

    pod = bare_pod("cache-0")
    pod["metadata"]["ownerReferences"] = [{"apiVersion": "apps.kruise.io/v1", "kind": "StatefulSet", "name": "cache"}]
    objects = [
        of_group("v1", node("real")),
        of_group("longhorn.io/v1beta2", node("disk")),
        of_group("apps.kruise.io/v1", controller("StatefulSet", "other", template())),
        of_group("resources.teleport.dev/v1", {"kind": "AccessList", "metadata": {"name": "staff"}}),
        of_group("apps/v1", controller("StatefulSet", "cache", template(), replicas=0)),
        of_group("extensions/v1beta1", deployment("old")),
        pod,
    ]
    results = simulate_dump(host, objects)
    assert column(results, "node") == {"old-0": "real", "cache-0": "real"}
    assert len(results.rows("nodes.csv")) == 1 and results.run()["jobs"]["skipped"] == 3


def test_a_name_may_be_generated(host):
    results = run_case(host, "manifest-generate-name")
    assert (results.run()["jobs"]["completed"], results.run()["work"]["cpu_units"]) == (3, approx(1800))
    twins = [batch("") | {"metadata": {"generateName": "render-"}} for _ in range(2)]
    assert list(simulate(host, twins).jobs()) == ["render-00001-0", "render-00002-0"]


def test_a_misspelt_key_is_asked_about(host):
    error = host.refusal("run", FAULTS / "files" / "manifest-replica-typo" / "scenario.yaml", "--out", "out")
    assert "m.yaml:6" in error and 'did you mean "replicas"?' in error


def test_a_node_runs_no_more_pods_than_it_allows(host):
    jobs = run_case(host, "node-pod-limit").run()["jobs"]
    assert (jobs["running"], jobs["pending"]) == (17, 8)
    results = simulate_dump(host, [node("a", pods="2"), batch("work", pods=3, cpu=1)])
    assert column(results, "start_s") == {"work-0": "0", "work-1": "0", "work-2": "100"}


def test_a_fake_nodes_own_taint_keeps_no_pod_off(host):
    fake = node("fake", spec={"taints": [{"key": "kwok.x-k8s.io/node", "value": "fake", "effect": "NoSchedule"}]})
    assert column(simulate_dump(host, [fake, bare_pod("p")]), "node") == {"p": "fake"}


def test_the_annotation_states_a_class(host):
    assert column(run_case(host, "manifests-class"), "class") == {"p": "performance"}
    pods = [with_class(bare_pod("idle", cpu_util_pct=1), "Performance"), bare_pod("plain", cpu_util_pct=1)]
    pods += [with_class(bare_pod("busy", cpu_util_pct=100), "standard"), bare_pod("guessed", cpu_util_pct=100)]
    seen = column(simulate(host, pods, classifier={"plugin": "heuristic"}), "classified_as")
    assert seen == {"idle": "performance", "plain": "standard", "busy": "standard", "guessed": "performance"}


def test_an_assumed_load_is_classified_without_noise(host):
    def classes(source=None, **hints):
        pods = [deployment("web", replicas=60, cpu="100m", **hints)]
        return set(column(simulate(host, pods, source=source), "classified_as").values())

    assert len(classes(cpu_util_pct=65)) == 2
    assert len(classes({"cpu_util_pct": 65})) == 1


def test_a_policy_sees_a_pods_namespace_type_and_role(host):
    annotated = bare_pod("annotated", workloadId="w", workloadType="training", podRole="worker")
    annotated["metadata"]["namespace"] = "ml"
    labelled = deployment("labelled")
    labelled["spec"]["template"]["metadata"]["labels"] = {"sim.joulie.io/pod-role": "ps"}
    scenario = scenario_of(host, [annotated, labelled], policies=["choosy"])
    results = host.run(scenario, "--plugin-path", TEST_PLUGINS / "engine")
    assert column(results, "seen") == {"annotated": "ml/w/training/worker", "labelled-0": "default///ps"}


def test_what_koordinators_webhook_refuses_does_not_run(host):
    results = run_case(host, "koord-webhook")
    assert set(column(results, "state").values()) == {"unschedulable"}
    rules = column(results, "refusal")
    assert "a BE pod must have koord-mid, koord-batch or koord-free priority" in rules["be-no-priority"]
    assert "an LSR pod must have koord-prod priority" in rules["lsr-no-priority"]
    assert "label it koordinator.sh/qosClass: BE" in rules["batch-no-label"]


def test_what_koordinators_webhook_admits_runs(host):
    by_number = bare_pod("by-number", qos="LSR", spec={"priorityClassName": None, "priority": 9500})
    by_label = bare_pod("by-label", qos="BE", spec={"priorityClassName": None})
    by_label["metadata"]["labels"]["koordinator.sh/priority-class"] = "koord-free"
    pods = [by_number, by_label, bare_pod("mid", qos="BE", priority="koord-mid"), bare_pod("lse", qos="LSE")]
    assert list(column(simulate(host, pods, allocator=KOORDINATOR), "state").values()) == ["running"] * 4


@pytest.mark.parametrize(
    "spell",
    [
        lambda objects: json.dumps({"kind": "List", "items": objects}, indent=4),
        lambda objects: yaml.safe_dump({"kind": "List", "items": objects}),
        lambda objects: json.dumps({"kind": "DeploymentList", "items": [item | {"kind": None} for item in objects]}),
        lambda objects: "\ufeff---\n" + yaml.safe_dump_all(objects).replace("\n", "\r\n") + "---\r\n# end\r\n",
        lambda objects: "\n".join(json.dumps(item, indent="\t") for item in objects),
        lambda objects: " ".join(json.dumps(item | {"note": '"}{'}) for item in objects) + "\n\t",
        lambda objects: "\t" + "\r\n  ".join(json.dumps([item]) for item in objects),
        lambda objects: json.dumps([item | {"note": "\U0001f600"} for item in objects], separators=(",", ":")),
        lambda objects: json.dumps([item | {"note": "\x7f\x85\x9d\u2028"} for item in objects], ensure_ascii=False),
        lambda objects: f"base: &base {json.dumps(objects[0])}\nkind: List\nitems:\n- *base\n- <<: *base\n"
        + f"  metadata: {json.dumps(objects[1]['metadata'])}\n  spec: {json.dumps(objects[1]['spec'])}\n",
        lambda objects: yaml.safe_dump_all(objects).replace("'25'", "25 %").replace("replicas: 1", "replicas: 1.0"),
    ],
)
def test_every_wrapping_gives_the_same(host, spell):
    results = simulate(host, spell([deployment("a", cpu_util_pct=25), deployment("b", cpu="500m", cpu_util_pct=25)]))
    assert (list(results.jobs()), busy_cores(results)[0]) == (["a-0", "b-0"], 0.625)


LISTED = "items:\n- kind: Secret\n- kind: Pod\n  metadata: {name: p}\n  spec:\n%s\nkind: List\n"


@pytest.mark.parametrize(
    "spec, message",
    [
        ("    containers:\n    - resource: {}", ":7: items[1].spec.containers[0].resource: unknown key"),
        ("    a: 1\n    a: 2", ':7: the key "a" appears twice'),
        (
            "    a: 'open",
            ":8: not valid YAML: found unexpected end of stream while scanning a quoted scalar that starts on line 6",
        ),
        ("\ta: 1", ":6: not valid YAML"),
        ("    a:\u00a01\n", ':6: "a:\u00a01" holds a no-break space'),
        ("    a: *b", ':6: not valid YAML: no anchor before it is named "b"'),
        ("    a: &a [*a]", ":6: an alias may not refer to what holds it"),
        ("    <<: 1", ":6: expected a map to merge"),
    ],
)
def test_a_fault_within_a_list_has_its_line(host, spec, message):
    assert "objects.yaml" + message in host.refusal("run", scenario_of(host, LISTED % spec), "--out", "out")


def test_nodes_keep_their_order_and_their_lines_beyond_the_first_thousand(host):
    names = [f"n{i}" for i in range(2500)]
    lines = [json.dumps(node(name)) for name in names]
    results = simulate_dump(host, "\n".join(lines), duration=1, workloads=[])
    assert [row["node"] for row in results.rows("nodes.csv")] == names
    host.write("objects.yaml", "\n".join(lines[:1500] + lines[:1] + lines[1500:]))
    assert 'objects.yaml:1501: name: another node is named "n0"' in host.refusal("run", "scenario.yaml", "--out", "bad")


def test_the_output_of_kubectl_counts_each_pod_once_and_on_its_node(host):
    replica = {"pod-template-hash": "5d4f"}
    objects = [
        node("a", labels={"kubernetes.io/hostname": "a.internal"}, spec={"unschedulable": True}),
        node("b", **{"nvidia.com/gpu": "2"}, labels={"nvidia.com/gpu.product": "NVIDIA-L40S"}),
        node("c", spec={"taints": [{"key": "dedicated", "value": "db", "effect": "NoSchedule"}]}),
        deployment("web", replicas=2),
        owned(controller("ReplicaSet", "web-5d4f", template(), replicas=2), "Deployment", "web", **replica),
        *[owned(bare_pod(f"web-5d4f-{n}", spec={"nodeName": n}), "ReplicaSet", "web-5d4f", **replica) for n in "ac"],
        bare_pod("done") | {"status": {"phase": "Succeeded"}},
        controller("DaemonSet", "agent", template(cpu="100m")),
        deployment("model", limits={"nvidia.com/gpu": 1}),
    ]
    results = simulate_dump(host, objects)
    nodes = {"web-5d4f-a": "a", "web-5d4f-c": "c", "agent-a": "a", "agent-b": "b", "model-0": "b"}
    assert column(results, "node") == nodes
    assert {name: each["pods"] for name, each in services(results).items()} == {"web": 2, "agent": 2, "model": 1}
    assert [row["gpu_model"] for row in results.rows("nodes.csv")] == ["", "NVIDIA L40S", ""]


def test_containers_sidecars_and_init_containers_add_up_as_in_kubernetes(host):
    def container(cpu, **fields):
        return {"name": "c", "resources": {"limits": {"cpu": cpu}}} | fields

    def cores(first_init):
        inits = [container(first_init), container(1, restartPolicy="Always")]
        spec = {"containers": [container(2), container("500m")], "initContainers": inits}
        return busy_cores(simulate(host, [deployment("web", spec=spec, cpu_util_pct=100)]))[0]

    assert (cores(3), cores(5)) == (3.5, 5)


def test_a_pods_own_limit_stands_in_for_a_request_only_if_no_container_has_one(host):
    whole = {"resources": {"limits": {"cpu": 8}}}
    pods = [deployment(name, cpu=cpu, spec=whole, cpu_util_pct=100) for name, cpu in (("asks", 2), ("silent", None))]
    assert busy_cores(simulate(host, pods))[0] == 2 + 8


def test_an_unknown_annotation_warns_once_with_a_suggestion(host):
    pods = [bare_pod(name, cpu_util_pct=10, cpu_utl_pct=50, colour="red", jobId=name) for name in "ab"]
    pods[1]["metadata"]["annotations"]["Sim.Joulie.io/start"] = "5"
    unlike, near, capitals = simulate(host, pods).stderr.splitlines()
    assert "objects.yaml:" in near and 'did you mean "cpu-util-pct"?' in near
    assert "colour" in unlike and "expected one of: cpu-util-pct" in unlike and "lower case" in capitals


def test_a_daemon_set_tolerates_what_its_controller_adds(host):
    taints = {
        "pressed": "memory-pressure:NoSchedule",
        "lost": "unreachable:NoExecute",
        "cut": "network-unavailable:NoSchedule",
    }
    nodes = [plain_node(name, taints=[f"node.kubernetes.io/{taint}"]) for name, taint in taints.items()]
    daemons = [controller("DaemonSet", name, template(spec={"hostNetwork": name == "net"})) for name in ("log", "net")]
    assert set(simulate(host, daemons, nodes).jobs()) == {
        "log-pressed",
        "log-lost",
        "net-pressed",
        "net-lost",
        "net-cut",
    }


def test_the_owner_that_controls_a_pod_covers_it(host):
    pod = bare_pod("db-0")
    owners = [{"kind": "ConfigMap", "name": "notes"}, {"kind": "StatefulSet", "name": "db", "controller": True}]
    pod["metadata"]["ownerReferences"] = owners
    assert list(simulate(host, [controller("StatefulSet", "db", template(), replicas=3), pod]).jobs()) == ["db-0"]


def test_the_lowest_of_several_default_priorities_holds(host):
    def priority(value, default):
        return {"kind": "PriorityClass", "metadata": {"name": f"p{value}"}, "value": value, "globalDefault": default}

    pods = [deployment("plain", cpu=16), deployment("named", cpu=16, priority="p5")]
    results = simulate(host, [priority(1, True), priority(5, False), priority(9, True), *pods])
    assert column(results, "node") == {"plain-0": "", "named-0": "solo"}


def test_a_job_runs_its_completions_in_waves(host):
    work = batch("work", pods=2, duration="1m", start=10)
    work["spec"]["completions"] = 3
    assert column(simulate(host, [work]), "end_s") == {"work-0": "70", "work-1": "70", "work-2": "130"}


def test_selectors_priority_classes_and_namespaces(host):
    urgent = {"kind": "PriorityClass", "metadata": {"name": "urgent"}, "value": 10}
    pods = [deployment("web", cpu=16, spec={"nodeSelector": {"zone": 2}}, priority=name) for name in (None, "urgent")]
    pods[1]["metadata"]["namespace"] = "shop"
    results = simulate(host, [*pods, urgent], [plain_node("one"), plain_node("two", labels={"zone": 2})])
    assert column(results, "node") == {"default/web-0": "", "shop/web-0": "two"}
    assert services(results)["default/web"]["over_target_pct"] == 100


def test_a_day_cycle_peaks_at_its_time_of_day(host):
    load = {"load": {"low_pct": 10, "high_pct": 50, "peak_at": "18h"}}
    keys = {"duration": "1d", "sample_interval": "6h", "start": "2025-01-01T06:00:00Z"}
    assert busy_cores(simulate(host, [deployment("web", cpu=10)], source=load, **keys)) == [1, 3, 5, 3, 1]


@pytest.mark.parametrize(
    "text", ["cpu\n10\n50\n", "cpu\n0.1\n0.5\n", "Load\n\nmem;CPU\r\n3;0,1\r\n4;0,5\r\n", "cpu\n10 %\n50%\n"]
)
def test_a_curve_from_a_file_repeats(host, text):
    host.write("load.csv", text)
    source = {"load": {"path": "load.csv", "column": "cpu"}}
    assert busy_cores(simulate(host, [deployment("web", cpu=10)], source=source, sample_interval=300)) == [
        1,
        5,
        1,
        5,
        5,
    ]


def test_an_autoscaler_spreads_the_same_load_over_more_pods(host):
    objects = [deployment("web", replicas=2, cpu=2), autoscaler("web", 1, 3, 50)]
    results = simulate(host, objects, source=steps(host, 20, 50, 100, 20), duration=350, sample_interval=100)
    assert [int(row["pods_running"]) for row in results.rows("timeseries.csv")] == [1, 2, 3, 1, 1]
    assert busy_cores(results) == approx([0.8, 2, 4, 0.8, 0.8])


@pytest.mark.parametrize(
    "objects, keys, message",
    [
        ([deployment("web")], {"duration": None}, "give the scenario a duration"),
        ([deployment("web", cpu="two")], {}, "expected a quantity"),
        ([deployment("web", limits={"cpu": 1})], {}, "may not be above its limit"),
        ([deployment("web", cpu_util_pct="high")], {}, "expected a number"),
        ([deployment("web", replicas=-1)], {}, "replicas: expected a whole number"),
        ([deployment("web", replicas=10**9)], {}, "limit of 2,000,000 pods"),
        ([deployment("web"), deployment("web")], {}, 'a pod named "web-0" too'),
        ([deployment("web") | {"kind": "deployment"}], {}, 'write it as "Deployment"'),
        ([deployment("web", spec={"tolerations": [{"operator": "Is"}]})], {}, "tolerations.operator"),
        ([deployment("web") | {"kind": "Deploymnet"}], {}, 'write it as "Deployment"'),
        ([deployment("web") | {"replicas": 3}], {}, 'this belongs under "spec"'),
        ([deployment("web", spec={"nodeselector": {"a": "b"}})], {}, 'did you mean "nodeSelector"?'),
        ([deployment("web", spec={"containers": [{"resource": {}}]})], {}, 'did you mean "resources"?'),
        ([deployment("web", spec={"containers": [{"resources": {"request": {}}}]})], {}, 'did you mean "requests"?'),
        ([deployment("web", limits={"cpus": 2})], {}, 'did you mean "cpu"?'),
        ([deployment("web", limits={"nvidia.com/gpus": 1})], {}, 'did you mean "nvidia.com/gpu"?'),
        ([controller("Job", "work", template(), replicas=2)], {}, 'did you mean "parallelism"?'),
        ([with_class(bare_pod("p"), "performace")], {}, 'did you mean "performance"?'),
        ([{"metadata": {"name": "web"}}], {}, 'add the key "kind"'),
        ("NAME READY STATUS\nweb 1/1 Running\n", {}, "kubectl get -o yaml"),
    ],
)
def test_a_fault_is_named_with_its_place(host, objects, keys, message):
    error = host.refusal("run", scenario_of(host, objects, **keys), "--out", "out")
    assert message in error and "objects.yaml:" in error


@pytest.mark.parametrize(
    "text, message",
    [("time,cpu\n0,10\n3600,20\n", 'add "step"'), ("cpu\n0.5\n1.5\n", 'add "unit"'), ("cpu\n10\nn/a\n", "load.csv:3")],
)
def test_an_unclear_curve_is_refused(host, text, message):
    host.write("load.csv", text)
    source = {"load": {"path": "load.csv", "column": "cpu"}}
    assert message in host.refusal("validate", scenario_of(host, [deployment("web")], source=source))


def apart(name, replicas, selector, app="web", topology="kubernetes.io/hostname", kind=deployment, **pod):
    term = {"labelSelector": selector, "topologyKey": topology}
    affinity = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}
    workload = kind(name, None, replicas, spec={"affinity": affinity}, **pod)
    workload["spec"]["template"]["metadata"]["labels"] = {"app": app}
    return workload


def packed(host, objects):
    return simulate(host, objects, [plain_node("n", replicas=3)], scorers=["most-allocated"])


WEB = {"matchLabels": {"app": "web"}}


@pytest.mark.parametrize(
    "selector",
    [WEB, {"matchExpressions": [{"key": "app", "operator": "In", "values": ["db", "web"]}]}],
)
def test_replicas_with_an_anti_affinity_are_not_packed(host, selector):
    results = packed(host, [apart("web", 2, selector), apart("canary", 2, selector, cpu=1)])
    assert sorted(column(results, "node").values()) == ["", "n-0", "n-1", "n-2"]
    assert "not simulated" not in results.stderr


def test_a_replica_takes_the_node_that_another_has_left(host):
    results = packed(host, [apart("work", 5, WEB, kind=batch)])
    assert sorted(float(start) for start in column(results, "start_s").values()) == [0, 0, 0, 100, 100]


@pytest.mark.parametrize("keys", [{"app": "db"}, {"topology": "topology.kubernetes.io/zone"}])
def test_another_anti_affinity_is_said_not_to_hold(host, keys):
    results = packed(host, [apart("web", 3, WEB, **keys)])
    assert len(set(column(results, "node").values())) == 1 and "podAntiAffinity" in results.stderr


@pytest.mark.parametrize("succeeded, live, starts", [(0, 1, [0, 100, 200, 300, 400]), (4, 0, [0]), (4, 1, [0])])
def test_a_live_job_runs_what_it_has_left(host, succeeded, live, starts):
    job = batch("work") | {"status": {"succeeded": succeeded, "active": 1}}
    job["spec"]["completions"] = 5
    pod = owned(bare_pod("work-x", duration=100, spec={"restartPolicy": "Never"}), "Job", "work")
    results = simulate(host, [job] + [pod] * live)
    assert sorted(map(float, column(results, "start_s").values())) == approx(starts, abs=1)


def listening(workload, *ports, key="hostPort"):
    workload["spec"]["template"]["spec"]["containers"][0]["ports"] = [{"containerPort": 1, key: port} for port in ports]
    return workload


@pytest.mark.parametrize(
    "others, running",
    [
        ([], 2),
        ([listening(deployment("b", replicas=2), 443, 80)], 2),
        ([listening(deployment("b", replicas=2), 81)], 4),
        ([listening(deployment("b", replicas=2), 80, key="containerPort")], 4),
        ([listening(deployment("b", replicas=2, spec={"hostNetwork": True}), 80, key="containerPort")], 2),
        ([listening(controller("DaemonSet", "b", template()), 9100)], 4),
    ],
)
def test_pods_that_share_a_host_port_do_not_share_a_node(host, others, running):
    results = simulate_dump(host, [node("m"), node("n"), listening(deployment("a", replicas=3), 80), *others])
    assert list(column(results, "state").values()).count("running") == running
