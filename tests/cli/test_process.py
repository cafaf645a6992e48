"""What the command does as a process: its errors, its signals and what it needs from the disk."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.fixtures.calls import SAMPLE
from tests.fixtures.commands import BROGUE, invoke, run

posix = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's signals and devices")
COMMANDS = """recognize, listen, serve, evaluate, align, adapt, enroll, compare, contexts, info,
    train digits, train phones, train neural, train lm""".split(",")


@pytest.mark.parametrize("command", [command.strip() for command in COMMANDS])
def test_every_command_has_help(command):
    outcome = invoke(*command.split(), "--help")
    assert (outcome.exit_code, command in outcome.stdout) == (0, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["recognise"], "no command recognise: choose from recognize, listen"),
        (["recognize", SAMPLE, "--threshold", "high"], "--threshold.*brogue recognize --help"),
        (["recognize", SAMPLE, "--model", SAMPLE], "sample.wav is not a Brogue model"),
        (["evaluate", "gone.jsonl", "--model", "gmm"], "cannot read gone.jsonl"),
    ],
)
def test_a_mistake_gets_one_line(arguments, message):
    done = run(*arguments)
    assert re.fullmatch(f"brogue: .*{message}.*\n", done.stderr)
    assert (done.stdout, done.returncode > 0) == ("", True)


@posix
def test_a_full_disk_gets_one_line():
    with Path("/dev/full").open("w") as full:
        done = run("info", "gmm", stdout=full)
    assert re.fullmatch("brogue: .*No space left on device\n", done.stderr)
    assert done.returncode == 1


@posix
def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    done = run("recognize", SAMPLE, SAMPLE, "--model", "gmm", stdout=writer)
    os.close(writer)
    assert (done.stderr, done.returncode) == ("", 1)


@posix
def test_ctrl_c_does_not_wait_for_work_in_hand():
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(
        [*BROGUE, "recognize", SAMPLE, "-", "--model", "gmm"], **pipes
    ) as running:
        assert b"sample.wav" in running.stdout.readline()  # and standard input never ends
        running.send_signal(signal.SIGINT)
        assert running.wait(timeout=60) == 130
        assert running.stderr.read() == b""


def test_recognizing_imports_no_training_plotting_or_server_and_writes_nothing_at_home(tmp_path):
    script = (
        "import atexit, sys; from brogue.cli import main;"
        "atexit.register(lambda: print(*sys.modules)); main()"
    )
    environment = {name: value for name, value in os.environ.items() if name[:4] != "XDG_"}
    environment.pop("ORT_DISABLE_TELEMETRY")
    command = [sys.executable, "-c", script, "recognize", SAMPLE]
    environment["HOME"] = str(tmp_path)
    printed = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    modules = set(printed.stdout.splitlines()[1].split())
    ours = {f"brogue.{name}" for name in "train estimate adapt align server corpus".split()}
    theirs = set("torch matplotlib starlette distributed jinja2 av lark rich".split())
    assert "onnxruntime" in modules
    assert not modules & (ours | theirs)
    assert not [path for path in tmp_path.rglob("*") if path.suffix not in ("", ".nbi", ".nbc")]
