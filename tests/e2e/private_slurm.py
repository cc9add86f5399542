"""A real Slurm on loopback, as scripts/slurm starts it. Import the fixture `start_slurm` to use it."""

import os
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from driver import ROOT

SCRIPT = ROOT / "scripts" / "slurm"


class Slurm:
    """The nodes node-01 to node-03, of two CPUs each. Commands run in `work`."""

    def __init__(self, folder, work):
        self.folder = folder
        self.work = work

    def __call__(self, *command):
        """The output of a command, such as sbatch or scontrol, that must succeed."""
        environment = os.environ | {"SLURM_CONF": str(self.folder / "slurm.conf")}
        process = subprocess.run(
            list(map(str, command)), cwd=self.work, env=environment, capture_output=True, text=True, timeout=120
        )
        assert process.returncode == 0, process.stdout + process.stderr
        return process.stdout.strip()

    def submit(self, *arguments):
        """The id of a new batch job."""
        return self("sbatch", "--parsable", *arguments)

    def field(self, job_id, name):
        """One of squeue's fields, such as State or RestartCnt, with a line for each task of an array."""
        return self("squeue", "--noheader", "--array", "--states=all", "--jobs", job_id, "--Format", f"{name}:")

    def wait_until(self, condition, seconds=90):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, self("squeue") + "\n" + (self.folder / "slurmctld.log").read_text()
            time.sleep(0.2)

    def wait_for_all_jobs(self):
        self.wait_until(lambda: not self("squeue", "--noheader"))


@contextmanager
def slurm_folder():
    """A folder for a Slurm, which is stopped at the end."""
    if not shutil.which("slurmctld", path=os.environ["PATH"] + ":/usr/sbin"):
        pytest.skip("Slurm is not installed; see scripts/packages/test-slurm.txt")
    # Its sockets need a shorter path than a test's own folder has.
    with tempfile.TemporaryDirectory(prefix="slurm-") as folder:
        try:
            yield Path(folder)
        finally:
            subprocess.run([SCRIPT, "stop", folder], check=True, timeout=120)


@pytest.fixture
def start_slurm(tmp_path):
    """Starts a Slurm, with any more lines of slurm.conf, and stops it after the test."""
    with slurm_folder() as folder:

        def start(*settings):
            slurm = Slurm(folder, tmp_path)
            slurm(SCRIPT, "start", folder, *settings)
            return slurm

        yield start
