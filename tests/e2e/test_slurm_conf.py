"""The slurm inventory."""

import pytest
import yaml

CONF = """\
ClusterName=site   # a comment
NodeName=DEFAULT Sockets=2 CoresPerSocket=8 ThreadsPerCore=2 RealMemory=64000
NodeName=c[1-2] Features=rome,ib
NodeName=c3 Features=milan \\
    CoreSpecCount=2 MemSpecLimit=4000
NodeName=g1 Gres=gpu:a100:2,gpu:a100_3g.20gb:4,shard:32
NodeName=g2 Gres=gpu:v100:2(S:0-1)
NodeSet=fast Feature=milan
PartitionName=DEFAULT State=UP
PartitionName=cpu Nodes=c[1-2],fast Default=YES
PartitionName=gpu Nodes=g[1-2]
PartitionName=all Nodes=ALL
"""


def scenario(host, conf, *jobs, **settings):
    """Each job runs for a minute, and gives its partition, its AllocTRES and its constraints."""
    host.write("slurm.conf", conf)
    rows = [f"{number}|2025-01-01T00:00:00|00:01:00|{job}\n" for number, job in enumerate(jobs)]
    host.write("jobs.sacct", "JobID|Submit|Elapsed|Partition|AllocTRES|Constraints\n" + "".join(rows))
    return host.scenario(
        cluster={"inventories": [{"plugin": "slurm", "path": "slurm.conf"} | settings]},
        workloads=[{"plugin": "sacct", "path": "jobs.sacct"}],
        sinks=[{"plugin": "csv", "nodes": True}],
        duration="10m",
    )


def places(host, conf, *jobs, **settings):
    """For each job, its node and the minute in which it starts; None if it never does."""
    rows = host.run(scenario(host, conf, *jobs, **settings)).jobs()
    rows = [rows[str(number)] for number in range(len(jobs))]
    return [(row["node"], float(row["start_s"]) / 60) if row["start_s"] else None for row in rows]


@pytest.mark.parametrize(
    "conf",
    [
        CONF,
        "\ufeff" + CONF.replace("\n", "\r\n").replace("\nPart", "\n\r\nPart"),
        CONF.lower().replace("=", " = ").replace("  ", "\t"),
    ],
    ids=["plain", "windows", "typed"],
)
def test_jobs_fill_their_partition_s_nodes(host, conf):
    jobs = ["cpu|cpu=32|"] * 3 + ["cpu|cpu=28,mem=60000M|", "gpu|cpu=1,gres/gpu=4|", "all|cpu=32|"]
    assert places(host, conf, *jobs) == [("c1", 0), ("c2", 0), ("c1", 1), ("c3", 0), ("g1", 0), ("g2", 0)]


def test_jobs_keep_their_features_and_their_type_of_gpu(host):
    jobs = ["all|cpu=1|milan", "all|cpu=32|ib&(rome|milan)", "gpu|cpu=1,gres/gpu:v100=1|", "all|cpu=1|ib&milan"]
    assert places(host, CONF, *jobs) == [("c3", 0), ("c1", 0), ("g2", 0), None]


@pytest.mark.parametrize(
    "line, cpus",
    [
        ("CPUs=12", 12),
        ("Procs=6", 6),
        ("Boards=2 SocketsPerBoard=2 CoresPerSocket=4", 16),
        ("CPUs=8 Sockets=2 CoresPerSocket=4 ThreadsPerCore=2", 8),
        ("CPUs=16 CpuSpecList=0-1,8", 13),
    ],
)
def test_a_node_s_cpus(host, line, cpus):
    assert places(host, f"NodeName=n {line}", f"p|cpu={cpus}|", "p|cpu=1|") == [("n", 0), ("n", 1)]


@pytest.mark.parametrize(
    "lines, second_start",
    [
        ("PartitionName=p Nodes=n", 1),
        ("PartitionName=p Nodes=n\nSelectTypeParameters=CR_Core", 0),
        ("PartitionName=p Nodes=n OverSubscribe=EXCLUSIVE\nSelectTypeParameters=CR_Core", 1),
        ("PartitionName=p Nodes=n\nSelectTypeParameters=CR_Core\nSelectType=select/linear", 1),
    ],
)
def test_jobs_share_a_node_as_slurm_lets_them(host, lines, second_start):
    conf = "NodeName=n CPUs=8 RealMemory=1000\n" + lines
    assert places(host, conf, *["p|cpu=1,mem=800M|"] * 2) == [("n", 0), ("n", second_start)]


def test_nodes_that_are_down_draw_nothing_and_those_that_drain_run_nothing(host):
    conf = 'NodeName=a State=FUTURE\nNodeName=b State=DRAIN\nNodeName=c,d,login\nDownNodes=c Reason="a fan"\n'
    conf += "PartitionName=p Nodes=a,b,c,d"
    results = host.run(scenario(host, conf, *["p|cpu=1|"] * 4))
    assert [row["node"] for row in results.rows("nodes.csv")] == ["b", "d", "login"]
    assert {row["node"] for row in results.jobs().values()} == {"d"}
    assert sorted(places(host, conf, *["p|cpu=1|"] * 4, ignore_states=True)) == [(name, 0) for name in "abcd"]


def test_the_hardware_is_that_of_the_same_nodes_written_by_hand(host):
    conf = "NodeName=c Sockets=2 CoresPerSocket=64\nNodeName=g[1-2] Sockets=1 CoresPerSocket=96 Gres=gpu:big:4\n"
    conf += "NodeName=m Sockets=1 CoresPerSocket=64 Gres=gpu:a100_1g.10gb:14\nPartitionName=p Nodes=ALL"
    hardware = [{"gpu_type": "big", "gpu": "NVIDIA H100 SXM", "cpu": "AMD EPYC 9654"}, {"cpu": "AMD EPYC 7763"}]
    read = host.run(scenario(host, conf, hardware=hardware)).run()
    genoa, milan = ({"model": f"AMD EPYC {number}", "sockets": 1} for number in (9654, 7763))
    nodes = [
        {"name": "c", "cpu": milan | {"sockets": 2}},
        {"name": "g", "replicas": 2, "cpu": genoa, "gpu": {"model": "NVIDIA H100 SXM", "count": 4}},
        {"name": "m", "cpu": milan, "gpu": {"model": "A100", "count": 2}},
    ]
    assert read["energy_j"] == pytest.approx(host.simulate(nodes=nodes, duration="10m").run()["energy_j"])


def test_an_include_is_found_beside_a_copy_of_the_file(host):
    host.write("site.d/nodes.conf", "NodeName=n CPUs=4")
    assert places(host, "ClusterName=site\nInclude /no/such/etc/%c.d/nodes.conf", "p|cpu=4|") == [("n", 0)]


@pytest.mark.parametrize(
    "conf, message",
    [
        ("ClusterName=x", "no line defines a node"),
        ("NodeName=n RealMemroy=4", 'slurm.conf:1: RealMemroy: unknown key; did you mean "RealMemory"'),
        ("NodeName=n RealMemory=64G", "expected a whole number from 1, in MiB"),
        ("NodeName=n\n  CPUs=4", "slurm.conf:2: CPUs: this belongs on a line of NodeName"),
        ("NodeName=a, b", "a list has no blanks"),
        ("NodeName=n[1-2]\nNodeName=n2", '"n2" is also at'),
        ("NodeName=n\nPartitionName=p Nodes=m", "slurm.conf:2: Nodes: no NodeName or NodeSet"),
        ("NodeName=n Gres=gpu:mystery:2", '"hardware" can name the model'),
        ("NodeName=n[1-3000000]", "the limit of 2,000,000 nodes"),
        ("Include slurm.conf", "includes itself"),
        ("Include nodes.conf", "copy it beside"),
    ],
)
def test_faults_are_named(host, conf, message):
    assert message in host.refusal("validate", scenario(host, conf))


def test_a_hardware_entry_must_choose_a_node(host):
    hardware = [{"partition": "gpus", "cpu": "AMD EPYC 7763"}]
    assert "matches this entry" in host.refusal("validate", scenario(host, CONF, hardware=hardware))


def test_cloud_nodes_are_asked_about(host):
    conf = "NodeName=c CPUs=4\nNodeName=burst CPUs=4 State=CLOUD\nPartitionName=p Nodes=ALL"
    jobs = ["p|cpu=4|"] * 2
    assert "slurm.conf:2: State=CLOUD" in host.refusal("run", scenario(host, conf, *jobs))
    assert places(host, conf, *jobs, cloud_nodes="omit") == [("c", 0), ("c", 1)]
    assert places(host, conf, *jobs, cloud_nodes="keep") == [("c", 0), ("burst", 0)]


@pytest.mark.parametrize("kind", ["a100_1g.20gb", "a100-40gb_1g.10gb"])
def test_a_slice_with_a_quarter_of_the_memory_is_a_quarter_of_a_board(host, kind):
    conf = f"NodeName=g CPUs=32 Gres=gpu:{kind}:16\nPartitionName=p Nodes=ALL"
    starts = places(host, conf, *[f"p|cpu=1,gres/gpu:{kind}=1|"] * 17)
    assert starts == [("g", 0)] * 16 + [("g", 1)]


def test_the_lighter_of_like_nodes_is_filled_first(host):
    conf = "NodeName=a CPUs=4 Weight=100\nNodeName=b CPUs=4 Weight=1\nPartitionName=p Nodes=ALL"
    assert places(host, conf, "p|cpu=4|", "p|cpu=4|") == [("b", 0), ("a", 0)]


def test_a_job_takes_the_lightest_node_that_it_fits_on_although_a_heavier_is_fuller(host):
    conf = """\
NodeName=last CPUs=2 Weight=INFINITE
NodeName=heavy CPUs=8 Weight=100
NodeName=light[1-2] CPUs=4 Weight=0
NodeName=plain CPUs=4
PartitionName=p Nodes=ALL
"""
    sizes = [6, 2, 1, 4, 2, 2, 2, 2]
    nodes = ["heavy", "light1", "light1", "light2", "plain", "plain", "heavy", "last"]
    assert places(host, conf, *[f"p|cpu={cpus}|" for cpus in sizes]) == [(node, 0) for node in nodes]


def test_weights_order_the_nodes_of_a_large_cluster(host):
    weights = {f"n{number}": number * 37 % 200 for number in range(200)}
    conf = "".join(f"NodeName={name} CPUs=2 Weight={weight}\n" for name, weight in weights.items())
    taken = places(host, conf + "PartitionName=p Nodes=ALL", *["p|cpu=1|"] * 400)
    assert [weights[node] for node, _ in taken] == [number // 2 for number in range(400)]


@pytest.mark.parametrize("light, heavy", [(8, 16), (16, 8)])
def test_suspend_time_wakes_the_lightest_node(host, light, heavy):
    conf = f"NodeName=heavy CPUs={heavy} Weight=9\nNodeName=light CPUs={light}\nPartitionName=p Nodes=ALL"
    path = host.folder / scenario(host, conf, "p|cpu=1|")
    with (host.folder / "jobs.sacct").open("a") as log:
        log.write("late|2025-01-01T00:05:00|00:01:00|p|cpu=1|\n")
    sleeping = yaml.safe_load(path.read_text()) | {"policies": [{"plugin": "idle-sleep", "suspend_time": 60}]}
    path.write_text(yaml.safe_dump(sleeping))
    late = host.run(path).jobs()["late"]
    assert late["node"] == "light" and float(late["start_s"]) > 300


def test_a_weight_that_is_no_number_is_refused(host):
    conf = "NodeName=a[1-2] CPUs=4\nPartitionName=p Nodes=ALL"
    path = scenario(host, conf, "p|cpu=1|", "p|cpu=1|", hardware=[{"labels": {"slurm/weight": "10k"}}])
    assert 'node "a1": the label slurm/weight must be a number, not "10k"' in host.refusal("run", path)


@pytest.mark.parametrize("setting", ["MaxCPUsPerNode=2", "State=INACTIVE"])
def test_a_partition_s_limit_that_is_not_simulated_is_named(host, setting):
    conf = f"NodeName=a CPUs=4\nPartitionName=p Nodes=ALL {setting}"
    assert f"{setting} is not simulated" in host.run(scenario(host, conf, "p|cpu=1|")).stderr
