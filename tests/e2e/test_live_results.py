"""A live run cannot be played again, so no signal, kill or later command may cost its rows."""

import csv
import os
import pty
import re
import signal
import subprocess
from pathlib import Path

import pytest
from driver import BINARY, TEST_PLUGINS, files_of, job
from live_server import Client, wait_for

OUT = "results/scenario-live"
SERVE = ["serve", "scenario.yaml", "--listen", "127.0.0.1:0"]
JOBS = [job("short", seconds=100), job('two\n"lines"', seconds=200), job("long", seconds=1e6)]


@pytest.fixture
def start(host):
    """`start()` gives a `serve` in its default folder, paused after ten minutes."""
    host.scenario(JOBS)
    processes = []

    def start(*arguments, wrapper=(), stdout=subprocess.DEVNULL):
        # The tests themselves may run under nohup.
        command = ["env", "--default-signal=HUP", *wrapper, BINARY, *SERVE, "--speed", "0", *arguments]
        process = subprocess.Popen(
            command, cwd=host.folder, stdin=subprocess.DEVNULL, stdout=stdout, stderr=subprocess.PIPE, text=True
        )
        processes.append(process)
        said = ""
        while not (found := re.search(r"listening on http://127\.0\.0\.1:(\d+)", said)):
            line = process.stderr.readline()
            assert line, said
            said += line
        process.client = Client(int(found[1]))
        process.client.advance(600)
        return process

    yield start
    for process in processes:
        process.kill()
        process.wait()


def rows(folder, name):
    with (folder / "default/seed-1" / name).open(newline="") as file:
        return list(csv.DictReader(file))


def times(folder, name="timeseries.csv"):
    return [float(row["elapsed_sec"]) for row in rows(folder, name)]


TEN_MINUTES = list(range(0, 601, 60))


def kill_once_saved(host, process):
    staging = host.folder / OUT / ".joulie-partial/new"
    wait_for(lambda: times(staging) == TEN_MINUTES and len(rows(staging, "jobs.csv")) == 2)
    process.kill()
    process.wait()
    return staging


def kept(host, told, words):
    return host.folder / re.search(words + r" are kept in (.*)", told)[1]


def test_a_hangup_writes_the_results_even_if_it_comes_twice(host, start):
    process = start()
    process.send_signal(signal.SIGHUP)
    status = Path(f"/proc/{process.pid}/status")
    wait_for(lambda: re.search(r"ShdPnd:\s*0+\n", status.read_text()))
    os.kill(process.pid, signal.SIGHUP)
    assert process.wait(60) == 0
    assert times(host.folder / OUT) == TEN_MINUTES and len(rows(host.folder / OUT, "jobs.csv")) == 3


def test_under_nohup_a_hangup_changes_nothing(host, start):
    process = start(wrapper=["nohup"])
    ignored = int(re.search(r"SigIgn:\s*(\w+)", Path(f"/proc/{process.pid}/status").read_text())[1], 16)
    assert ignored & 1 << (signal.SIGHUP - 1)
    process.send_signal(signal.SIGHUP)
    process.client.advance(60)
    process.terminate()
    assert process.wait(60) == 0 and times(host.folder / OUT)[-1] == 660


@pytest.mark.parametrize("make", [os.pipe, pty.openpty], ids=["pipe", "terminal"])
def test_the_results_are_written_when_nobody_reads_the_output_any_more(host, start, make):
    # A job that fits nowhere gets a warning, which is printed before the results are written.
    host.scenario([*JOBS, job("huge", cpu=1000)])
    reader, writer = make()
    process = start(stdout=writer)
    os.close(reader)
    os.close(writer)
    process.stderr.close()
    process.send_signal(signal.SIGHUP)
    assert process.wait(60) == 0
    assert times(host.folder / OUT) == TEN_MINUTES


def test_notes_do_not_land_in_a_result_when_the_streams_were_closed_from_the_start(host):
    host.scenario([*JOBS, job("huge", cpu=1000)], duration=600)
    closing = ["sh", "-c", 'exec "$@" <&- >&- 2>&-', "sh"]
    subprocess.run([*closing, BINARY, *SERVE, "--speed", "1e6", "--exit-at-end"], cwd=host.folder, check=True)
    assert times(host.folder / OUT) == TEN_MINUTES
    assert not [name for name, content in files_of(host.folder / OUT).items() if b"warning" in content]


@pytest.mark.parametrize("command", ["serve", "run"])
def test_the_rows_of_a_killed_run_are_kept_whole_by_every_later_command(host, start, command):
    staging = kill_once_saved(host, start())
    # As a kill within a write leaves them. The second is cut after a line end that is part of a cell.
    for name, stump in {"timeseries.csv": "660,12", "jobs.csv": '"next\n'}.items():
        with (staging / "default/seed-1" / name).open("a") as file:
            file.write(stump)

    arguments = [*SERVE, "--speed", "1e6", "--exit-at-end"] if command == "serve" else ["run", "scenario.yaml"]
    arguments += ["--set", "duration=60", "--out", OUT]
    folder = kept(host, host(*arguments).stderr, "its rows")
    assert folder.parent == host.folder / OUT / "earlier-runs" and (folder / "scenario.yaml").exists()
    assert times(folder) == TEN_MINUTES
    assert [row["job_id"] for row in rows(folder, "jobs.csv")] == ["short", 'two\n"lines"']
    assert times(host.folder / OUT) == [0, 60]

    before = files_of(folder)
    host(*arguments)
    host("report", OUT)
    assert files_of(folder) == before


def test_two_killed_runs_are_both_kept(host, start):
    for _ in range(2):
        kill_once_saved(host, start())
    start()
    assert [times(folder) for folder in (host.folder / OUT / "earlier-runs").iterdir()] == [TEN_MINUTES] * 2


def test_the_report_sinks_samples_are_saved_too(host, start):
    start("--set", "sinks=[report]")
    wait_for(lambda: times(host.folder / OUT / ".joulie-partial/new", "power.csv") == TEN_MINUTES)


def test_a_run_that_a_plugin_breaks_keeps_its_rows(host):
    host.scenario(JOBS, policies=[{"plugin": "probe", "fail_at": 660}])
    told = host(*SERVE, "--speed", "1e6", "--plugin-path", TEST_PLUGINS / "engine", status=1).stderr
    assert "told to fail" in told and times(kept(host, told, "its rows")) == TEN_MINUTES


def test_a_second_serve_keeps_the_finished_results_of_the_first(host, start):
    first = start()
    first.terminate()
    assert first.wait(60) == 0
    earlier = files_of(host.folder / OUT)
    assert not (host.folder / OUT / "earlier-runs").exists()

    told = host(*SERVE, "--speed", "1e6", "--exit-at-end", "--set", "duration=60").stderr
    assert times(host.folder / OUT) == [0, 60]
    folder = kept(host, told, "the earlier results")
    assert files_of(folder) == earlier
    host("report", folder)


def test_the_csv_sink_writes_only_whole_rows(host, start):
    process = start("--set", "sample_interval=0.01")
    process.send_signal(signal.SIGSTOP)
    os.waitpid(process.pid, os.WUNTRACED)
    text = (host.folder / OUT / ".joulie-partial/new/default/seed-1/timeseries.csv").read_text()
    assert len(text) > 1e6 and text.endswith("\n")
