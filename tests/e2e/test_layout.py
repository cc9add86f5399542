"""The boundary between the host and the plugins."""

import re
import subprocess

import pytest
from driver import ROOT

# These values of cluster.speeds and scheduler.discipline are spelt as plugins are, and mean no plugin.
NAMESAKES = {("node_factory.cpp", "catalogue"), ("keys.hpp", "kubernetes")}
# This is the kind of an event.
NAMESAKES |= {("lifecycle.cpp", "completion")}
# A summary lists the runs that failed under this key.
NAMESAKES |= {(name, "failures") for name in ("publication.cpp", "study.cpp")}


def sources(folder):
    found = {path: path.read_text() for path in (ROOT / folder).rglob("*.[ch]pp")}
    assert found
    return found


def test_the_core_names_no_plugin(host):
    names = {line.split()[1] for line in host("plugins", "list").stdout.splitlines()[1:-1]}
    named = {(path.name, name) for path, text in sources("core").items() for name in names if f'"{name}"' in text}
    assert len(names) > 20 and not named - NAMESAKES


def test_the_core_knows_nothing_of_what_plugins_talk_to():
    words = re.compile(r"slurm|koordinator|prometheus|kwok|\bhttp\b(?!://)", re.IGNORECASE)
    assert not [path for path, text in sources("core").items() if words.search(text)]


def test_neither_side_includes_the_other_by_a_relative_path():
    """Each side's include path lacks the other's folder, so that is the only way left."""
    crossing = re.compile(r'#include [<"][./]*(core|plugins)/')
    assert not [path for path, text in (sources("core") | sources("plugins")).items() if crossing.search(text)]


def test_the_core_has_none_of_joulies_labels():
    assert not [path for path, text in sources("core").items() if "joulie.io" in text]


@pytest.mark.parametrize("included, passes", [("lib/table/table.hpp", True), ("sink/csv/job_table.hpp", False)])
def test_the_build_refuses_an_include_from_a_folder_that_is_not_allowed(tmp_path, included, passes):
    (tmp_path / "plugin.cpp").write_text(f'#include "{included}"\n')
    options = [f"-DFILES={tmp_path}/plugin.cpp", "-DALLOWED=lib"]
    check = subprocess.run(["cmake", *options, "-P", ROOT / "scripts/lib/check_includes.cmake"], capture_output=True)
    assert (check.returncode == 0) == passes
