"""The cache of machine code saves time, and never stops a run."""

import os
import subprocess
import sys

import pytest

PROGRAM = """
import numpy as np
from numba.core.event import install_recorder
from brogue.util.compiled import kernel

@kernel
def double(value):
    return 2 * value

@kernel
def twice(values):
    result = np.empty(len(values))
    result[0] = double(values[0])
    return result

with install_recorder("numba:compile") as compilations:
    print(twice(np.array([21.0]))[0], "compiled" if compilations.buffer else "loaded")
"""


@pytest.fixture
def start(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    environment = {name: value for name, value in os.environ.items() if "CACHE" not in name}
    environment["HOME"] = str(tmp_path / "home")

    def start(**options):
        command = [sys.executable, tmp_path / "program.py"]
        return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, **options)

    return start


def printed(process):
    output = process.communicate()[0].decode().strip()
    assert process.returncode == 0
    return output


def test_two_first_runs_at_once_leave_a_cache_and_damage_to_it_heals(start, tmp_path):
    assert [printed(process)[:4] for process in [start(), start()]] == ["42.0", "42.0"]
    assert printed(start()) == "42.0 loaded"
    for file in (tmp_path / "__pycache__").glob("*.nb?"):
        file.write_bytes(file.read_bytes()[:40])
    assert [printed(start()), printed(start())] == ["42.0 compiled", "42.0 loaded"]


def test_with_nowhere_to_write_it_compiles(start, tmp_path):
    for folder in ("__pycache__", "home"):
        (tmp_path / folder).touch()  # a file in a folder's place stops even the superuser
    assert printed(start()) == "42.0 compiled"


def test_on_a_full_disk_it_compiles(start):
    resource = pytest.importorskip("resource")
    process = start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
    assert printed(process) == "42.0 compiled"
