"""The `kubernetes` backend when the simulator or the API server stops and starts again."""

import json
import signal

import pytest
from driver import job
from live_server import serve_fixture, wait_for  # noqa: F401
from manifests import EVENTS
from private_kube import needs_kubernetes
from simulated_kube import control_plane_fixture, kube_fixture, simulate_fixture  # noqa: F401
from simulated_kube import count, pods_by_job, run_time, running, states, wait_until_running

pytestmark = needs_kubernetes


def delete_pod(kube, name):
    kube("delete", "pod", pods_by_job(kube)[name]["metadata"]["name"], "--force", "--wait=false")


def crash(server):
    server.process.kill()
    server.process.wait()


def test_no_job_is_lost_or_run_twice_when_the_api_server_restarts_and_watches_expire(kube, simulate):
    late = [job(f"late-{i}", submit=150) for i in range(4)]
    server = simulate([job(f"short-{i}") for i in range(4)] + [job("victim", seconds=300)] + late, sinks=EVENTS)
    wait_until_running(server, 5)
    # What happens while the simulator is stopped is in no history that the new API server has.
    server.process.send_signal(signal.SIGSTOP)
    kube.script("restart")
    delete_pod(kube, "victim")
    kube.crash()
    server.process.send_signal(signal.SIGCONT)
    server.advance(150)
    kube.script("restart")
    wait_for(lambda: count(server, "pods_recreated") == 1)
    wait_until_running(server, 5)
    assert count(server, "expired_watches") >= 1 and count(server, "retries") >= 1
    server.advance(1000)
    wait_for(lambda: not kube.objects("pods"))
    results = server.stop()
    names = list(results.jobs())
    assert len(names) == 9 and set(states(results).values()) == {"completed"}
    # A job that starts over has one row all the same. Only the one whose pod was deleted may have done so.
    events = results.rows("events.csv")
    assert sorted(each["job_id"] for each in events if each["kind"] == "placement") == sorted(names + ["victim"])
    assert sorted(each["job_id"] for each in events if each["kind"] == "completion") == sorted(names)


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_a_restarted_simulator_adopts_its_pods(kube, simulate, how):
    jobs = [job("done", seconds=10), job("adopted", seconds=100), job("later", submit=60)]
    first = simulate(jobs)
    wait_until_running(first, 2)
    first.advance(40)
    (pod,) = wait_for(lambda: len(pods := kube.objects("pods")) == 1 and pods).values()
    first.process.send_signal(how)
    first.process.wait()

    second = simulate(jobs)
    assert wait_until_running(second, 1) == {"adopted": pod["spec"]["nodeName"]}
    assert [each["metadata"]["uid"] for each in kube.objects("pods").values()] == [pod["metadata"]["uid"]]
    second.advance(150)
    wait_for(lambda: "later" in running(second))
    second.advance(150)
    results = second.stop()
    assert states(results) == {"adopted": "completed", "later": "completed"}
    assert run_time(results.jobs()["adopted"]) == pytest.approx(60 if how == signal.SIGTERM else 100, rel=0.01)
    assert not kube.objects("pods")

    assert set(wait_until_running(simulate(jobs, backend={"resume": False}), 2)) == {"done", "adopted"}


def test_a_crash_neither_repeats_a_completed_job_nor_loses_one_whose_pod_is_deleted(kube, simulate, host):
    jobs = [job("done", seconds=10), job("deleted"), job("kept")]
    first = simulate(jobs)
    first.post("/jobs", [job("posted-done", seconds=10), job("posted")])
    wait_until_running(first, 5)
    # With a token that the server refuses, it hears of no completion.
    (host.folder / "token").write_text("expired")
    first.advance(20)
    assert set(running(first)) == {"deleted", "kept", "posted"}
    crash(first)
    assert len(kube.objects("pods")) == 5
    delete_pod(kube, "deleted")

    second = simulate(jobs)
    wait_for(lambda: set(running(second)) == set(pods_by_job(kube)) == {"deleted", "kept", "posted"})
    second.advance(200)
    assert states(second.stop()) == dict.fromkeys(["deleted", "kept", "posted"], "completed")
    assert not kube.objects("pods") and not list(host.folder.glob("joulie-*"))


def test_an_adopted_job_that_completes_before_its_time_of_arrival_stays_completed(kube, simulate):
    jobs = [job("first", seconds=10), job("second", submit=500), job("third", submit=500, seconds=1000)]
    for still_running in (2, 1):
        server = simulate(jobs)
        if still_running == 2:
            wait_until_running(server, 1)
            server.advance(500)
        wait_until_running(server, 2)
        server.advance(60)
        assert len(running(server)) == still_running
        server.stop()
    server = simulate(jobs)
    server.advance(500)
    assert set(server.stop().jobs()) == {"third"}


def test_an_adopted_job_can_be_posted_again_once_it_has_completed(kube, simulate):
    """With the same id and time, for which the adopted pod is named."""
    posted = job("again", submit=500, seconds=100)
    first = simulate()
    first.post("/jobs", posted)
    first.advance(501)
    wait_until_running(first, 1)
    first.stop()

    second = simulate()
    wait_until_running(second, 1)
    second.post("/jobs", posted, status=400)
    second.advance(200)
    second.post("/jobs", posted)
    second.advance(350)
    assert count(second, "pods_created") == 1
    wait_for(lambda: "running" in [each["state"] for each in second.get("/debug/jobs")["jobs"]])
    second.advance(200)
    assert second.stop().run()["jobs"]["completed"] == 2
    assert not kube.objects("pods")


def test_only_the_same_workload_is_resumed(kube, simulate):
    def run(*jobs):
        server = simulate([job("first", seconds=10), *jobs])
        wait_for(lambda: set(running(server)) == set(server.jobs()) == set(pods_by_job(kube)))
        server.advance(20)
        results = server.stop()
        return set(results.jobs()), "another workload" in results.stderr

    assert run(job("a", seconds=10)) == ({"first", "a"}, False)
    assert run(job("b")) == ({"first", "b"}, True)
    assert run(job("b", cpu=2)) == ({"first", "b"}, True)
    assert run(job("b", cpu=2), job("appended")) == ({"b", "appended"}, False)
    assert run(job("b", cpu=2), job("c")) == ({"first", "b", "c"}, True)


def test_the_short_form_of_the_progress_is_resumed(kube, simulate):
    """It has the first job's digest and a count, and its pods have no digest."""
    jobs = [job("done", seconds=10), job("adopted"), job("later", submit=60)]
    owned = {"labels": {"sim.joulie.io/owner": "joulie-host"}}
    annotations = {"sim.joulie.io/record": json.dumps(jobs[1]), "sim.joulie.io/cpu-units-done": "40"}
    pod = owned | {"name": "sim-adopted-3mr7s3xq89lic", "annotations": annotations}
    spec = {"nodeName": "n-0", "containers": [{"name": "job", "image": "none"}]}
    data = {"trace": "15616937967586408521", "submitted": "2"}
    kube.create(
        {"apiVersion": "v1", "kind": "Pod", "metadata": pod, "spec": spec},
        {"apiVersion": "v1", "kind": "ConfigMap", "metadata": owned | {"name": "joulie-host-progress"}, "data": data},
    )
    server = simulate(jobs)
    assert wait_until_running(server, 1) == {"adopted": "n-0"}
    server.advance(100)
    results = server.stop()
    assert set(results.jobs()) == {"adopted", "later"} and run_time(results.jobs()["adopted"]) == pytest.approx(60)


def test_a_server_that_stays_away_fails_the_run(kube, simulate):
    server = simulate(backend={"patience": "1s"})
    kube.crash()
    try:
        assert server.process.wait(60) == 1
    finally:
        kube.script("restart")
    assert f"cannot reach the API server at {kube.server}" in server.log.read_text()
