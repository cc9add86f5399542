"""The `cluster` kind, with the smallest backend that there can be."""

import pytest
from driver import TEST_PLUGINS, job, plain_node

FIRST_FREE = {"plugin": "first-free"}
ENV = {"JOULIE_PLUGIN_PATH": str(TEST_PLUGINS)}


def test_the_backend_places_pods_and_not_the_scorers(host):
    jobs = [job(name, submit=submit, cpu=8) for submit, name in enumerate("abcde")]
    scenario = host.scenario(jobs, [plain_node("n", replicas=2)], backend=FIRST_FREE)
    rows = host.run(scenario, env=ENV).jobs()
    assert [rows[name]["node"] for name in "abcde"] == ["n-0", "n-0", "n-1", "n-1", "n-0"]
    assert float(rows["e"]["start_s"]) == pytest.approx(100)


def test_the_same_placements_cost_the_same_energy(host):
    cap = {"plugin": "timetable", "steps": [{"at": 20, "action": "rapl.set_power_cap_watts", "value": 200}]}
    variants = {"built-in": {}, "backend": {"backend": FIRST_FREE}}
    scenario = host.scenario([job("a", cpu=12), job("b", submit=5, cpu=12)], policies=[cap], variants=variants)
    results = host.run(scenario, env=ENV)
    assert results.run("backend")["energy_j"] == results.run("built-in")["energy_j"]
    assert results.jobs("backend") == results.jobs("built-in")


def test_a_pod_that_is_never_bound_stays_pending(host):
    results = host.run(host.scenario([job("fits"), job("huge", cpu=64)], backend=FIRST_FREE), env=ENV)
    assert {name: row["state"] for name, row in results.jobs().items()} == {"fits": "completed", "huge": "pending"}


def test_nodes_that_follow_a_refused_entry_get_their_own_hardware(host):
    def drawing(name, idle_w, **fields):
        return plain_node(name, profile={"baseIdleW": idle_w}, **fields)

    added = [drawing("a", 50, replicas=2), drawing("b", 200), drawing("c", 300), drawing("d", 200)]
    scenario = host.scenario([], [drawing("a-1", 100)], backend=FIRST_FREE | {"add": added}, duration="10s")
    results = host.run(scenario, env=ENV)
    assert "another node is named" in results.stderr
    assert float(results.rows("timeseries.csv")[-1]["it_power_w"]) == 800
