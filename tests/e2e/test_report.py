"""report.html: what it says, where it is written, and how it looks in headless Chromium."""

import csv
import fcntl
import json
import os
import re
import subprocess
import sys

import pytest
from chromium import browser_fixture  # noqa: F401
from driver import FAULTS, ROOT, TEST_PLUGINS, files_of, job, plain_node
from reports import SINKS, Report, cap, node_drawing, words

MARKUP = "<img src=x onerror=document.title='ran'>&amp;\"<!--<script>"
CONFIGS = ROOT / "configs"


def test_the_answer_has_the_worked_saving_and_admits_one_seed(host):
    # Half of the cores for 1000 s: 250 W in A, and 200 W in B.
    results = host.simulate([job("a", cpu=8, seconds=1000)], variants={"A": {}, "B": node_drawing(50)}, sinks=SINKS)
    assert words(results, "answer") == (
        "Variant B used 20.0% less IT energy than A for the same work, to within 1%. "
        "Mean slowdown was the same for standard jobs."
    )
    assert "one seed" in words(results, "standing")


def test_jobs_that_outlast_the_run_are_said_to_be_running(host):
    def answer(*jobs):
        return words(host.simulate(list(jobs), duration=500, sinks=SINKS), "answer")

    long = job("long", cpu=8, seconds=1000)
    assert answer(long).endswith("peaked at 0.2500 kW. At the end, 1 job was still running.")
    others = [job("a", seconds=10), job("b", seconds=10), job("wide", submit=1, cpu=16), job("huge", submit=2, cpu=99)]
    assert answer(long, *others).endswith(
        "2 jobs had completed, 1 was still running, 1 was still waiting and 1 fitted no node."
    )


def test_the_first_table_has_an_inference_fleets_tokens_and_latency(host, browser):
    results = host.run(CONFIGS / "inference-cap.yaml", "--set", "duration=5m", "--set", f"sinks={json.dumps(SINKS)}")
    rows = Report(browser, results).texts("header tr")
    change = results.summary["comparison"][-1]["plugins"]["llm-serving.tpot_p99_s"]["pct"]
    assert any("p99 time for each token (s)" in row and row.endswith(f"+{change:.1f}%") for row in rows)
    assert not any(row.startswith(("CPU work", "Jobs completed")) for row in rows)


def test_a_saving_from_less_work_is_not_the_answer(host):
    variants = {"A": {}, "lazy": cap(137.5), "thrifty": node_drawing(90)}
    scenario = host.scenario([job("a", cpu=8, seconds=9000)], variants=variants, duration=1000, sinks=SINKS)
    results = host.run(scenario)
    assert words(results, "answer").startswith("Variant thrifty used 4.0% less")
    assert re.search(r"lazy used 4\d.\d% less .*but did (49|50).\d% less CPU work", words(results, "standing"))
    alone = host.run(scenario, "--variant", "A", "--variant", "lazy")
    assert re.match(r"Variant lazy did (49|50).\d% less CPU work, so its energy is not like", words(alone, "answer"))


def test_a_change_within_noise_is_not_called_a_saving(host):
    # Ties send each job to the thrifty node or the hungry one by chance, which evens out.
    jobs = [job(f"j{i}", submit=2 * i, cpu=16, seconds=1) for i in range(20)]
    uneven = [plain_node("a", profile={"pMaxW": 300}), plain_node("b", profile={"pMaxW": 500})]
    variants = {"A": {}, "B": {"cluster": {"nodes": uneven}}, "C": node_drawing(200, replicas=2)}
    scenario = host.scenario(jobs, [plain_node(replicas=2)], variants=variants, sinks=SINKS)
    results = host.run(scenario, "--seeds", "1-8")
    row = results.summary["comparison"][0]
    assert "it_energy_pct" in row["within_noise"]
    low, high = row["intervals_95"]["it_energy_pct"]
    answer = words(results, "answer")
    assert answer.startswith("No variant clearly saved") and "so within noise" in answer
    shown = re.search(r"interval −([\d.]+)% to \+([\d.]+)%", answer)
    assert [float(shown[1]), float(shown[2])] == pytest.approx([-low, high], abs=0.05)


@pytest.mark.parametrize("broken, answer", [("A", "IT energy ran from"), ("B", "Variant C used")])
def test_failed_runs_are_named(host, broken, answer):
    variants = {"A": {}, "B": {}, "C": node_drawing(50)} | {broken: {"policies": [{"plugin": "probe", "fail_at": 60}]}}
    scenario = host.scenario([job("a")], variants=variants, sinks=SINKS)
    results = host.run(scenario, "--plugin-path", TEST_PLUGINS / "engine", status=1)
    assert words(results, "answer").startswith(answer)
    assert "1 of 3 runs failed" in words(results, "standing")
    assert f"Run {broken}/seed-1 failed" in (results.folder / "report.html").read_text()


def test_the_command_writes_what_the_sink_does_and_the_folder_can_be_run_into_again(host):
    scenario = host.scenario([job("a")], variants={"A": {}, "B": cap(110)})
    with_sink = host.run(scenario, "--set", f"sinks={json.dumps(SINKS)}", out="with-sink")
    plain = host.run(scenario)
    for _ in range(2):
        assert host("report", "out").stdout == "The report is out/report.html\n"
        ours, sinks = files_of(plain.folder), files_of(with_sink.folder)
        assert ours.keys() == sinks.keys() and ours[".joulie-results"] == sinks[".joulie-results"]
    host("report", "with-sink")
    assert files_of(with_sink.folder) == sinks
    assert not (host.run(scenario).folder / "report.html").exists()


def test_the_command_refuses_what_is_not_its_to_change(host):
    scenario = host.scenario([job("a")])
    folder = host.run(scenario).folder
    host.write("out/report.html", "mine")
    before = files_of(folder)
    assert "will not be overwritten" in host.refusal("report", "out")
    lock = os.open(folder, os.O_RDONLY)
    fcntl.flock(lock, fcntl.LOCK_EX)
    assert "another run is writing" in host.refusal("report", "out")
    os.close(lock)
    assert files_of(folder) == before

    host("run", scenario, "--shard", "1/2", "--out", "shard")
    assert "merge" in host.refusal("report", "shard")
    assert "no summary.json" in host.refusal("report", ".")
    assert "give a results folder" in host.refusal("report", "nowhere")
    assert "give one results folder" in host.refusal("report")
    for text in ("{", "[]", '{"format": 2}', '{"format": 1, "variants": ["A"], "runs": [{"variant": "B"}]}'):
        host.write("bad/summary.json", text)
        assert "bad/summary.json" in host.refusal("report", "bad")
        assert files_of(host.folder / "bad").keys() == {"summary.json"}


def test_it_shows_a_comparison(host, browser):
    results = host.run(CONFIGS / "h100.yaml", "--seeds", "1-3", "--set", f"sinks={json.dumps(SINKS)}")
    report = Report(browser, results)
    report.check()
    assert report.texts("h2") == [
        "Power over time",
        "Energy against slowdown",
        "Slowdown by class",
        "Where the energy went",
        "How fast power changed",
        "The classifier",
        "What other plugins report",
        "Provenance",
    ]
    assert report.texts(".notes li") == results.summary["notes"]
    assert "NVIDIA H100 NVL proxy" in report.texts(".provenance table")[0]
    assert any(row.startswith("eco_nodes –") for row in report.texts(".plugins tr"))
    runs = [run for run in results.summary["runs"] if run["variant"] == "A"]
    missed = sum(run["confusion_matrix"]["performance"]["standard"] for run in runs) / 3
    assert float(report.texts(".matrix .wrong")[0].split()[0]) == pytest.approx(missed, abs=0.1)


def test_the_energy_is_split_as_worked_out(host, browser):
    profile = {"gpu": {"idleWattsPerGpu": 50, "maxWattsPerGpu": 300}}
    nodes = [plain_node(gpu={"count": 1}, profile=profile)]
    facility = {"plugin": "fixed-pue", "pue": 1.5}
    results = host.simulate([job("a", cpu=8, seconds=3600)], nodes, facility=facility, sinks=SINKS)
    split = {name: values[0] for name, values in Report(browser, results).chart("energy").items()}
    assert list(split.values()) == pytest.approx([0.15, 0.15, 0.15])


def test_the_front_leaves_out_what_is_beaten_or_did_less(host, browser):
    variants = {"A": {}, "slow": cap(196), "hungry": node_drawing(200), "stuck": cap(101)}
    results = host.simulate([job("a", cpu=8, seconds=1000)], variants=variants, duration=1500, sinks=SINKS)
    assert Report(browser, results).texts(".front") == ["On the front: A, slow."]


@pytest.mark.parametrize("sinks", [SINKS, [{"plugin": "report"}]], ids=["with-csv", "alone"])
def test_one_sample_of_peak_survives_thinning(host, browser, sinks):
    spike = job("spike", submit=33333.5, cpu=16, seconds=1)
    results = host.simulate([spike], duration=50000, sample_interval=1, sinks=sinks)
    (points,) = Report(browser, results).chart("power").values()
    assert len(points) < 1000
    assert [point for point in points if point["y"] > 0.1] == [{"x": pytest.approx(33334 / 3600), "y": 0.4}]
    assert points[-1]["x"] == pytest.approx(50000 / 3600)
    assert (results.folder / "default/seed-1/power.csv").exists() == (len(sinks) == 1)


def test_a_seed_without_jobs_of_a_class_does_not_lower_its_slowdown(host, browser):
    workloads = [{"plugin": "synthetic", "jobs": 2, "gpu_ratio": 0, "perf_ratio": 0.3, "max_duration": "10m"}]
    nodes = [plain_node(replicas=8, memory="512Gi")]
    results = host.run(host.scenario(nodes=nodes, workloads=workloads, sinks=SINKS), "--seeds", "1-8")
    assert {run["classes"]["performance"]["jobs"] > 0 for run in results.summary["runs"]} == {True, False}
    assert min(Report(browser, results).chart("slowdown")["default"]) >= 1


def test_a_cluster_with_no_jobs_and_no_samples_has_a_report(host, browser):
    results = host.simulate(duration="1h", sinks=[])
    host("report", "out")
    report = Report(browser, results)
    report.check()
    assert report.texts("#answer")[0].startswith("The cluster used 0.1000 kWh")
    assert "kept no samples" in report.texts(".power")[0]


@pytest.mark.parametrize("variants", [{"A": {}}, {"A": node_drawing(100), "B": {}}], ids=["one-variant", "two"])
def test_a_sweep_has_every_point_in_its_table_and_some_in_detail(host, browser, variants):
    sweep = {"cluster.nodes.0.profile.baseIdleW": list(range(100, 70, -1))}
    results = host.simulate([job("a")], variants=variants, sweep=sweep, sinks=SINKS)
    report = Report(browser, results)
    assert "point 30 (cluster.nodes.0.profile.baseIdleW = 71)" in report.texts("#answer")[0]
    assert len(report.texts(".sweep tr")) == 1 + 30 * len(variants)
    assert "#30" in report.texts(".front")[0]
    closed = browser.find_elements("css selector", ".point:not([open]) > summary")
    assert 5 < len(closed) <= 12
    closed[0].click()
    browser.execute_async_script("setTimeout(arguments[0])")
    report.check()


def test_it_shows_the_power_tree(host, browser):
    results = host.run(CONFIGS / "power-grid-event.yaml")
    host("report", "out")
    report = Report(browser, results)
    report.check()
    assert {point["y"] for point in report.chart("power-tree")["by-caps, limit"]} == {190, 133}
    refusals = [f"{run['plugins']['power-compliance']['refusals']:,}" for run in results.summary["runs"]]
    assert " ".join(["Pods that waited for power", *refusals]) in report.texts(".power-tree tr")


def test_it_shows_co_location(host, browser):
    results = host.run(CONFIGS / "co-location.yaml")
    host("report", "out")
    report = Report(browser, results)
    report.check()
    classes = results.run("qos")["plugins"]["koordinator"]["classes"]
    used = {name: [pytest.approx(each["cpu_core_s"] / 3600)] for name, each in classes.items() if each["cpu_core_s"]}
    assert report.chart("co-location") == used
    assert any(row.startswith("Service time over") for row in report.texts(".co-location tr"))


def test_it_has_the_currency_and_dates_and_units_in_its_tooltips(host, browser):
    facility = {"plugin": "fixed-pue", "pue": 1.5, "price_per_mwh": 100, "currency": "EUR"}
    variants = {"A": {}, "B": cap(175)}
    start = "2025-05-01T06:00:00Z"
    results = host.simulate(
        [job("a", cpu=16, seconds=18000)], variants=variants, facility=facility, start=start, sinks=SINKS
    )
    report = Report(browser, results)
    report.check()
    assert "Cost (EUR)" in results.stdout
    assert any(row.startswith("Cost (EUR) 0.3000") for row in report.texts("header tr"))
    assert "from 2025-05-01 06:00 UTC" in report.texts("header .aside")[0]
    assert [points[-1]["x"] for points in report.chart("power").values()] == pytest.approx([5, 10], abs=0.001)
    assert report.tooltip("power", 60) == ["After 1 hours: 2025-05-01 07:00 UTC", "A: 0.4 kW"]
    assert report.tooltip("energy", 0) == ["A", "Idle: 0.5 kWh"]
    assert report.tooltip("slowdown", 0) == ["Standard, mean", "A: 1 × the time at full speed"]


def test_costs_in_unlike_currencies_are_not_compared(host):
    def priced(currency):
        return {"facility": {"plugin": "fixed-pue", "pue": 1, "price_per_mwh": 100, "currency": currency}}

    results = host.simulate([job("a")], variants={"A": priced("EUR"), "B": priced("USD")})
    assert results.summary["comparison"][0]["cost_pct"] is None and "not in one currency" in results.stdout


def test_it_shows_the_change_in_latency(host, browser):
    results = host.run(FAULTS / "defaults" / "gpu-cap-no-latency" / "scenario.yaml")
    change = f"+{results.summary['comparison'][0]['latency_pct']:.1f}%"
    rows = Report(browser, results).texts("header tr")
    assert rows[1].startswith("Latency target kept broken")
    assert any(row.startswith("Services' mean latency (ms)") and row.endswith(change) for row in rows)


@pytest.mark.parametrize("sweep", [{}, {"sweep": {"operator_interval": ["1m", "2m"]}}], ids=["one", "sweep"])
def test_the_winning_column_is_in_sight_at_700_pixels(host, browser, sweep):
    variants = {f"a-long-name-for-variant-{idle_w}": node_drawing(idle_w) for idle_w in range(100, 10, -10)}
    results = host.simulate([job("a")], variants=variants, sinks=SINKS, **sweep)
    size = browser.get_window_size()
    browser.set_window_size(700, size["height"])
    try:
        report = Report(browser, results)
        left, right, page = browser.execute_script(
            """const box = document.querySelector("header th.lead").getBoundingClientRect();
               return [box.left, box.right, document.documentElement.scrollWidth]"""
        )
        assert report.texts("header th.lead") == ["IT energy (kWh)" if sweep else "a-long-name-for-variant-20"]
        assert 0 < left < right <= page <= 700
    finally:
        browser.set_window_size(size["width"], size["height"])


def test_names_with_markup_stay_text(host, browser):
    results = host.simulate([job("a")], variants={"A": {}, "B": node_drawing(50)}, sweep={"duration": [200]})
    summary = results.summary | {"scenario": "</title>" + MARKUP, "notes": [MARKUP], "variants": ["A", MARKUP]}
    summary["inputs"][0]["path"] = MARKUP
    summary["failures"] = [{"directory": MARKUP, "error": MARKUP}]
    summary["comparison"][0]["variant"] = MARKUP
    summary["limits"] = [{"variant": MARKUP, "point": 1, "name": MARKUP, "kept": False, "how": MARKUP}]
    run = summary["runs"][1]
    run |= {"variant": MARKUP, "plugin_versions": {MARKUP: MARKUP}, "plugins": {MARKUP: {MARKUP: [MARKUP]}}}
    run["plugins"]["power-compliance"] = {"entities": {MARKUP: {"limit_w": 1, "peak_w": 2, "time_over_s": 3}}}
    for each in summary["runs"]:
        each |= {"cost": 1, "currency": MARKUP}
    run["parts"][0] |= {"name": MARKUP, "source": "</script>" + MARKUP}
    summary["runs"][0]["sweep"] = {MARKUP: MARKUP}
    host.write("out/summary.json", json.dumps(summary))
    host("report", "out")

    report = Report(browser, results)
    report.check()
    assert browser.title.startswith("</title>" + MARKUP)
    assert report.texts("#answer")[0].startswith("Variant " + MARKUP) and MARKUP in report.chart("power")
    assert report.texts("img") == [] and len(report.texts("script")) == 2


def test_a_job_id_is_a_formula_in_no_csv(host):
    sinks = [{"plugin": "csv", "nodes": True, "events": True}, {"plugin": "report"}]
    results = host.simulate([job("=1+1")], sinks=sinks)
    cells = [cell for path in results.folder.rglob("*.csv") for row in csv.reader(path.open()) for cell in row]
    assert cells.count("'=1+1") >= 2 and not any(cell.lstrip().startswith("=") for cell in cells)


def test_it_stays_small_for_the_reference_workload(host):
    """Its size follows the variants and the kinds of part, so a hundredth of the nodes and jobs will do."""
    generator = ROOT / "tests" / "bench" / "reference_workload.py"
    subprocess.run([sys.executable, generator, "--out", host.folder, "--nodes", "50", "--jobs", "5000"], check=True)
    host.run("scenario.yaml", "--set", f"sweep={json.dumps({'classifier.noise_pct': list(range(12))})}")
    host("report", "out")
    assert (host.folder / "out/report.html").stat().st_size < 5e6
