"""The time and peak memory of work in a process of its own. This needs Linux."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from itertools import count
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

BROGUE = (sys.executable, "-m", "brogue.cli")
MIN_SECONDS = 0.3  # quicker work is repeated for this long, and the median is taken
POLL_SECONDS = 0.01
POLLS_A_CENSUS = 20  # a census of shared pages is slow enough to take a core from the command

Work = Callable[[], object]


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.cpu_seconds:.1f} CPU s in {self.seconds:.1f} s, {self.megabytes:.0f} MB"


class Failure(Exception):
    """The work did not succeed, so its time would mean nothing."""


@contextmanager
def on_cores(cores: int) -> Iterator[None]:
    """Confine this process, and those that it starts."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:cores])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def cpu_seconds(process: psutil.Process) -> float:
    return sum(sum(one.cpu_times()[:4]) for one in _with_children(process))


def _with_children(process: psutil.Process) -> list[psutil.Process]:
    """A server compiles a long phrase list in a process of its own."""
    return [process, *process.children()]


def peak_megabytes(process: psutil.Process) -> float:
    # `getrusage` would count the memory of whichever process started this one.
    peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
    return int(peak[1]) / 1024 if peak else 0.0


def _shared_megabytes(process: psutil.Process) -> float:
    """Of a command and its workers now, with each page that they share counted once."""
    with suppress(psutil.NoSuchProcess):
        return sum(one.memory_full_info().pss for one in _with_children(process)) / 2**20
    return 0.0


def timed(work: Work, worker: psutil.Process, repeat: bool) -> Cost:
    """Time work that this process does, or that it has `worker` do."""
    laps: list[float] = []
    cpu_before = cpu_seconds(worker)
    while not laps or (repeat and sum(laps) < MIN_SECONDS):
        began = time.perf_counter()
        work()
        laps.append(time.perf_counter() - began)
    cpu = (cpu_seconds(worker) - cpu_before) / len(laps)
    return Cost(median(laps), cpu, sum(map(peak_megabytes, _with_children(worker))))


def in_python(prepare: Callable[[], Work], repeat: bool) -> Cost:
    """Time the work that `prepare` returns, on one core of a new interpreter."""
    with on_cores(1), ProcessPoolExecutor(1, get_context("spawn")) as interpreter:
        return interpreter.submit(_prepare_and_time, prepare, repeat).result()


def _prepare_and_time(prepare: Callable[[], Work], repeat: bool) -> Cost:
    return timed(prepare(), psutil.Process(), repeat)


def at_command_line(*arguments: object, excuse: str | None = None) -> Cost:
    """From start to exit. The command may fail only with the `excuse` in its last line."""
    command = [*BROGUE, *map(str, arguments)]
    this, peak = psutil.Process(), 0.0
    with tempfile.TemporaryFile("w+") as errors:
        began, cpu_before = time.perf_counter(), sum(this.cpu_times()[2:4])
        with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=errors) as process:
            polls = count(1)
            while process.poll() is None:
                measure = peak_megabytes if next(polls) % POLLS_A_CENSUS else _shared_megabytes
                peak = max(peak, measure(process))
                time.sleep(POLL_SECONDS)
        cost = Cost(time.perf_counter() - began, sum(this.cpu_times()[2:4]) - cpu_before, peak)
        errors.seek(0)
        last_line = errors.read().strip().rpartition("\n")[2]
    if process.returncode and not (excuse and excuse in last_line):
        raise Failure(last_line or f"exit status {process.returncode}")
    return cost


@contextmanager
def serving(*options: object) -> Iterator[tuple[psutil.Process, str]]:
    """A new server on loopback, and its address."""
    command = [*BROGUE, "serve", "--port", "0", *map(str, options)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr is not None
        try:
            greeting = process.stderr.readline()
            if not (address := re.search(r"http://(\S+)", greeting)):
                raise Failure(greeting.strip())
            yield psutil.Process(process.pid), address[1]
        finally:
            process.terminate()
            sys.stderr.write(process.stderr.read())
