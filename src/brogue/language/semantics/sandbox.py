"""Run JavaScript in worker processes, so that no script can hang or crash the recognizer.

QuickJS cannot interrupt some of its own functions, such as `sort`, and counts the CPU time of every
thread against a script. A process of its own mends both.
"""

import atexit
import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from queue import LifoQueue

MAX_SECONDS = 0.25  # of CPU time
MAX_MEMORY = 32 << 20
MAX_STACK = 512 << 10
MAX_RESULT = 100_000  # characters
MAX_WORKERS = 4  # one is started only while all the others are busy

TOO_LONG = f"was stopped after {MAX_SECONDS} s, its time limit: look for an endless loop"
TOO_LARGE = f"was stopped at {MAX_MEMORY >> 20} MB, its memory limit: look for an endless loop"
PROBLEMS = {
    "InternalError: interrupted": TOO_LONG,
    "InternalError: out of memory": TOO_LARGE,
    "InternalError: string too long": TOO_LARGE,
    "null": TOO_LARGE,  # there was no room left for an error
    "RangeError: Maximum call stack size exceeded": (
        "was stopped at its stack limit: look for endless recursion"
    ),
}

type _Worker = subprocess.Popen[bytes]


class ScriptError(Exception):
    def __init__(self, problem: str, tag: int = -1) -> None:
        super().__init__(problem)
        self.tag = tag  # what the program last put in its variable `__tag`


def run(program: str) -> str:
    """The string that a program gives, in a new JavaScript engine."""
    idle = _idle_workers(os.getpid())
    worker = idle.get()
    reply = b""
    try:
        worker = worker if worker and worker.poll() is None else _start(worker)
        assert worker.stdin and worker.stdout
        with suppress(BrokenPipeError):
            worker.stdin.write(json.dumps(program).encode() + b"\n")
            worker.stdin.flush()
            reply = worker.stdout.readline()
    finally:
        if worker and not reply:  # it has died, or its reply would go to the next caller
            _stop(worker)
        idle.put(worker)
    if not reply:
        if -worker.returncode == getattr(signal, "SIGPROF", None):
            raise ScriptError(TOO_LONG)
        raise ScriptError(f"could not run: QuickJS's process ended with status {worker.returncode}")
    result, error, tag = json.loads(reply)
    if error is not None:
        raise ScriptError(PROBLEMS.get(error, f"failed with {error}"), tag)
    if len(result) > MAX_RESULT:
        raise ScriptError(f"gave a value of over {MAX_RESULT:,} characters")
    return str(result)


@cache
def _idle_workers(process_id: int) -> LifoQueue[_Worker | None]:
    """By process, since a forked child must not share its parent's pipes."""
    idle: LifoQueue[_Worker | None] = LifoQueue()
    for _ in range(MAX_WORKERS):
        idle.put(None)

    @atexit.register
    def stop_all() -> None:
        while os.getpid() == process_id and not idle.empty():
            if worker := idle.get():
                _stop(worker)

    return idle


def _start(dead: _Worker | None) -> _Worker:
    if dead:
        _stop(dead)
    limits = map(str, (MAX_SECONDS, MAX_MEMORY, MAX_STACK, MAX_RESULT))
    command = [sys.executable, "-P", str(Path(__file__).with_name("worker.py")), *limits]
    try:
        # Its own session keeps a terminal's Ctrl-C from it. It ends when its input does.
        pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
        return subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=nowhere, start_new_session=True
        )
    except OSError as error:
        raise ScriptError(f"could not run: Python did not start: {error.strerror}") from error


def _stop(worker: _Worker) -> None:
    with suppress(BrokenPipeError), worker:
        worker.kill()
