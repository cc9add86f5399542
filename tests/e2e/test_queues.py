"""The queue plugins: backfilling against a plain implementation, and fair shares."""

import random

import pytest
from driver import job, plain_node

PACKING = {"scorers": ["most-allocated"]}


def starts(results):
    return {name: float(row["start_s"]) for name, row in results.jobs().items()}


def plain_easy(jobs, node_count, depth):
    """For jobs of whole nodes. At each second it works everything out afresh."""
    started, waiting, now = {}, [], 0
    while len(started) < len(jobs):
        waiting += [job for job in jobs if job["submit"] == now]
        running = [job for job in jobs if job["id"] in started and started[job["id"]] + job["seconds"] > now]
        first, passed_over = None, 0
        for waiter in list(waiting):
            free = node_count - sum(job["nodes"] for job in running)
            can_start = waiter["nodes"] <= free
            if can_start and first:
                ends = [(max(now, started[job["id"]] + job["walltime"]), job["nodes"]) for job in running]
                free_at = {time: free + sum(nodes for end, nodes in ends if end <= time) for time, _ in ends}
                reserved = min(time for time, nodes in free_at.items() if nodes >= first["nodes"])
                can_start = (
                    now + waiter["walltime"] <= reserved or free_at[reserved] - waiter["nodes"] >= first["nodes"]
                )
            if can_start:
                started[waiter["id"]] = now
                running.append(waiter)
                waiting.remove(waiter)
                continue
            first, passed_over = first or waiter, passed_over + 1
            if passed_over > depth:
                break
        now += 1
    return started


@pytest.mark.parametrize("depth", [0, 2, 500])
@pytest.mark.parametrize("seed", range(3))
def test_jobs_start_when_a_plain_backfiller_starts_them(host, seed, depth):
    rng = random.Random(seed)
    jobs = [
        {"id": f"j{i}", "submit": 3 * i, "nodes": rng.choice([1, 1, 1, 2, 3, 8, 11]), "seconds": rng.randint(5, 40)}
        for i in range(120)
    ]
    for entry in jobs:
        entry["walltime"] = entry["seconds"] + rng.choice([0, 10, 100])
    records = [
        job(
            entry["id"],
            entry["submit"],
            16 * entry["nodes"],
            entry["seconds"],
            nodes=entry["nodes"],
            walltimeSec=entry["walltime"],
        )
        for entry in jobs
    ]
    scheduler = {"discipline": "easy", "backfill_depth": depth} if depth else {"discipline": "fcfs"}
    found = starts(host.simulate(records, [plain_node(replicas=12)], scheduler=scheduler, **PACKING))
    assert found == plain_easy(jobs, 12, depth)
    in_order = [found[entry["id"]] for entry in jobs]
    assert (in_order == sorted(in_order)) == (depth == 0)


@pytest.mark.parametrize("seed", range(3))
def test_the_attempts_that_it_leaves_out_would_have_failed(host, seed):
    """A policy that admits pods sees every attempt, even if it refuses none."""
    rng = random.Random(seed)
    jobs = []
    for i in range(600):
        nodes, seconds = rng.choice([1, 1, 1, 1, 2, 5, 20]), rng.randint(10, 400)
        cores = rng.choice([1, 4, 8, 16] if nodes == 1 else [8, 16])
        memory, walltime = rng.choice(["1Gi", "24Gi"]), seconds * rng.randint(1, 4)
        jobs.append(job(f"j{i}", i, cores * nodes, seconds, memory=memory, nodes=nodes, walltimeSec=walltime))

    def places(policies):
        keys = {"scheduler": {"discipline": "easy"}, "policies": policies} | PACKING
        rows = host.simulate(jobs, [plain_node(replicas=70)], **keys).jobs()
        return {name: (float(row["start_s"]), row["node"]) for name, row in rows.items()}

    found = places([])
    assert found == places([{"plugin": "power-compliance", "rule": {"feed_w": 1e6}}])
    assert max(start for start, _ in found.values()) > 1200


def test_a_job_that_needs_a_failed_node_does_not_hold_back_the_others(host):
    steps = [
        {"at": 0, "nodes": "solo-0", "action": "node.fail"},
        {"at": 5000, "nodes": "solo-0", "action": "node.repair"},
    ]
    jobs = [job("runs", 1, 16, 1000), job("wide", 2, 48, nodes=3), job("small", 3, 16)]
    keys = {"scheduler": {"discipline": "easy"}, "policies": [{"plugin": "timetable", "steps": steps}]}
    assert starts(host.simulate(jobs, [plain_node(replicas=3)], **keys)) == {"runs": 1, "small": 3, "wide": 5000}


def turns(host, jobs, **settings):
    found = starts(host.simulate(jobs, scheduler={"discipline": "fair-share"} | settings))
    return "".join(name[0] for name in sorted(found, key=found.get))


def jobs_of(account, count, submit=0, **fields):
    return [job(f"{account}{i}-{submit}", submit, 16, namespace=account, **fields) for i in range(count)]


def test_accounts_take_turns_whoever_submitted_first(host):
    assert turns(host, jobs_of("a", 5) + jobs_of("b", 3)) == "abababaa"


def test_an_account_with_three_times_the_shares_gets_three_times_the_turns(host):
    assert turns(host, jobs_of("a", 40) + jobs_of("b", 40), shares={"b": 3})[:40].count("b") == 30


@pytest.mark.parametrize("half_life, order", [("7d", "aaaabbbaaa"), ("1m", "aaaabababa")])
def test_past_use_fades_with_the_half_life(host, half_life, order):
    assert turns(host, jobs_of("a", 4) + jobs_of("a", 3, 1000) + jobs_of("b", 3, 1000), half_life=half_life) == order


def test_a_higher_priority_beats_a_fair_share(host):
    assert turns(host, jobs_of("a", 3, priority=1) + jobs_of("b", 2)) == "aaabb"


def test_the_turn_goes_to_an_account_whose_jobs_are_beyond_the_backfill_depth(host):
    assert turns(host, jobs_of("a", 6) + jobs_of("b", 2), backfill_depth=1) == "ababaaaa"


@pytest.mark.parametrize(
    "plugin, text",
    [
        ("csv", "id,submit,duration,cpus,User\n" + "".join(f"{i},0,100,16,{user}\n" for i, user in enumerate("aab"))),
        ("swf", "".join(f"{i} 0 0 100 16 -1 -1 16 100 -1 1 {user} 1 -1 1 -1 -1 -1\n" for i, user in enumerate("112"))),
        (
            "sacct",
            "JobID|Account|User|Submit|Start|Elapsed|AllocCPUS|State\n"
            + "".join(
                f"{i}|{name}|x|2025-01-01T00:00:00|2025-01-01T00:00:00|00:01:40|16|COMPLETED\n"
                for i, name in enumerate("aab")
            ),
        ),
    ],
)
def test_a_batch_log_names_its_accounts(host, plugin, text):
    host.write("log", text)
    results = host.simulate(workloads=[{"plugin": plugin, "path": "log"}], scheduler={"discipline": "fair-share"})
    assert starts(results) == {"0": 0, "2": 100, "1": 200}


def test_shares_of_an_account_with_no_job_are_pointed_out(host):
    results = host.simulate(jobs_of("physics", 1), scheduler={"discipline": "fair-share", "shares": {"phisics": 2}})
    assert 'no job belongs to the account "phisics"' in results.stderr


@pytest.mark.parametrize(
    "scheduler, message",
    [
        ({"discipline": "fairshare"}, 'did you mean "fair-share"'),
        ({"discipline": "fair-share", "shares": {"a": 0}}, "shares must be above 0"),
        ({"discipline": "easy", "half_life": "1d"}, "half_life"),
    ],
)
def test_a_wrong_setting_of_a_queue_is_refused(host, scheduler, message):
    assert message in host.refusal("run", host.scenario([job("a")], scheduler=scheduler))


def test_backfilling_rounds_memory_as_the_default_queue_does(host):
    gang = [job(f"g{i}", 1, memory="32Gi", workloadId="g", gang=True) for i in range(2)]
    variants = {name: {"scheduler": {"discipline": name}} for name in ("kubernetes", "easy")}
    results = host.simulate([job("tiny", memory="1000"), *gang], [plain_node(memory="64Gi")], variants=variants)
    assert results.jobs("easy") == results.jobs("kubernetes")
