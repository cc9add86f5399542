"""The `meter` sink, and the files that it shares with `calibrate site`."""

import re

import pytest
from driver import job

# The run draws 400 W for an hour and then 100 W for an hour, from 2025-01-01T00:00Z.
START = 1735689600
METERED_W = [500, 400, 100, 80]
EXPECTED = {"power_mape_pct": 11.25, "energy_error_pct": 100 * (1000 / 1080 - 1), "peak_error_pct": -20}


def scenario(host, meter, sinks=(), **settings):
    host.write("meter.csv", meter)
    sink = {"plugin": "meter", "path": "meter.csv"} | settings
    return host.scenario([job("a", cpu=16, seconds=3600)], duration="2h", sinks=[{"plugin": "csv"}, sink, *sinks])


def table(header, row, values=METERED_W):
    return header + "\n" + "".join(row(1800 * step, power) + "\n" for step, power in enumerate(values))


def clock(seconds):
    return f"2025-01-01 {seconds // 3600:02}:{seconds // 60 % 60:02}"


def errors(results):
    return {key: results.run()["plugins"]["meter"][key] for key in EXPECTED}


FILES = {
    "plain": (table("elapsed_sec,power_w", lambda t, w: f"{t},{w}"), {}),
    "kilowatts": (table("Time (UTC);Power (kW)", lambda t, w: f"{clock(t)};{w / 1000:.4f}".replace(".", ",")), {}),
    "megawatts": (table("elapsed_min,Load [MW]", lambda t, w: f"{t // 60},{w / 1e6:.7f}"), {}),
    "unit in the cell": (table("Time (UTC),pdu", lambda t, w: f"{clock(t)},{w / 1000} kW"), {}),
    "no unit": (table("elapsed_sec,value", lambda t, w: f"{t},{w / 1000}"), {}),
    "wrong unit": (table("elapsed_sec,power_w", lambda t, w: f"{t},{w / 1000}"), {"meter_unit": "kW"}),
    "dates under ts": (table("ts,power_w", lambda t, w: f"{clock(t)}Z,{w}"), {}),
    "epoch ms": (table("timestamp,power_draw (W)", lambda t, w: f"{(START + t) * 1000},{w}"), {}),
    "epoch ns": (table("time,watts", lambda t, w: f"{(START + t) * 10**9},{w}"), {}),
    "ends": (table("Interval end (UTC),Energy (kWh)", lambda t, w: f"{clock(t + 1800)},{w / 2000}"), {}),
    "both ends": (table("From (UTC),To (UTC),Wh", lambda t, w: f"{clock(t)},{clock(t + 1800)},{w / 2}"), {}),
    "counter": (table("elapsed_sec,counter_wh", lambda t, e: f"{t},{e}", [9000, 9250, 9450, 9500, 9540]), {}),
    "zone": (table("Time,power_w", lambda t, w: f"{clock(t + 3600)},{w}"), {"meter_timezone": "Europe/Berlin"}),
    "shift": (table("elapsed_sec,power_w", lambda t, w: f"{t + 77},{w}"), {"meter_shift_s": -77}),
    "pue": (table("elapsed_sec,power_w", lambda t, w: f"{t},{w * 1.5}"), {"pue": 1.5}),
    "feeds": (table("elapsed_sec,A (W),B (W)", lambda t, w: f"{t},{w - 30},30"), {"meter_column": ["A", "B"]}),
    "other columns": (table("elapsed_sec,Max power (W),Mean power (W),kVA", lambda t, w: f"{t},900,{w},1"), {}),
    "repeats": ("elapsed_sec,power_w\n5400,80\n3600,100\n3600,100\n1800,400\n0,500\n-1800,90\n7200,90\n", {}),
}


@pytest.mark.parametrize("name", FILES)
def test_each_form_of_a_file_gives_the_same_errors(host, name):
    meter, settings = FILES[name]
    assert errors(host.run(scenario(host, meter, **settings))) == pytest.approx(EXPECTED, abs=1e-3)


def test_gaps_faults_and_a_stuck_meter_are_left_out(host):
    powers = [(400 if step < 120 else 100) + step % 2 / 1000 for step in range(240)]
    powers[10], powers[20], powers[30] = 0, 65535, "N/A"
    powers[100:140] = [400.002] * 40
    rows = "".join(f"{30 * step},{power}\n" for step, power in enumerate(powers) if not 160 <= step < 200)
    results = host.run(scenario(host, "elapsed_sec,power_w\n" + rows))
    assert errors(results)["power_mape_pct"] < 0.01 and results.run()["plugins"]["meter"]["interval_s"] == 60
    for phrase in ("2 readings left out", "4 gaps of 1290 s", "1170 s left out: the meter was stuck"):
        assert phrase in results.stderr


def test_a_meter_that_is_polled_is_set_against_the_samples(host):
    results = host.run(scenario(host, "elapsed_sec,power_w\n0,400\n2400,400\n4800,100\n"))
    assert results.run()["plugins"]["meter"]["compared_with"] == "samples" and errors(results)["power_mape_pct"] == 0
    results = host.run(scenario(host, "elapsed_sec,power_w\n0,400\n2400,250\n4800,100\n"))
    assert results.run()["plugins"]["meter"]["compared_with"] == "means" and errors(results)["power_mape_pct"] == 0


def test_a_meter_that_includes_cooling_is_set_against_facility_power(host):
    results = host.run(scenario(host, FILES["plain"][0], includes_cooling=True))
    simulated_j = sum(1800 * float(row["simulated_power_w"]) for row in results.rows("meter.csv"))
    assert simulated_j == pytest.approx(results.run()["energy_j"]["facility"], rel=0.005)


def test_the_report_plots_both(host):
    results = host.run(scenario(host, FILES["plain"][0], [{"plugin": "report"}]))
    section = (results.folder / "report.html").read_text().split("Against the meter")[1].split("</figure>")[0]
    lines = {name: numbers for numbers, name in re.findall(r'<data value="(.*?)".*?>(.*?)</data>', section)}
    assert lines["Meter"] == "[[0,0.5],[1800,0.4],[3600,0.1],[5400,0.08]]"
    assert lines["default"] == "[[0,0.4],[1800,0.4],[3600,0.1],[5400,0.1]]"


@pytest.mark.parametrize(
    "meter, message",
    [
        (FILES["wrong unit"][0], "if the unit is wrong.*set meter_unit"),
        (FILES["feeds"][0], "either of the columns.*meter_column"),
        ("elapsed_sec,energy\n0,5\n1800,4\n", "seems to hold energy, and names no unit"),
        ("elapsed_sec,power_w\n0,500\n0,400\n60,1\n", "meter.csv:3: line 2 has another reading for the same time"),
        ("elapsed_sec,power_w\n0,500\n60,high\n", "meter.csv:3: .*expected a number"),
        ("elapsed_sec,power_w\nstart,500\n60,400\n", "meter.csv:2: .*expected a number"),
        ("elapsed_sec,power_w\n0,0\n60,0\n", "no reading above 0"),
        ("elapsed_sec,power_w\n0,500\n", "at least two readings"),
        ("time (UTC),power_w\n2024-01-01 00:00,500\n2024-01-01 00:30,400\n", "no reading falls within the run"),
    ],
)
def test_a_faulty_file_is_refused(host, meter, message):
    assert re.search(message, host.refusal("run", scenario(host, meter)))
