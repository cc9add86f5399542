"""The SDK as its users get it: from the packages, from a build and from git, in folders outside the checkout.

Each kind is built from the tarball, and one from each other origin. JOULIE_TEST_EVERY_KIND=1 builds each from each.
"""

import csv
import json
import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from driver import BUILD, PLUGINS, ROOT, job, plain_node
from test_abi import KINDS, assert_worked_values

EVERY_KIND = os.environ.get("JOULIE_TEST_EVERY_KIND") == "1"


def shell(script, folder, prefix=BUILD, **variables):
    """Runs as a user whose PATH has the host of `prefix`."""
    variables |= {"PATH": f"{prefix}/bin:{os.environ['PATH']}", "XDG_CACHE_HOME": f"{folder}/cache"}
    result = subprocess.run(
        ["bash", "-euc", script], cwd=folder, env=os.environ | variables, capture_output=True, text=True
    )
    assert result.returncode == 0, script + result.stdout + result.stderr
    return result.stdout


def summary(folder):
    return json.loads((folder / "summary.json").read_text())


def runs(folder):
    return {run["variant"]: run for run in summary(folder)["runs"]}


def files_under(prefix):
    return {str(path.relative_to(prefix)) for path in prefix.rglob("*")}


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    shell(f"cpack --config '{BUILD}/CPackConfig.cmake' && rm -r _CPack_Packages", folder)
    shell("tar xf *.tar.gz && mv joulie-host-*/ 'moved away' && dpkg-deb -x *.deb root", folder)
    return folder


@pytest.fixture(scope="module")
def tarball(packages):
    return packages / "moved away"


def follow_readme(folder, prefix, kind, edit=str, **variables):
    """Starts a project, runs the commands that `plugins new` prints, and gives the results."""
    project = folder / f"my {kind}"
    printed = shell(f"joulie-host plugins new {kind} my-{kind} --dir 'my {kind}'", folder, prefix)
    lists = project / "CMakeLists.txt"
    lists.write_text(edit(lists.read_text()))
    commands = printed_commands(printed)
    output = shell(commands, project, prefix, **({"CXXFLAGS": "-Wall -Wextra -Werror"} | variables))
    assert "100% tests passed" in output and "Every check passed" in output
    results = runs(project / "results" / f"my-{kind}")
    if kind == "command":
        assert re.search(r"^\d+ W at 3600 s$", output, re.MULTILINE)
    elif kind == "analysis":
        least = min(results.values(), key=lambda run: run["energy_j"]["it"])["directory"]
        assert summary(project / "results" / "my-analysis")["least_energy"] == least
        assert f"Least IT energy: {least}\n" in output and "IT energy (kWh)" not in output
    else:
        assert list(results.values())[-1]["plugin_versions"][f"my-{kind}"] == "0.1.0"
    return results


def in_parallel(function, items):
    with ThreadPoolExecutor(2) as pool:
        return dict(zip(items, pool.map(function, items)))


@pytest.fixture(scope="module")
def from_tarball(tarball, tmp_path_factory):
    folder = tmp_path_factory.mktemp("projects")
    return folder, in_parallel(lambda kind: follow_readme(folder, tarball, kind), KINDS)


def test_each_kind_from_the_moved_tarball(from_tarball, tarball):
    folder, results = from_tarball
    assert f"joulie_DIR:PATH={tarball}/" in (folder / "my policy" / "build" / "CMakeCache.txt").read_text()
    assert results["policy"]["with"]["energy_j"]["it"] < 0.97 * results["policy"]["without"]["energy_j"]["it"]
    energy = results["facility"]["with"]["energy_j"]
    assert energy["facility"] == pytest.approx(1.25 * energy["it"] + 500 * 6 * 3600)
    assert results["sink"]["default"]["plugins"]["my-sink"]["samples"] == 361
    assert results["inventory"]["racks"]["gpus"] == 64


def test_the_supply_template_lowers_grid_energy(tmp_path):
    results = follow_readme(tmp_path, BUILD, "supply")
    assert results["with"]["energy_j"]["grid"] == pytest.approx(results["without"]["energy_j"]["grid"] - 500 * 6 * 3600)


@pytest.mark.parametrize("origin, kind", [("deb", "hardware"), ("build", "scorer")])
def test_other_origins_give_the_same_results(packages, from_tarball, tmp_path, origin, kind):
    prefix = packages / "root" / "usr" if origin == "deb" else BUILD
    results = in_parallel(lambda each: follow_readme(tmp_path, prefix, each), KINDS if EVERY_KIND else [kind])
    assert results == {each: from_tarball[1][each] for each in results}


def test_fetch_content_builds_no_host(from_tarball, tmp_path):
    shutil.copytree(ROOT / "sdk", tmp_path / "origin" / "sdk")
    shutil.copy(ROOT / "CMakeLists.txt", tmp_path / "origin")
    shell(
        "git init -qb main && git add . && git -c user.name=test -c user.email=test@localhost commit -qm SDK",
        tmp_path / "origin",
    )
    recipe = re.search(r"```cmake\n(.*?)```", (ROOT / "docs" / "development" / "sdk.md").read_text(), re.DOTALL)[1]
    recipe = recipe.replace("${JOULIE_GIT_URL}", (tmp_path / "origin").as_uri())
    results = follow_readme(tmp_path, BUILD, "hardware", lambda text: re.sub(r"find_package.*\n", recipe, text))
    assert results == from_tarball[1]["hardware"]
    assert not list((tmp_path / "my hardware" / "build" / "_deps").rglob("*.o"))


def test_clang_with_libcxx_gives_the_same_results(from_tarball, tarball, tmp_path):
    variables = {"CXX": "clang++", "CXXFLAGS": "-stdlib=libc++ -Wall -Wextra -Werror"}
    results = in_parallel(
        lambda kind: follow_readme(tmp_path, tarball, kind, **variables), KINDS if EVERY_KIND else ["policy", "command"]
    )
    assert results == {kind: from_tarball[1][kind] for kind in results}
    needed = shell("readelf -d 'my policy/build/my-policy.so'", tmp_path)
    assert "libc++.so" in needed and "libstdc++" not in needed
    # An exception of libc++ stays on its side of the interface.
    refusal = shell("joulie-host my-command --plugin-path 'my command/build' 2>&1 || echo status $?", tmp_path)
    assert refusal == "error: give one scenario file\nstatus 2\n"


@pytest.mark.parametrize("tool", ["pkg-config", "cmake"])
def test_plain_c(host, packages, tool):
    prefix = packages / "root" / "usr"
    shutil.copy(ROOT / "tests" / "abi" / "frozen.c", host.folder / "plugin.c")
    lists = "cmake_minimum_required(VERSION 3.22)\nproject(mine C)\nfind_package(joulie 0.1 REQUIRED)\n"
    host.write("CMakeLists.txt", lists + "joulie_add_plugin(mine SOURCES plugin.c)\n")
    recipe = re.search(r"^cc .*", (ROOT / "docs" / "development" / "sdk.md").read_text(), re.MULTILINE)[0]
    script = recipe if tool == "pkg-config" else "cmake . && cmake --build ."
    shell(
        script + "\njoulie-host plugins check mine.so", host.folder, prefix, PKG_CONFIG_PATH=f"{prefix}/lib/pkgconfig"
    )
    assert_worked_values(host, host.folder)


def printed_commands(text):
    return "\n".join(re.findall(r"^    (.*)", text, re.MULTILINE)).replace(" && ", "\n")


def test_the_template_in_c(host, tarball):
    commands = printed_commands(shell("joulie-host plugins new policy plain --language c", host.folder, tarball))
    project = host.folder / "plain"
    assert "Every check passed" in shell(commands, project, tarball, CFLAGS="-std=c99 -Wall -Wextra -pedantic -Werror")
    results = runs(project / "results" / "plain")
    assert results["with"]["energy_j"]["it"] < 0.97 * results["without"]["energy_j"]["it"]
    assert "libstdc++" not in shell("readelf -d build/plain.so", project)
    assert "template in C is a policy" in host.refusal("plugins", "new", "queue", "other", "--language", "c")


@pytest.fixture(scope="module")
def examples(tarball, tmp_path_factory):
    """A copy of the installed examples, after the commands of their README, and what those printed."""
    folder = shutil.copytree(tarball / "share" / "joulie" / "examples", tmp_path_factory.mktemp("examples") / "copy")
    commands = "exec 2>&1\n" + printed_commands((folder / "README.md").read_text())
    return folder, shell(commands, folder, tarball, CXXFLAGS="-Wall -Wextra -Werror")


def rows_of(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def mean_wait_s(run):
    return run["classes"]["standard"]["mean_wait_s"]


def test_the_examples_are_short_and_pass_the_check(examples, tarball):
    folder, _ = examples
    assert f"joulie_DIR:PATH={tarball}/" in (folder / "build" / "CMakeCache.txt").read_text()
    assert [len(file.read_text().splitlines()) < 65 for file in folder.glob("*.cpp")] == [True] * 3
    shell("joulie-host plugins check build/shortest-first.so build/least-fragments.so", folder, tarball)


def test_the_example_of_shortest_job_first(examples):
    folder = examples[0] / "results" / "shortest_first"
    assert mean_wait_s(runs(folder)["shortest-first"]) < 0.5 * mean_wait_s(runs(folder)["fcfs"])
    walltime = {row["id"]: float(row["walltime"]) for row in rows_of(examples[0] / "batch_jobs.csv")}
    rows = rows_of(folder / "shortest-first" / "seed-1" / "jobs.csv")
    jobs = [(float(row["submit_s"]), float(row["start_s"]), walltime[row["job_id"]]) for row in rows]
    assert len(jobs) == len(walltime)
    for _, start, length in jobs:
        assert all(other >= length for submit, later, other in jobs if submit <= start < later)


def test_the_example_that_tracks_a_target(examples):
    folder = examples[0] / "results" / "track_target"
    samples = {float(row["elapsed_sec"]): row for row in rows_of(folder / "quick" / "seed-1" / "timeseries.csv")}
    for hour, target_w in ((1, 18000), (2, 19000), (3, 17500)):
        settled = [samples[3600 * hour + 60 * minute] for minute in range(10, 60)]
        assert {float(row["target_w"]) for row in settled} == {target_w}
        assert sum(float(row["it_power_w"]) for row in settled) / 50 == pytest.approx(target_w, rel=0.01)
    low, high = summary(folder)["comparison"][0]["plugins"]["track-target.mean_error_w"]["interval_95"]
    assert low < high < 0
    page = (folder / "report.html").read_text()
    assert ">cap_pct<" in page and re.search(r"mean_error_w((?!</tr>).)*±", page)


def test_the_example_that_avoids_fragments(examples, host):
    folder, output = examples
    results = runs(folder / "results" / "least_fragments")
    assert mean_wait_s(results["least-fragments"]) < mean_wait_s(results["spread"])
    assert 'terms of least-fragments there: {"fragment_growth":' in output

    # The host would fill the first GPU. The example keeps half of each free, since the typical request is a half.
    jobs = [job(f"pod-{i}", submit=i, gpu=share) for i, share in enumerate([0.5, 0.3, 0.2])]
    variants = {"host": {}, "example": {"scorers": [{"plugin": "least-fragments", "shares": [0.5]}]}}
    nodes = [plain_node(gpu={"model": "NVIDIA L40S", "count": 2})]
    scenario = host.scenario(jobs, nodes, variants=variants, sinks=[{"plugin": "csv", "events": True}])
    worked = host.run(scenario, "--plugin-path", folder / "build")
    for variant, gpus in (("host", "000"), ("example", "011")):
        assert "".join(row["gpus"] for row in worked.rows("events.csv", variant) if row["kind"] == "placement") == gpus


def test_the_packages_and_the_installation_hold_the_same(packages, tarball, tmp_path):
    shell(f"cmake --install '{BUILD}' --prefix first && mv first moved", tmp_path)
    installed = files_under(tmp_path / "moved")
    assert files_under(packages / "root" / "usr") == files_under(tarball)
    assert installed ^ files_under(tarball) <= {"lib/joulie/plugins/fmu.so"}
    assert {f"lib/joulie/plugins/{file.name}" for file in PLUGINS.glob("*.so")} <= installed
    assert not [path for path in tarball.rglob("*") if path.is_symlink()]
    assert "libyaml-cpp" in shell("dpkg-deb -f *.deb Depends", packages)
    for script in (ROOT / "configs").rglob("*.sh"):
        assert os.access(tarball / "share" / "joulie" / script.relative_to(ROOT), os.X_OK) == os.access(script, os.X_OK)
    assert "Results are in" in shell(
        "joulie-host run moved/share/joulie/configs/mixed.yaml", tmp_path, tmp_path / "moved"
    )


def test_an_own_plugin_that_lacks_a_library_troubles_only_its_users(tarball, tmp_path):
    prefix = shutil.copytree(tarball, tmp_path / "copy")
    shutil.copy(BUILD / "faulty-plugins" / "lacks-dependency.so", prefix / "lib" / "joulie" / "plugins")
    scenario = "copy/share/joulie/configs/mixed.yaml"
    shell(f"joulie-host validate {scenario}", tmp_path, prefix)
    refusal = shell(f"! joulie-host validate {scenario} --set policies=lacks-dependency 2>&1", tmp_path, prefix)
    assert "lacks-dependency.so" in refusal and "libvendor-runtime.so" in refusal


def test_new_refuses_what_it_cannot_do(host):
    assert 'did you mean "policy"' in host.refusal("plugins", "new", "polcy", "mine")
    for name in ("../mine", "two words", "1st", 'a"b', ""):
        assert "cannot name a plugin" in host.refusal("plugins", "new", "policy", name)
    assert not list(host.folder.iterdir())
    host.write("mine/test.cpp", "precious")
    assert "already holds test.cpp" in host.refusal("plugins", "new", "policy", "mine")
    assert [file.read_text() for file in (host.folder / "mine").iterdir()] == ["precious"]
    assert "take the place of" in host("plugins", "new", "policy", "timetable").stderr


def follow_tutorial(name, folder, prefix):
    """In one shell: runs each `sh` block, and saves each block that follows "Write `FILE`:"."""
    script = ""
    page = next((ROOT / "docs").glob(f"*/tutorial-{name}.md")).read_text()
    for file, language, text in re.findall(r"(?:Write `([^`]+)`:\n\n)?```(\w*)\n(.*?)```", page, re.DOTALL):
        assert file or language == "sh"
        script += f"mkdir -p {Path(file).parent}\ncat >{file} <<'END'\n{text}END\n" if file else text
    return shell(script, folder, prefix)


def test_the_policy_tutorial(tarball, tmp_path):
    assert "gpu.set_power_cap_watts" in follow_tutorial("policy", tmp_path, tarball)
    assert len((tmp_path / "site-budget" / "plugin.cpp").read_text().splitlines()) < 40
    results = runs(tmp_path / "site-budget" / "results")
    assert results["budget"]["energy_j"]["it"] < 0.98 * results["free"]["energy_j"]["it"]
    assert all(run["jobs"]["pending"] == 0 and mean_wait_s(run) < 60 for run in results.values())
    events = rows_of(tmp_path / "site-budget" / "results" / "budget" / "seed-1" / "events.csv")
    caps = {float(row["value"]) for row in events if row["actor"] == "site-budget"}
    assert len(caps) > 3 and (min(caps), max(caps)) == pytest.approx((200, 400))


def test_the_gpu_tutorial(tarball, tmp_path):
    follow_tutorial("gpu", tmp_path, tarball)
    for folder, max_w in (("lite", 250), ("max", 500)):
        free, capped = runs(tmp_path / folder).values()
        assert free["energy_j"]["gpu"] == pytest.approx(4 * max_w * 3600, rel=0.01)
        assert capped["energy_j"]["gpu"] == pytest.approx(4 * 200 * 3600, rel=0.01)
        assert 0 < capped["work"]["gpu_units"] < 0.99 * free["work"]["gpu_units"]


def test_the_scenario_tutorial(tarball, tmp_path):
    follow_tutorial("scenario", tmp_path, tarball)
    caps, cooling = runs(tmp_path / "caps"), runs(tmp_path / "cooling")
    assert list(cooling) == ["uncapped", "capped", "packed"]
    assert (caps["capped"]["mean_pue"], cooling["capped"]["mean_pue"]) == pytest.approx((1.3, 1.1))
    assert cooling["capped"]["energy_j"]["it"] == caps["capped"]["energy_j"]["it"] < caps["uncapped"]["energy_j"]["it"]
    assert runs(tmp_path / "larger")["uncapped"]["nodes"] == 8
