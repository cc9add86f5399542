"""`calibrate site`, on meters that were made from known curves."""

import gzip
import json
import math
import random
import re
import shlex

import pytest
from driver import ROOT
from metered_sites import (
    START,
    STEP_S,
    above_idle,
    concave,
    convex,
    drawn_jobs,
    noisy,
    surf_jobs,
    write_jobs,
    write_meter,
)

WEEK = 7 * 2880
STEPS = 2 * 2880
NODES = {"name": "n", "replicas": 12, "cpu": {"cores": 16}}
ERRORS = ("power_mape_pct", "energy_error_pct", "peak_error_pct")


def calibrate(host, *options):
    process = host("calibrate", "site", "scenario.yaml", "--meter", "meter.csv", "--json", *options)
    return json.loads(process.stdout) | {"log": process.stderr}


def worst_miss_w(fitted, curve, up_to=100):
    """Of the rise above idle, from 5% load on. Idle power itself cannot be told from the fixed load."""
    idle = fitted["curve"][0]["power_w"]
    points = [point for point in fitted["curve"] if 5 <= point["load_pct"] <= up_to]
    return max(abs(point["power_w"] - idle - curve(point["load_pct"] / 100) + curve(0)) for point in points)


def constant_w(report):
    return report["fixed_load_w"] + sum(each["nodes"] * each["curve"][0]["power_w"] for each in report["node_types"])


def small_site(host, curve=concave, constant=12 * 70 + 500, nodes=NODES, low=0.0, high=1.0, columns=None):
    """Writes the scenario of 12 nodes over two days, and gives its true power."""
    jobs = drawn_jobs(12, STEPS, low, high)
    host.scenario(nodes=[nodes], workloads=[write_jobs(host, jobs, **columns or {})])
    return [constant + power for power in above_idle(jobs, curve, STEPS)]


@pytest.fixture(scope="module", name="surf")
def surf_fixture(data_dir):
    return data_dir / "surf-lisa-jobs", surf_jobs(data_dir)


def test_it_recovers_one_curve_on_the_surf_jobs(host, surf):
    folder, jobs = surf
    write_meter(host, noisy([277 * 70 + 4000 + power for power in above_idle(jobs, concave, WEEK)], 0.01))
    workload = {"plugin": "csv", "path": str(folder / "tasks.csv.gz"), "usage": str(folder / "fragments.csv.gz")}
    host.scenario(nodes=[NODES | {"replicas": 277}], workloads=[workload])
    report = calibrate(host, "--fit-until", "3d")
    # Noise of 1% alone leaves a mean absolute error of 0.80%.
    assert report["power_mape_pct"] < 0.9 and abs(report["energy_error_pct"]) < 0.2
    assert report["before"]["power_mape_pct"] > 20 and report["tested_readings"] == 4 * 2880
    assert worst_miss_w(report["node_types"][0], concave) < 6
    assert constant_w(report) == pytest.approx(277 * 70 + 4000, rel=0.005)
    assert report["meter_shift_s"] == 0 and report["warnings"] == []


def test_it_recovers_two_curves_on_the_surf_jobs(host, surf):
    folder, jobs = surf
    partition = {name: "ab"[int(name) // 20 % 2] for name, _, _ in jobs}
    header, *rows = gzip.decompress((folder / "tasks.csv.gz").read_bytes()).decode().splitlines()
    host.write(
        "tasks.csv", header + ",partition\n" + "".join(f"{row},{partition[row.split(',')[0]]}\n" for row in rows)
    )
    curves = {"a": concave, "b": convex}
    shares = [above_idle([job for job in jobs if partition[job[0]] == name], curves[name], WEEK) for name in "ab"]
    write_meter(host, noisy([139 * 70 + 138 * 120 + a + b for a, b in zip(*shares)], 0.01))
    nodes = [
        NODES | {"name": name, "replicas": count, "labels": {"partition": name}}
        for name, count in zip("ab", (139, 138))
    ]
    host.scenario(
        nodes=nodes, workloads=[{"plugin": "csv", "path": "tasks.csv", "usage": str(folder / "fragments.csv.gz")}]
    )
    report = calibrate(host, "--fit-until", "3d")
    assert report["power_mape_pct"] < 0.9
    assert all(worst_miss_w(each, curves[each["name"]]) < 12 for each in report["node_types"])


GPU = {"model": "NVIDIA A100 SXM", "count": 4}


@pytest.mark.parametrize(
    "keys, idle_w, range_w",
    [
        ({}, 70, 130),
        ({"cpu": {"model": "AMD EPYC 7763", "cores": 16}}, 200, 600),
        ({"cpu": {"model": "AMD EPYC 7763", "cores": 16}, "gpu": GPU}, 900, 2800),
        ({"server": "NVIDIA DGX H100"}, 1500, 2500),
    ],
    ids=["analytic", "catalogue", "hotter GPUs", "cooler server"],
)
def test_the_scenario_that_it_writes_reproduces_the_fit(host, keys, idle_w, range_w):
    columns = {"gpus": 8 if "server" in keys else 4} if idle_w > 500 else {}
    truth = small_site(host, lambda load: range_w * load**0.8, 12 * idle_w, NODES | keys, columns=columns)
    write_meter(host, noisy(truth, 0.01))
    report = calibrate(host, "--out", "site.yaml")
    assert report["power_mape_pct"] < 1 and not any("calibrated scenario" in each for each in report["warnings"])
    write_meter(host, [None] * (STEPS // 2) + noisy(truth, 0.01)[STEPS // 2 :])
    found = host.run("site.yaml").run()["plugins"]["meter"]
    assert {key: found[key] for key in ERRORS} == pytest.approx({key: report[key] for key in ERRORS}, abs=0.01)


def test_a_known_fixed_load_settles_idle_power(host):
    write_meter(host, noisy(small_site(host), 0.01))
    assert "idle power from the fixed load" in calibrate(host)["cannot_tell"][0]
    report = calibrate(host, "--fixed-load-w", 500)
    assert report["fixed_load_w"] == 500 and report["node_types"][0]["curve"][0]["power_w"] == pytest.approx(70, abs=1)


def test_a_load_that_never_reaches_idle_or_full_is_fitted_where_it_goes(host):
    write_meter(host, noisy(small_site(host, low=0.3, high=0.7), 0.005))
    report = calibrate(host)
    curve = {point["load_pct"]: point for point in report["node_types"][0]["curve"]}
    assert report["power_mape_pct"] < 0.45
    assert curve[70]["power_w"] - curve[30]["power_w"] == pytest.approx(concave(0.7) - concave(0.3), abs=2)
    assert curve[70]["power_w"] < curve[100]["power_w"] < curve[70]["power_w"] + 60
    assert all(any(phrase in each for each in report["cannot_tell"]) for phrase in ("above 70%", "below 30%"))


def test_types_whose_loads_move_together_are_named(host):
    jobs = drawn_jobs(6, STEPS)
    workload = write_jobs(host, jobs, cpus=32, nodes=2, node_list="a-0 b-0")
    twins = [NODES | {"name": name, "replicas": 6} for name in "ab"]
    host.scenario(nodes=twins, workloads=[workload], scheduler={"discipline": "logged"})
    write_meter(host, noisy([2000 + 2 * power for power in above_idle(jobs, concave, STEPS)], 0.01))
    assert any('CPUs of "a" from that of the CPUs of "b"' in each for each in calibrate(host)["cannot_tell"])


@pytest.mark.parametrize("ahead_s", [7200, -3600, 600, STEP_S])
def test_a_shifted_clock_is_found_and_corrected(host, ahead_s):
    write_meter(host, noisy(small_site(host), 0.01), "timestamp,power_w", lambda seconds: START + seconds + ahead_s)
    report = calibrate(host, "--out", "site.yaml")
    assert report["meter_shift_s"] == -ahead_s and report["power_mape_pct"] < 0.9
    assert ("clock is off" in report["log"]) == (ahead_s != STEP_S)
    assert host.run("site.yaml").run()["plugins"]["meter"]["power_mape_pct"] < 0.9


def test_gaps_a_stuck_meter_and_dropouts_leave_the_fit_alone(host):
    powers = noisy(small_site(host), 0.01)
    powers[300:700] = [None] * 400
    powers[1000:1500] = [powers[1000]] * 500
    powers[2000:2100] = [power / 2 for power in powers[2000:2100]]
    write_meter(host, powers)
    report = calibrate(host)
    assert report["power_mape_pct"] < 0.95 and worst_miss_w(report["node_types"][0], concave) < 8
    assert all(phrase in report["log"] for phrase in ("1 gap of", "stuck", "above the meter"))


def test_energy_for_each_quarter_hour_with_drift_still_gives_the_curve(host):
    truth = small_site(host)
    draw, drift, rows = random.Random(1), 0, ""
    for end in range(30, STEPS + 1, 30):
        drift = 0.9 * drift + draw.gauss(0, 0.003)
        rows += f"{START + STEP_S * end},{sum(truth[end - 30 : end]) * STEP_S / 3.6e6 * (1 + drift):.4f}\n"
    host.write("meter.csv", "time,kWh\n" + rows)
    report = calibrate(host)
    assert report["meter_shift_s"] == pytest.approx(-900, abs=60) and report["power_mape_pct"] < 1
    assert worst_miss_w(report["node_types"][0], concave) < 15


def test_cooling_is_named_or_taken_out(host):
    nodes = NODES | {"profile": {"baseIdleW": 70, "pMaxW": 200, "alphaUtil": 0.5}}
    truth = small_site(host, constant=12 * 70, nodes=nodes)
    write_meter(host, noisy([1.4 * power for power in truth], 0.01))
    assert "if the meter includes cooling" in calibrate(host)["warnings"][0]
    report = calibrate(host, "--pue", 1.4)
    assert report["warnings"] == [] and worst_miss_w(report["node_types"][0], concave) < 4

    write_meter(host, [power * (1.1 + 0.05 * math.sin(step * math.tau / 2880)) for step, power in enumerate(truth)])
    assert any("time of day" in each for each in calibrate(host)["warnings"])

    samples = host.run("scenario.yaml", "--set", f"sample_interval={STEP_S}").rows("timeseries.csv")
    write_meter(host, noisy([float(row["facility_power_w"]) for row in samples], 0.01))
    small_site(host)
    report = calibrate(host, "--includes-cooling", "--fixed-load-w", 0)
    assert report["power_mape_pct"] < 0.9 and constant_w(report) == pytest.approx(12 * 70, rel=0.01)
    assert worst_miss_w(report["node_types"][0], concave) < 4


def test_it_replays_the_logged_starts_whatever_the_discipline(host):
    truth = small_site(host, columns={"wait": 3000})
    host.write("scenario.yaml", (host.folder / "scenario.yaml").read_text() + "scheduler: {discipline: fair-share}\n")
    write_meter(host, noisy([truth[0]] * 100 + truth, 0.01))
    report = calibrate(host, "--meter-shift-s", 0, "--out", "site.yaml")
    assert report["power_mape_pct"] < 0.9 and host.run("site.yaml").run()["discipline"] == "logged"


@pytest.mark.parametrize(
    "scale, offset_s, options, message",
    [
        (0.001, 0, [], "if the unit is wrong"),
        (1, 10**7, [], "too few readings to fit"),
        (1, 0, ["--fit-until", "9d"], "no reading is left to test"),
        (1, 0, ["--out", "scenario.yaml"], "includes this one"),
        (1, 0, ["--out", "jobs.csv"], "calibrate site did not write it"),
        (1, 0, ["--sockets", "2"], "--sockets does not apply to a site"),
    ],
)
def test_a_mistake_is_refused_and_leaves_no_file(host, scale, offset_s, options, message):
    write_meter(host, [scale * power for power in small_site(host)], time=lambda seconds: seconds + offset_s)
    before = sorted(host.folder.iterdir())
    arguments = ["calibrate", "site", "scenario.yaml", "--meter", "meter.csv", *options]
    assert message in host(*arguments, status=2, env={"TMPDIR": str(host.folder)}).stderr
    assert sorted(host.folder.iterdir()) == before


def test_the_guide_shows_what_its_command_prints(host):
    guide = (ROOT / "docs" / "guides" / "calibrate-to-my-meter.md").read_text()
    command, shown = re.search(r"joulie-host (calibrate site .*?)\n```\n\n```text\n(.*?)```", guide, re.DOTALL).groups()
    words = [ROOT / word if word.startswith("configs/") else word for word in shlex.split(command.replace("\\\n", ""))]
    assert host(*words).stdout.startswith(shown)
    assert host.run("calibrated.yaml").run()["plugins"]["meter"]["power_mape_pct"] < 1.5


@pytest.mark.parametrize("first", [{}, {"cluster": {"nodes": [NODES]}}])
def test_variants_that_list_their_own_nodes_keep_the_fit(host, first):
    jobs = drawn_jobs(12, STEPS, 0.0, 1.0)
    write_meter(host, [12 * 70 + power for power in above_idle(jobs, concave, STEPS)])
    idle = {"workloads": []}
    variants = {
        "first": first,
        "same": idle,
        "more": idle | {"cluster": {"nodes": [NODES | {"replicas": 15}, NODES | {"name": "new", "replicas": 3}]}},
        "other": idle | {"cluster": {"nodes": [NODES | {"cpu": {"cores": 64}}]}},
    }
    host.scenario(nodes=[NODES], workloads=[write_jobs(host, jobs)], variants=variants)
    (warning,) = calibrate(host, "--fixed-load-w", "0", "--out", "fitted.yaml")["warnings"]
    assert 'variant "other": the nodes "n" are not calibrated' in warning
    results = host.run("fitted.yaml", "--set", "sinks=[]", "--set", "duration=60")
    for name, count in (("same", 12), ("more", 18)):
        assert results.run(name)["peak_it_power_w"] == pytest.approx(count * 70, rel=0.02)
