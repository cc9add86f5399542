"""The utility's cuts: cases worked by hand, and a cluster like that of Emerald AI's trial."""

import re
import statistics

import pytest
from driver import job, plain_node

GPU = {"count": 4, "vendor": "nvidia"}
EVENT = {"at": "2h", "duration": "1h", "notice": "10m"}


def respond(*events, **keys):
    return [{"plugin": "demand-response", "events": [EVENT | event for event in events]} | keys]


def events(results, variant=None):
    return results.run(variant)["plugins"]["demand-response"]["events"]


def grid_w(results, variant=None):
    return {float(row["elapsed_sec"]): float(row["grid_power_w"]) for row in results.rows("timeseries.csv", variant)}


def steepest_w(power_w):
    values = list(power_w.values())
    return max(abs(after - before) for before, after in zip(values, values[1:]))


def steady(host, policies, jobs=None, **keys):
    """Ten busy nodes of 400 W, which idle at 100 W."""
    jobs = jobs or [job(f"j{i}", cpu=16, seconds=1e6) for i in range(10)]
    defaults = {"duration": "4h", "facility": {"plugin": "fixed-pue", "pue": 1.5}, "policies": policies}
    return host.simulate(jobs, [plain_node(replicas=10)], **defaults | keys)


def test_a_cut_is_a_share_of_the_hour_before_the_notice(host):
    # Half of the nodes work for only the second half of that hour: 1.5 x (2500 + 4000) / 2 W.
    jobs = [job(f"j{i}", 4800 * (i % 2), 16, 1e6) for i in range(10)]
    (event,) = events(steady(host, respond({"cut_pct": 20}), jobs))
    assert (event["baseline_w"], event["target_w"]) == pytest.approx((4875, 3900))
    assert event["mean_w"] == pytest.approx(0.985 * 3900, rel=0.003)
    assert event["met"] and event["time_over_s"] == 0


def test_power_falls_and_returns_within_the_ramp_limit(host):
    results = steady(host, respond({"cut_pct": 25}, ramp_w_per_s=10), sample_interval="1s")
    power_w = grid_w(results)
    assert steepest_w(power_w) <= 10
    assert [power_w[6600], power_w[11400]] == pytest.approx([6000, 6000])
    assert max(power_w[second] for second in range(7200, 10801)) <= 4500


def test_a_notice_that_is_too_short_for_the_ramp_misses_the_start(host):
    # 1500 W at 9.5 W/s take 158 s, of which the notice gives 60.
    results = steady(host, respond({"cut_pct": 25, "notice": "60s"}, ramp_w_per_s=10), sample_interval="1s")
    assert events(results)[0]["time_over_s"] == pytest.approx(98, abs=10)
    assert results.run()["plugins"]["demand-response"]["largest_ramp_w_per_s"] <= 10
    assert "broke the 25% cut at 2 h" in results.stdout


def test_a_target_below_idle_power_is_missed_and_the_jobs_resume(host):
    results = steady(host, respond({"limit_w": 1000}))
    (event,) = events(results)
    assert (event["met"], event["time_over_s"], event["mean_w"]) == (False, 3600, pytest.approx(1500))
    assert grid_w(results)[4 * 3600] == pytest.approx(6000)


def test_a_battery_that_covers_the_cut_spares_the_jobs(host):
    supply = [{"plugin": "battery", "capacity_kwh": 2, "power_kw": 2}]
    results = steady(host, respond({"cut_pct": 25}, ramp_w_per_s=10), supply=supply, sample_interval="1s")
    assert events(results)[0]["met"] and events(results)[0]["mean_w"] == pytest.approx(4500)
    assert results.run()["work"]["cpu_units"] == pytest.approx(160 * 4 * 3600)
    assert steepest_w({t: w for t, w in grid_w(results).items() if t < 12000}) <= 10


def test_a_small_battery_lasts_the_event_and_caps_do_the_rest(host):
    supply = [{"plugin": "battery", "capacity_kwh": 0.5, "power_kw": 2}]
    results = steady(host, respond({"cut_pct": 25}), supply=supply)
    given_w = [float(row["battery_power_w"]) for row in results.rows("timeseries.csv")]
    assert events(results)[0]["met"] and min(given_w[120:179]) > 400
    assert results.run()["plugins"]["battery"]["lowest_charge_pct"] < 5


def test_lower_priorities_and_less_sensitive_jobs_give_way_first(host):
    memory_bound = {"workloadProfile": {"cpuUtilization": 1, "memoryIntensity": 0.85}}
    jobs = [job(f"plain{i}", cpu=16, seconds=1e6) for i in range(4)]
    jobs += [job(f"memory{i}", cpu=16, seconds=1e6, **memory_bound) for i in range(4)]
    jobs += [job(f"urgent{i}", cpu=16, seconds=1e6, priority=1, **memory_bound) for i in range(2)]
    results = steady(host, respond({"cut_pct": 20}), jobs)
    assert events(results)[0]["met"]
    cut, free = results.jobs(), steady(host, [], jobs).jobs()
    lost_j = {name: float(free[name]["energy_j"]) - float(cut[name]["energy_j"]) for name in cut}
    assert lost_j["memory0"] > lost_j["plain0"] and lost_j["urgent0"] == pytest.approx(0, abs=1)


@pytest.mark.parametrize("logs_events", [False, True])
def test_while_jobs_are_suspended_only_a_higher_priority_starts(host, logs_events):
    jobs = [job(f"j{i}", cpu=16, seconds=1e6) for i in range(9)]
    jobs += [job(f"low{i}", 7300 + i, seconds=10) for i in range(3)] + [job("high", 7400, seconds=10, priority=1)]
    sinks = [{"plugin": "csv", "events": logs_events}]
    rows = steady(host, respond({"cut_pct": 40}, min_cap_pct=90), jobs, sinks=sinks).jobs()
    assert float(rows["high"]["start_s"]) == pytest.approx(7400, abs=20)
    assert [float(rows[f"low{i}"]["start_s"]) for i in range(3)] == pytest.approx([10800] * 3, abs=20)


def test_a_protected_job_is_never_touched(host):
    jobs = [job(f"j{i}", cpu=16, seconds=1e6, priority=i // 5) for i in range(10)]
    (event,) = events(steady(host, respond({"limit_w": 0}, protect_priority=1), jobs))
    assert event["mean_w"] == pytest.approx(1.5 * (5 * 400 + 5 * 100))


def test_overlapping_events_each_get_their_target_and_their_verdict(host):
    policies = respond({"limit_w": 5000}, {"limit_w": 4000, "at": "150m", "duration": "10m"}, ramp_w_per_s=10)
    results = steady(host, policies, sample_interval="1s")
    power_w = grid_w(results)
    assert [event["met"] for event in events(results)] == [True, True] and steepest_w(power_w) <= 10
    assert [power_w[t] for t in (8000, 9300, 10500)] == pytest.approx([4925, 3940, 4925], rel=0.005)


def test_a_long_notice_costs_no_work_before_the_ramp(host):
    gpt = {"plugin": "training", "nodes": 2, "run_time": "9d", "checkpoint_interval": "10m", "checkpoint_time": "30s"}
    variants = {"free": {}, "cut": {"policies": respond({"at": "5h", "notice": "4h", "limit_w": 0})}}
    nodes = [{"name": "dgx", "replicas": 2, "server": "NVIDIA DGX A100"}]
    results = host.simulate(None, nodes, duration="6h", workloads=[gpt], variants=variants)
    assert list(grid_w(results, "cut").values())[:285] == list(grid_w(results, "free").values())[:285]
    assert results.run("cut")["plugins"]["demand-response"]["suspensions_at_checkpoint"] == 1


def test_others_use_the_power_of_a_job_that_restarts_and_the_target_holds(host):
    gpt = {"plugin": "training", "nodes": 8, "run_time": "9d", "restart_time": "10m"}
    evict = {"plugin": "timetable", "steps": [{"at": "130m", "action": "job.evict", "jobs": "a"}]}
    nodes = [{"name": "dgx", "replicas": 16, "server": "NVIDIA DGX H100"}]
    keys = {"duration": "3h", "workloads": [gpt | {"id": "a"}, gpt | {"id": "b"}]}
    results = host.simulate(None, nodes, policies=[evict, *respond({"cut_pct": 40}, margin_pct=0.5)], **keys)
    (event,) = events(results)
    assert event["met"] and grid_w(results)[135 * 60] >= 0.95 * event["target_w"]


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_cut_is_met_while_jobs_come_and_go(host, seed):
    nodes = [{"name": "dgx", "replicas": 24, "server": "NVIDIA DGX H100"}]
    workloads = [{"plugin": "synthetic", "mean_inter_arrival_sec": 4, "gpu_ratio": 0.8, "max_duration": "1h"}]
    keys = {"duration": "4h", "seed": seed, "workloads": workloads, "facility": {"plugin": "pue-proxy"}}
    (event,) = events(host.simulate(None, nodes, policies=respond({"cut_pct": 25}, ramp_w_per_s=2000), **keys))
    assert event["met"] and event["used_pct"] >= 95


def emerald(host, cut_pct, node=None, **keys):
    """The trial's 256 A100s and the sizes of its six jobs. Gives the results, and the share of work lost in the cut."""
    workloads = [
        {"plugin": "training", "id": f"job{i}", "nodes": nodes, "run_time": "9d", "step_time": 6 + i}
        for i, nodes in enumerate([4, 4, 6, 6, 6, 6])
    ]
    policies = respond({"at": "90m", "duration": "3h", "cut_pct": cut_pct}, ramp_w_per_s=2000, **keys)
    nodes = [{"name": "dgx", "replicas": 32, "server": "NVIDIA DGX A100"} | (node or {})]
    facility = {"plugin": "fixed-pue", "pue": 1}
    variants = {"free": {}, "cut": {"policies": policies}}
    results = host.simulate(
        None, nodes, duration="5h", sample_interval="10s", facility=facility, workloads=workloads, variants=variants
    )
    lost = 1 - results.run("cut")["work"]["gpu_units"] / results.run("free")["work"]["gpu_units"]
    return results, lost * 5 / 3


@pytest.mark.parametrize("cut_pct, keys", [(25, {}), (45, {}), (45, {"min_cap_pct": 50}), (58, {})])
def test_whole_servers_meet_a_cut_within_the_ramp_limit_and_use_what_is_allowed(host, cut_pct, keys):
    results, _ = emerald(host, cut_pct, **keys)
    (event,) = events(results, "cut")
    power_w = grid_w(results, "cut")
    assert event["met"] and event["mean_w"] >= 0.95 * event["target_w"]
    assert max(watts for time, watts in power_w.items() if 5400 <= time < 16200) <= event["target_w"]
    assert all(limit["breaches"] == 0 for limit in results.run("cut")["limits"])
    assert steepest_w(power_w) <= 2000 * 10


@pytest.mark.parametrize("cut_pct, keys", [(45, {"min_cap_pct": 50}), (58, {})])
def test_caps_alone_do_not_reach_a_deep_cut(host, cut_pct, keys):
    results, _ = emerald(host, cut_pct, suspend=False, **keys)
    assert not events(results, "cut")[0]["met"]


def test_a_cut_of_gpu_power_is_met_and_its_loss_is_set_beside_the_trials(host, data_dir):
    folder = data_dir / "emerald-a100-cluster"
    trial_loss = 1 - float((folder / "SRP_exp_performance.csv").read_text().splitlines()[-1].split(",")[1])
    minutes_w = [float(row.split(",")[1]) for row in (folder / "SRP_total_power.csv").read_text().splitlines()[1:]]
    baseline_w = statistics.mean(minutes_w[15:75])
    trial_cut_pct = 100 * (1 - statistics.mean(minutes_w[103:283]) / baseline_w)
    # The trial metered only its GPUs.
    no_cpus = [{"loadPct": 0, "powerW": 1}, {"loadPct": 100, "powerW": 2}]
    only_gpus = {"platform": {"fixed_w": 0, "gpu_share": 0, "cpu_share": 0}, "profile": {"cpuPowerCurve": no_cpus}}
    losses = []
    for cut_pct in (25, trial_cut_pct):
        results, lost = emerald(host, cut_pct, only_gpus)
        (event,) = events(results, "cut")
        assert event["met"] and event["used_pct"] >= 95
        assert event["baseline_w"] == pytest.approx(baseline_w, rel=0.05)
        print(f"A cut of {cut_pct:.0f}% loses {lost:.1%}; the trial lost {trial_loss:.1%}")
        losses.append(lost)
    # The manual quotes these, and says that they are higher than the trial's.
    assert trial_loss < losses[0] < losses[1] < 0.2


@pytest.mark.parametrize(
    "event, message",
    [
        ({}, "either cut_pct or limit_w"),
        ({"cut_pct": 10, "at": "5m"}, "needs a baseline"),
        ({"cut_pct": 10, "at": "210m"}, "ends after the run"),
    ],
)
def test_a_wrong_event_is_refused(host, event, message):
    assert message in host.refusal("run", host.scenario(duration="4h", policies=respond(event)))


def test_the_report_gives_each_verdict_and_draws_the_targets_apart(host):
    policies = respond({"cut_pct": 25}, {"at": "200m", "duration": "10m", "limit_w": 1000})
    results = steady(host, [], sinks=[{"plugin": "report"}], variants={"free": {}, "cut": {"policies": policies}})
    page = (results.folder / "report.html").read_text()
    section = page[page.index("The grid") : page.index("Power over time")]
    assert re.search(r"25% cut at 2 h.*?>met<.*?curtailment at 3.333 h.*?>missed<.*?for 600 s", section, re.DOTALL)
    assert "[10740,4.5],[10800,null],[12000,1]" in section
    assert re.search(r"Against free, variant cut did [\d.]+% less CPU work", page)


@pytest.mark.parametrize("at, covered_s", [("2h", 410), ("3h", 0)])
def test_an_event_that_the_run_does_not_cover_is_not_met(host, at, covered_s):
    policies = respond({"at": at, "limit_w": 1e6})
    results = host.simulate([job("a", cpu=16, seconds=7610)], [plain_node()], policies=policies)
    section = results.run()["plugins"]["demand-response"]
    assert (section["events_met"], section["events_missed"], section["events"][0]["met"]) == (0, 1, False)
    assert "Events not met as the run ended first" in results.stdout
    assert int(re.search(r"covered only (\d+) of its 3600 s", results.stdout)[1]) == pytest.approx(covered_s, abs=5)


@pytest.mark.parametrize("cut_pct", [5, 10, 25])
@pytest.mark.parametrize("cores", [64, 16])
def test_cpu_jobs_that_start_in_an_event_keep_its_target(host, cut_pct, cores):
    rows = "".join(f"j{i},0,{7200 if i * cores < 128 else 3600},{cores}\n" for i in range(256 // cores))
    workloads = [{"plugin": "csv", "path": str(host.write("jobs.csv", "id,submit,duration,cpus\n" + rows))}]
    cpu = {"model": "AMD EPYC 7763", "sockets": 1, "cores": 64}
    nodes = [{"name": "n", "replicas": 2, "cpu": cpu, "memory": "256Gi"}]
    policies = respond({"at": "1h", "duration": "3h", "cut_pct": cut_pct})
    results = host.simulate(None, nodes, duration="5h", workloads=workloads, policies=policies)
    assert events(results)[0]["met"]
    assert max(float(row["start_s"]) for row in results.rows("jobs.csv")) < 4 * 3600


def with_timetable(host, action):
    """The target is just above the idle 1500 W, so every job is suspended. The timetable acts in the event."""
    timetable = {"plugin": "timetable", "steps": [{"at": 9005, "action": action}]}
    return steady(host, respond({"limit_w": 1530}, min_cap_pct=90) + [timetable])


def test_a_job_that_another_policy_suspended_too_stays_suspended(host):
    assert grid_w(with_timetable(host, "job.suspend"))[12000] == pytest.approx(1500)


def test_a_job_that_another_policy_resumed_is_suspended_again(host):
    results = with_timetable(host, "job.resume")
    assert events(results)[0]["time_over_s"] <= 10
    assert [grid_w(results)[9600], grid_w(results)[12000]] == pytest.approx([1500, 6000])
