"""The power-compliance policy. A plain node draws 100 + 300 u f^2, so 292 W is f = 0.8 and 175 W is f = 0.5."""

import random

import pytest
from driver import CASES, ROOT, job, plain_node
from live_server import serve_fixture  # noqa: F401
from power_trees import CASE_ATTEMPTS, attempts, save, topology

POLICIES = {"full": 400, "mid": 292, "low": 175}
NODES = ["n-0", "n-1"]


def scenario(host, jobs, feeds, default="low", replicas=2, others=(), duration=None, **settings):
    policy = {"plugin": "power-compliance", "topology": save(host, topology(feeds, POLICIES, default)).name}
    nodes = [plain_node("n", replicas=replicas, profile={"cpuCapApplyTauMs": 0})]
    keys = {"sinks": [{"plugin": "csv", "events": True}]} | ({"duration": duration} if duration else {})
    return host.scenario(jobs, nodes, policies=[policy | {"default_policy": "full"} | settings, *others], **keys)


def simulate(host, jobs, site_w, **options):
    return host.run(scenario(host, jobs, {"site": (site_w, NODES)}, **options))


def whole(name, **fields):
    return job(name, cpu=16, **fields)


def summary(results, variant=None):
    return results.run(variant)["plugins"]["power-compliance"]


def column(results, name):
    return {key: float(row[name]) if name.endswith("_s") else row[name] for key, row in results.jobs().items()}


def test_the_case_falls_back_twice_and_is_slowed(host):
    results = host.run(CASES / "power-tree.yaml")
    (group,) = summary(results)["first_fallbacks"]
    assert attempts(group) == CASE_ATTEMPTS
    assert (group["applied_policy"], sorted(group["nodes"]), group["power_w"]) == (
        "Power-Saver",
        ["node-01", "node-02"],
        12500,
    )
    assert summary(results)["entities"]["pdu-a"]["peak_w"] == pytest.approx(12500)
    assert summary(results)["entities"]["site"]["demand_w"] == 20000
    # 6,250 W is f = 15/19, so 1,500 s of work take 1,900.
    assert column(results, "end_s") == pytest.approx({"train-1": 1910, "train-2": 1910})
    (event,) = [row for row in results.rows("events.csv") if row["kind"] == "power-fallback"]
    assert "short by 2,500 W" in event["detail"] and "short by 800 W" in event["detail"]


def test_a_fallback_slows_a_job_and_an_end_frees_power(host):
    results = simulate(host, [whole("first"), whole("second"), whole("third", submit=110)], 700)
    assert column(results, "power_policy") == {"first": "full", "second": "mid", "third": "full"}
    assert column(results, "end_s") == pytest.approx({"first": 100, "second": 125, "third": 210})
    assert [summary(results)[key] for key in ("granted", "fallbacks", "refusals")] == [2, 1, 0]


@pytest.mark.parametrize("settings", [{"strict": True}, {"ladder": ["full"]}])
def test_a_refused_job_waits_and_blocks_no_other(host, settings):
    jobs = [whole("first"), whole("waits", submit=10), whole("modest", submit=20, seconds=8, powerPolicy="mid")]
    results = simulate(host, jobs, 700, **settings)
    assert column(results, "start_s") == {"first": 0, "waits": 100, "modest": 20}
    assert float(results.jobs()["waits"]["power_wait_s"]) == 90
    assert (summary(results)["refusals"], summary(results)["waiting"]["total_s"]) == (1, 90)
    (event,) = [row for row in results.rows("events.csv") if row["kind"] == "power-refusal"]
    assert event["job_id"] == "waits" and "full: site is short by 100 W" in event["detail"]


def test_power_that_comes_free_opens_the_nodes_of_every_rack_again(host):
    # Each of the 13 racks has power for three of its ten nodes to run at full, and the site for 30 in all.
    racks = {f"r{rack}": (1750 + 3 * 225, [f"n-{10 * rack + i}" for i in range(10)]) for rack in range(13)}
    feeds = {"site": (130 * 175 + 30 * 225, list(racks))} | racks
    results = host.run(scenario(host, [whole(f"j{i}") for i in range(90)], feeds, replicas=130, strict=True))
    assert sorted(column(results, "start_s").values()) == [0] * 30 + [100] * 30 + [200] * 30
    assert summary(results)["excursions"]["count"] == 0


def test_a_job_that_can_never_have_its_power_stays_pending(host):
    results = simulate(host, [whole("greedy"), whole("modest", powerPolicy="mid")], 500, strict=True)
    assert results.run()["jobs"]["pending"] == summary(results)["waiting"]["never_started"] == 1


def test_a_job_goes_to_the_one_feed_with_room(host):
    nodes = [f"n-{index}" for index in range(60)]
    feeds = {"site": (1e6, ["tight", "roomy"]), "tight": (175 * 59, nodes[:59]), "roomy": (400, nodes[59:])}
    results = host.run(scenario(host, [whole("job")], feeds, replicas=60, strict=True))
    assert column(results, "node") == {"job": "n-59"} and summary(results)["refusals"] == 0


def test_a_gang_is_refused_as_a_whole(host):
    gang = [whole(name, workloadId="gang", gang=True) for name in "ab"]
    limits = [{"entity": "site", "at": 50, "limit_w": 800}]
    results = simulate(host, gang, 700, strict=True, limits=limits)
    assert column(results, "start_s") == {"a": 50, "b": 50} and summary(results)["refusals"] == 2


def test_jobs_on_one_node_share_its_group_until_the_last_ends(host):
    jobs = [job("a", cpu=8, powerPolicy="mid"), job("b", cpu=8, submit=1, seconds=300), whole("c", submit=2)]
    results = host.run(scenario(host, jobs, {"site": (400, ["n-0"])}, replicas=1))
    assert column(results, "power_policy") == {"a": "mid", "b": "mid", "c": "full"}


@pytest.mark.parametrize("cap_w, end_s", [(175, 200), (350, 125)])
def test_the_tighter_cap_wins(host, cap_w, end_s):
    timetable = {"plugin": "timetable", "steps": [{"at": 0, "action": "rapl.set_power_cap_watts", "value": cap_w}]}
    results = simulate(host, [whole("job", powerPolicy="mid")], 800, others=[timetable])
    assert column(results, "end_s")["job"] == pytest.approx(end_s)


def test_a_cut_takes_from_the_lowest_priority_and_gives_it_back(host):
    jobs = [whole("batch", seconds=300), whole("urgent", seconds=300, priority=5)]
    results = simulate(host, jobs, 800, limits=[{"entity": "site", "at": 100, "duration": 100, "limit_pct": 75}])
    assert column(results, "end_s") == pytest.approx({"batch": 350, "urgent": 300})
    assert [summary(results)[key] for key in ("steps_down", "steps_up")] == [2, 2]
    assert summary(results)["excursions"]["count"] == 0
    assert [float(row["power_limit_w"]) for row in results.rows("timeseries.csv")[1:5]] == [800, 600, 600, 800]


def test_equal_priorities_share_a_cut_and_an_end_lifts_the_other(host):
    jobs = [whole("short", seconds=180), whole("long", seconds=300)]
    results = simulate(host, jobs, 800, limits=[{"entity": "site", "at": 100, "limit_w": 600}])
    assert column(results, "end_s") == pytest.approx({"short": 200, "long": 320})


def test_room_that_the_first_in_line_cannot_use_goes_to_the_next(host):
    # 110 W come back: `urgent` needs 117 to rise, and `batch` 108.
    limits = [
        {"entity": "site", "at": 10, "duration": 90, "limit_w": 467},
        {"entity": "site", "at": 100, "limit_w": 577},
    ]
    jobs = [whole("batch", seconds=300), whole("urgent", submit=20, seconds=1000, priority=5)]
    assert column(simulate(host, jobs, 800, limits=limits), "end_s")["batch"] == pytest.approx(318)


def test_pods_that_end_together_free_their_node_once(host):
    jobs = [job(name, cpu=8) for name in "abcd"] + [whole("late", submit=200)]
    results = simulate(host, jobs, 700)
    assert column(results, "power_policy")["late"] == "full"
    assert summary(results)["entities"]["site"]["demand_w"] == 2 * POLICIES["low"]


def test_figures_are_the_same_whether_or_not_events_are_written(host):
    jobs = [whole(f"job-{i}", submit=7 * i, seconds=9) for i in range(9000)]
    limits = [
        {"entity": "a", "at": 500, "duration": 50, "lost": True},
        {"entity": "b", "at": 900, "duration": 30, "limit_w": 60},
    ]
    path = scenario(host, jobs, {"a": (600, NODES), "b": (600, NODES)}, limits=limits)
    loud = host.run(path)
    figures, samples = summary(loud), loud.rows("timeseries.csv")
    quiet = host.run(path, "--set", "sinks.0.events=false")
    assert figures["excursions"]["count"] > 0
    assert (summary(quiet), quiet.rows("timeseries.csv")) == (figures, samples)
    assert [float(row["power_draw_w"]) for row in samples] == pytest.approx(
        [float(row["it_power_w"]) for row in samples]
    )


def test_a_cut_lowers_idle_nodes_before_any_job(host):
    limits = [{"entity": "site", "at": 10, "duration": 50, "limit_w": 575}]
    results = simulate(host, [whole("job"), whole("late", submit=20, seconds=30)], 800, default="full", limits=limits)
    # `late` has 40 s at half speed, and the rest at full.
    assert column(results, "end_s") == pytest.approx({"job": 100, "late": 70})


def test_a_cut_below_the_ladder_is_an_excursion_and_stops_admission(host):
    limits = [{"entity": "site", "at": 20, "duration": 30, "limit_w": 250}]
    results = simulate(host, [whole("job"), whole("late", submit=30)], 800, limits=limits)
    expected = {"entity": "site", "start_s": 20, "length_s": 30, "peak_excess_w": 25, "excess_j": 750}
    assert summary(results)["excursions"]["first"] == [pytest.approx(expected)]
    assert summary(results)["entities"]["site"]["headroom_w"] == pytest.approx(-25)
    assert column(results, "start_s")["late"] == 50 and "foot of the ladder" in results.stderr


def test_a_lost_feed_moves_its_load_to_the_other(host):
    feeds = {"a": (600, NODES), "b": (600, NODES)}
    limits = [{"entity": "a", "at": 50, "duration": 50, "lost": True}]
    results = host.run(scenario(host, [whole("x"), whole("y")], feeds, limits=limits))
    assert column(results, "end_s") == pytest.approx({"x": 110, "y": 110})
    assert [summary(results)["entities"][name]["peak_w"] for name in "ab"] == pytest.approx([400, 584])


def test_the_trend_is_the_slope_of_the_draw(host):
    results = simulate(host, [whole("job", submit=1800, seconds=1800)], 800, duration=3600)
    site = summary(results)["entities"]["site"]
    # The line of best fit through a step at the middle rises by 1.5 times the step.
    assert [site[key] for key in ("mean_w", "peak_w", "headroom_w", "trend_w_per_h")] == pytest.approx(
        [350, 500, 300, 450]
    )


def test_a_measured_budget_admits_what_caps_would_refuse(host):
    jobs = [whole(name, utilization=0.2) for name in "ab"]
    assert column(simulate(host, jobs, 600, strict=True), "start_s") == {"a": 0, "b": 100}
    # Once `a` is seen to draw 160 W, the 400 W that `b` might draw fit in 95% of the limit, but not in 90%.
    measured = {"strict": True, "budget": "measured", "default": "full"}
    assert column(simulate(host, jobs, 600, **measured), "start_s") == {"a": 0, "b": 1}
    assert column(simulate(host, jobs, 600, **measured, margin_pct=10), "start_s") == {"a": 0, "b": 100}


@pytest.mark.parametrize(
    "site, settings, words",
    [
        ((300, NODES), {}, "site is short by 50 W"),
        ((800, ["n-0", "n1"]), {}, 'the cluster has no node "n1"; did you mean "n-1"'),
        ((800, NODES), {"default_policy": "ful"}, 'did you mean "full"'),
        ((800, NODES), {"limits": [{"entity": "sight", "at": 1, "limit_w": 1}]}, 'unknown entity "sight"'),
        ((800, NODES), {"limits": [{"entity": "site", "at": 1}]}, "give one of limit_w"),
        ((800, NODES), {"limits": [{"entity": "site", "at": 1, "lost": True}]}, "no feed left"),
    ],
)
def test_activation_refuses_what_cannot_work(host, site, settings, words):
    assert words in host.refusal("validate", scenario(host, [], {"site": site}, **settings))


def test_a_policy_below_the_hardware_and_an_unknown_one_are_refused(host):
    path = scenario(host, [whole("job", powerPolicy="turbo")], {"site": (800, NODES)})
    assert 'the job "job": powerPolicy: unknown policy "turbo"' in host.refusal("run", path)
    save(host, topology({"site": (800, NODES)}, POLICIES | {"trickle": 120}, "low"))
    assert '"trickle" is below what the hardware of "n-0" can hold' in host.refusal("validate", path)


def test_serve_refuses_a_posted_job_with_an_unknown_policy_and_goes_on(host, serve):
    server = serve(scenario(host, None, {"site": (800, NODES)}))
    good, bad = whole("good", powerPolicy="mid"), whole("bad", submit=50, powerPolicy="turbo")
    assert (
        'the job "bad": powerPolicy: unknown policy "turbo"' in server.post("/jobs", [good, bad], status=400)["error"]
    )
    server.post("/jobs", good)
    server.advance(200)
    assert column(server.stop(), "power_policy") == {"good": "mid"}


def test_serve_publishes_the_figures_as_metrics(host, serve):
    jobs = [whole("first"), whole("second"), whole("late", submit=110, seconds=10)]
    limits = [{"entity": "site", "at": 105, "limit_w": 250}]
    server = serve(scenario(host, jobs, {"site": (700, NODES)}, limits=limits))
    server.advance(115)
    expected = {"granted_total": 1, "fallbacks_total": 1, "refusals_total": 1, "waiting_pods": 1, "groups": 1}
    site = {"draw_watts": 275, "limit_watts": 250, "headroom_watts": -25, "peak_watts": 692, "excursions_total": 1}
    expected |= {name + '{entity="site"}': value for name, value in site.items()}
    metrics = server.metrics()
    assert {name: metrics["power_" + name] for name in expected} == pytest.approx(expected)


def random_scenario(host, rng, settle_ms):
    """Busy GPU nodes under two feeds, with gangs, priorities, a lost feed, and cuts that the ladder can meet."""
    count = rng.randint(4, 10)
    names = [f"n-{index}" for index in range(count)]
    floor_w = 700 * count
    feeds = {"site": (floor_w * rng.uniform(1.3, 1.8), ["a", "b"])}
    feeds |= {name: (floor_w * rng.uniform(1, 1.3), names) for name in "ab"}
    policies = {"p0": 1600, "p1": 1300, "p2": 1100, "p3": 850, "p4": 700}
    tree = topology(feeds, policies, rng.choice(["p3", "p4"]))
    jobs = []
    for index in range(60):
        gpus, size = rng.choice([0.5, 1, 2, 4, 4]), rng.choice([1, 1, 1, 2, 3])
        fields = {"submit": rng.uniform(0, 1500), "seconds": rng.uniform(20, 400), "priority": rng.randint(0, 2)}
        fields |= {"powerPolicy": rng.choice(["p0", "p0", "p1", "p3"]), "workloadId": f"w{index}", "gang": size > 1}
        jobs += [job(f"j{index}-{pod}", cpu=4 * gpus, gpu=gpus, **fields) for pod in range(size)]
    limits = [{"entity": "site", "limit_w": floor_w * rng.uniform(1, 1.3)} for _ in range(3)] + [
        {"entity": "a", "lost": True}
    ]
    limits = [change | {"at": rng.uniform(0, 1500), "duration": rng.uniform(50, 400)} for change in limits]
    policy = {
        "plugin": "power-compliance",
        "topology": save(host, tree).name,
        "limits": limits,
        "strict": rng.random() < 0.3,
    }
    profile = {"cpuCapApplyTauMs": settle_ms, "gpu": {"capApplyTauMs": settle_ms}}
    return host.scenario(jobs, [plain_node("n", replicas=count, gpu={"count": 4}, profile=profile)], policies=[policy])


@pytest.mark.parametrize("settle_ms, longest_s", [(0, 0), (250, 3)])
def test_under_caps_no_draw_is_over_its_limit_beyond_the_settling_time(host, settle_ms, longest_s):
    steps_down = excursions = 0
    for seed in range(15):
        results = host.run(random_scenario(host, random.Random(seed), settle_ms))
        found = summary(results)
        assert found["excursions"]["longest_s"] <= longest_s, seed
        assert found["entities"]["site"]["peak_w"] == pytest.approx(results.run()["peak_it_power_w"], abs=0.01), seed
        steps_down += found["steps_down"]
        excursions += found["excursions"]["count"]
    assert steps_down > 50 and (excursions > 0) == (settle_ms > 0)


def test_the_grid_event_example_meets_its_cut(host):
    results = host.run(ROOT / "configs" / "power-grid-event.yaml")

    def peak_in_the_event_w(variant):
        rows = results.rows("timeseries.csv", variant)
        return max(float(row["power_draw_w"]) for row in rows if 6 * 3600 < float(row["elapsed_sec"]) < 8 * 3600)

    assert summary(results, "by-caps")["steps_down"] == summary(results, "by-caps")["steps_up"] > 0
    assert peak_in_the_event_w("no-event") > 133000 >= max(map(peak_in_the_event_w, ("by-caps", "by-draw")))


def test_the_oversubscribed_example_does_more_work_under_the_same_feed(host):
    results = host.run(ROOT / "configs" / "power-oversubscribed.yaml")
    for variant in ("first-come", "even-caps", "by-draw"):
        assert results.run(variant)["work"]["gpu_units"] > 1.05 * results.run("for-peak")["work"]["gpu_units"]
        assert summary(results, variant)["entities"]["site"]["peak_w"] <= 190000
    folder = ROOT / "configs" / "power"
    assert "complies" in host("power", "check", folder / "site-48.yaml", "--devices", folder / "devices.yaml").stdout
