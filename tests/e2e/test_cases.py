"""Small scenarios whose answers follow by hand. The node has 16 cores and draws 100 + 300 u f^2 watts."""

import re

import pytest
from driver import CASES, TEST_PLUGINS, job, plain_node

PROBE = ("--plugin-path", TEST_PLUGINS / "engine")


def times(row):
    return tuple(float(row[key]) if row[key] else None for key in ("start_s", "end_s"))


def test_one_job_free_capped_and_starved(host):
    results = host.run(CASES / "one-job.yaml")
    free, capped, starved = results.summary["runs"]
    assert (free["energy_j"]["it"], free["energy_j"]["facility"]) == (350_000, 525_000)
    assert times(results.jobs("free")["only"]) == (100, 1100)
    assert float(results.jobs("free")["only"]["energy_j"]) == 150_000
    assert (free["peak_facility_power_w"], free["peak_15min_facility_power_w"]) == pytest.approx((375, 375))

    assert (free["energy_j"]["cpu_idle"], free["energy_j"]["gpu_idle"]) == (200_000, 0)
    assert times(results.jobs("capped")["only"]) == (100, 1350)
    assert (capped["energy_j"]["it"], capped["peak_it_power_w"]) == (320_000, 196)

    assert starved["jobs"]["running"] == 1 and starved["work"]["cpu_units"] == pytest.approx(5700)
    assert starved["energy_j"]["it"] == pytest.approx(240_078.125)
    assert starved["classes"]["standard"]["mean_slowdown"] == pytest.approx(1 / 0.375)
    assert re.search(r"starved did 28\.\d% less CPU work than free", results.stdout)
    assert "capped did" not in results.stdout


def test_the_table_leaves_out_work_that_no_variant_did_and_counts_jobs_that_outlast_the_run(host):
    def table(*jobs):
        return re.sub(" +", " ", host.simulate(list(jobs), duration=500).stdout)

    long = job("long", cpu=8, seconds=1000)
    assert "work done" not in table(job("huge", cpu=99))
    alone = table(long)
    assert "\nCPU work done" in alone and "\nJobs still running 1\n" in alone and "Jobs completed" not in alone
    assert "\nJobs completed 1\n still running 1\n" in table(long, job("short", seconds=10))


def test_throttled(host):
    results = host.run(CASES / "throttled.yaml")
    assert times(results.jobs()["high"]) == (100, 1350)
    assert times(results.jobs()["low"]) == pytest.approx((100, 1152.63), abs=0.01)
    assert results.run()["energy_j"]["it"] == pytest.approx(310_526, abs=1)


def test_queue(host):
    results = host.run(CASES / "queue.yaml")
    expected = {"first": (0, 100), "late": (20, 120), "waits": (100, 200), "no-work": (30, 30), "too-big": (None, None)}
    assert {name: times(row) for name, row in results.jobs().items()} == expected
    assert results.jobs()["too-big"]["state"] == "unschedulable" and '"too-big"' in results.stderr
    run = results.run()
    assert (run["simulated_s"], run["energy_j"]["it"]) == (200, 68_750)
    assert run["classes"]["standard"] == pytest.approx(
        {"jobs": 4, "completed": 4, "mean_wait_s": 22.5, "mean_slowdown": 1.225, "p95_slowdown": 1.9}
    )


def test_variants_without_a_duration_end_with_their_own_last_job(host):
    results = host.run(CASES / "one-job.yaml", "--set", "duration=", "--variant", "free", "--variant", "capped")
    assert [(run["makespan_s"], run["simulated_s"]) for run in results.summary["runs"]] == [(1100, 1100), (1350, 1350)]
    assert results.run("free")["energy_j"]["it"] == 1100 * 100 + 150_000


def test_a_peak_ignores_a_state_that_lasts_no_time(host):
    cap = {"plugin": "timetable", "steps": [{"at": 0, "action": "rapl.set_power_cap_watts", "value": 200}]}
    lift = {"at": 10, "action": "rapl.set_power_cap_watts", "value": 400}
    again = {"at": 10, "action": "rapl.set_power_cap_watts", "value": 200}
    policies = [cap | {"steps": cap["steps"] + [lift]}, cap | {"steps": [again]}]
    results = host.simulate([job("a", cpu=16)], [plain_node(profile={"cpuCapApplyTauMs": 0})], policies=policies)
    assert results.run()["peak_it_power_w"] == 200


def test_the_quarter_hour_peak_and_a_last_partial_period(host):
    facility = {"plugin": "fixed-pue", "pue": 2}
    run = host.simulate([job("a", submit=1200, cpu=16, seconds=300)], duration=3630, facility=facility).run()
    assert run["peak_15min_facility_power_w"] == pytest.approx(2 * (100 + 300 / 3))
    assert run["energy_j"]["facility"] == pytest.approx(2 * (3630 * 100 + 300 * 300))


def test_twins_hold_power_trend_headroom_and_both_stresses(host):
    policies = [{"plugin": "probe", "record_twins": True}]
    scenario = host.scenario([job("a", submit=10, cpu=8, seconds=1000)], duration=600, policies=policies)
    twins = host.run(scenario, *PROBE).run()["plugins"]["probe"]["twins"]
    assert twins[0] == pytest.approx([100, 400, 0, 75, 100 / 4.8, 100 * 12.5 / 61], rel=1e-4)
    assert twins[1] == pytest.approx([250, 400, 30, 37.5, 250 / 4.8, 100 * 31.25 / 61], rel=1e-4)
    assert [twin[2] for twin in twins] == pytest.approx([0] + [30] * 5 + [0] * 5, abs=1e-3)


def test_a_hot_part_finds_its_balance(host):
    # At 4 W a degree, P = 4 (T - 24) and f = 1 - 0.625 (T - 85) / 12 meet at T = 89.12, P = 260.5 and f = 0.7853.
    node = plain_node(profile={"cpuWattsPerDeltaC": 4, "pMaxW": 360})
    results = host.simulate([job("a", cpu=16, seconds=1000)], [node], duration=600)
    assert float(results.rows("timeseries.csv")[-1]["it_power_w"]) == pytest.approx(260.45, abs=0.05)


def test_a_sleeping_node_draws_little_and_takes_pods_once_awake(host):
    steps = [{"at": 0, "action": "node.sleep"}, {"at": "30d", "action": "node.wake"}]
    results = host.simulate(
        [job("a", submit=5, cpu=8)], policies=[{"plugin": "timetable", "steps": steps}], sample_interval="1d"
    )
    month = 30 * 86400
    assert times(results.jobs()["a"]) == (month + 120, month + 220)
    assert results.run()["energy_j"]["it"] == pytest.approx(10 * month + 100 * 120 + 250 * 100)


def test_speeds_scale_work_but_not_the_yardstick_of_slowdown(host):
    node = plain_node(cpu={"cores": 16, "speed": 0.5})
    results = host.simulate([job("a", seconds=400)], cluster={"nodes": [node], "base_speed": 2})
    assert times(results.jobs()["a"]) == (0, 400)
    assert results.run()["classes"]["standard"]["mean_slowdown"] == pytest.approx(2)


def test_telemetry_noise_never_enters_energy(host):
    noisy = host.simulate([job("a", cpu=8)], [plain_node(profile={"noiseStddevW": 50})], duration=600).run()
    assert noisy["energy_j"]["it"] == 600 * 100 + 150 * 100
