"""`plugins check`, and what the host says of faulty plugins."""

import shutil

import pytest
from driver import BUILD, PLUGINS, ROOT, files_of, job, plain_node
from test_fmu import pack

FAULTY = BUILD / "faulty-plugins"


@pytest.mark.parametrize("name", sorted(file.stem for file in PLUGINS.glob("*.so")))
def test_every_shipped_plugin_passes(host, name):
    """One that has required parameters needs plugins/examples/NAME.yaml."""
    options = []
    if name == "fmu":
        pack(host)
        options = ["--set=path=cooler.fmu", "--set=inputs.it_power=Q_it", "--set=cooling_power=[P_compressor]"]
    printed = host("plugins", "check", PLUGINS / f"{name}.so", "--timeout", "60s", *options).stdout
    assert "ok    exports" in printed and "two instances" in printed and "FAIL" not in printed


def test_each_kind_of_a_file_is_checked(host):
    printed = host("plugins", "check", FAULTY / "sound.so").stdout
    for step in ("hardware: power model", "hardware: determinism", "policy: determinism", "policy: two instances"):
        assert f"ok    {step}" in printed


@pytest.mark.parametrize(
    "name, step, cause",
    [
        ("throws", "policy: runs", "the budget went missing"),
        ("nan-power", "hardware: power model", "gave nan W"),
        ("no-such-node", "policy: runs", "node 4711, which does not exist"),
        ("newer-interface", "interface", "needs interface version 2"),
        ("lacks-dependency", "interface", "libvendor-runtime.so"),
        ("crashes", "policy: runs", "crashed: Segmentation fault"),
        ("crashes-on-load", "interface", "crashed: Aborted"),
        ("hangs", "policy: runs", "hung: no answer in 2 s"),
        ("exits", "policy: runs", "ended the process"),
        ("exports-more", "exports", "live_instances"),
        ("bad-default", "policy: parameters", "must be at most 1"),
        ("unrepeatable", "policy: determinism", "other results"),
        ("shares-state", "policy: two instances", "a second instance changed"),
        ("falls-with-load", "hardware: power model", "power falls as load rises"),
        ("rises-under-cap", "hardware: power model", "power rises under a lower cap"),
        ("flat", "hardware: power model", "power does not rise with load"),
        ("above-max", "hardware: power model", "power is above the part's max_w of 300 W"),
        ("below-idle", "hardware: power model", "power is below the part's idle_w of 30 W"),
        ("too-fast", "hardware: power model", "and speed 9 at load"),
        ("too-slow", "hardware: power model", "speed is below 1 with no cap"),
        ("ignores-cap", "hardware: power model", "power is above the cap, and saturated is not set"),
        ("always-saturated", "hardware: power model", "saturated is set, and power is below the cap"),
        ("faster-under-cap", "hardware: power model", "speed rises under a lower cap"),
        ("faster-when-hot", "hardware: power model", "a throttle raises power or speed"),
    ],
)
def test_a_fault_is_a_finding_even_with_the_file_on_the_path(host, name, step, cause):
    shutil.copy(FAULTY / f"{name}.so", host.folder)
    timeout = "2s" if name == "hangs" else "60s"
    result = host("plugins", "check", f"{name}.so", "--plugin-path", ".", "--timeout", timeout, status=1)
    assert f"FAIL  {step}: " in result.stdout
    assert name in result.stderr and cause in result.stderr


@pytest.mark.parametrize(
    "name, status, cause",
    [
        ("throws", 1, "the budget went missing"),
        ("nan-power", 1, "gave nan W"),
        ("no-such-node", 1, "node 4711, which does not exist"),
        ("newer-interface", 2, "needs interface version 2"),
        ("lacks-dependency", 2, "libvendor-runtime.so"),
    ],
)
def test_a_run_names_the_faulty_plugin_and_the_cause(host, name, status, cause):
    shutil.copy(FAULTY / f"{name}.so", host.folder)
    keys = {"nodes": [plain_node(gpu={"model": "Faulty GPU"})]} if name == "nan-power" else {"policies": [name]}
    scenario = host.scenario([job("busy", gpu=int(name == "nan-power"))], **keys)
    message = host("run", scenario, "--plugin-path", ".", "--out", "out", status=status).stderr
    assert name in message and cause in message
    assert all(name.startswith("failed-runs/") for name in files_of(host.folder / "out"))


def test_settings_are_made_up_set_or_taken_from_a_scenario(host):
    assert (
        'made-up settings {"pue":10}'
        in host("plugins", "check", shutil.copy(PLUGINS / "fixed-pue.so", host.folder)).stdout
    )
    assert "made-up" not in host("plugins", "check", "fixed-pue.so", "--set", "pue=1.2").stdout
    assert "must be at least 1" in host.refusal("plugins", "check", "fixed-pue.so", "--set", "pue=0.5")

    shutil.copy(PLUGINS / "power-compliance.so", host.folder)
    assert "--scenario FILE" in host.refusal("plugins", "check", "power-compliance.so")
    variants = {"free": {}, "held": {"policies": [{"plugin": "power-compliance", "topology": "tree.yaml"}]}}
    shutil.copy(ROOT / "plugins" / "examples" / "trial" / "topology.yaml", host.folder / "tree.yaml")
    nodes = [plain_node(name, replicas=4) for name in ("gpu", "cpu")]
    host("plugins", "check", "power-compliance.so", "--scenario", host.scenario(nodes=nodes, variants=variants))


def test_what_is_no_plugin(host):
    assert "no such file" in host.refusal("plugins", "check", "absent.so")
    assert "notes.so: cannot be loaded" in host("plugins", "check", host.write("notes.so", "text"), status=1).stderr
    assert "not an option of plugins list" in host.refusal("plugins", "list", "--timeout", "1")
    assert 'did you mean "check"' in host.refusal("plugins", "chek", "x.so")


def test_an_action_that_a_plugin_adds_is_suggested_and_explained(host):
    assert 'did you mean "new"' in host.refusal("plugins", "nwe", "policy", "mine")
    assert "list, describe, check, new" in host.refusal("plugins")
    assert "plugins new KIND NAME" in host("plugins", "--help").stdout
