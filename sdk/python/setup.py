"""Builds the host from the clone that this folder is in, and puts it inside the package.

JOULIE_BUILD_DIR names a finished build to take in its place.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.build_py import build_py

ROOT = Path(__file__).resolve().parents[2]


def built_host() -> Path:
    if given := os.environ.get("JOULIE_BUILD_DIR"):
        return ROOT / given
    try:
        subprocess.run([ROOT / "scripts" / "profile"], check=True)
        subprocess.run(["cmake", "--preset", "release"], cwd=ROOT, check=True)
        jobs = str(len(os.sched_getaffinity(0)))
        subprocess.run(["cmake", "--build", "build", "--parallel", jobs, "--target", "product"], cwd=ROOT, check=True)
    except (OSError, subprocess.CalledProcessError) as fault:
        raise SystemExit(f"cannot build the host: {fault}; scripts/demo installs what it needs") from fault
    return ROOT / "build"


class BuildWithHost(build_py):  # type: ignore[misc]
    def run(self) -> None:
        super().run()
        host = Path(self.build_lib).resolve() / "joulie" / "host"
        shutil.rmtree(host, ignore_errors=True)
        subprocess.run(["cmake", "--install", built_host(), "--prefix", host, "--strip"], check=True)
        shutil.rmtree(host / "lib" / "python3")


class WithBinaries(Distribution):  # type: ignore[misc]
    """Marks the wheel as one for this platform alone."""

    def has_ext_modules(self) -> bool:
        return True


(version,) = re.findall(r"project\(joulie-host VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())
setup(version=version, cmdclass={"build_py": BuildWithHost}, distclass=WithBinaries)
