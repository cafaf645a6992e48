"""On Linux a command spreads its work over processes. They change nothing but its speed."""

import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import soundfile

from brogue.util.parallel import cores
from tests.digits.voices import strings, write_corpus
from tests.fixtures.calls import RATE, SAMPLE, digits
from tests.fixtures.commands import BROGUE, invoke, run

pytestmark = pytest.mark.skipif(sys.platform != "linux" or cores() < 2, reason="it never forks")


def is_running(process_id):
    try:
        return Path(f"/proc/{process_id}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


@pytest.fixture
def batch():
    """A long `brogue recognize` that has begun to print, and its workers."""
    command = [*BROGUE, "recognize", *[SAMPLE] * 5000, "--model", "gmm"]
    pipes = dict.fromkeys(["stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, text=True, start_new_session=True, **pipes) as parent:
        assert "0207946001" in parent.stdout.readline()
        children = Path(f"/proc/{parent.pid}/task/{parent.pid}/children").read_text()
        workers = [*map(int, children.split())]
        assert len(workers) == cores()
        yield parent, workers
        parent.kill()


def test_files_come_back_in_order_with_standard_input_and_errors_among_them(tmp_path):
    values = [str(number) for number in range(410, 480)]
    files = [tmp_path / f"{value}.wav" for value in values]
    for file, value in zip(files, values, strict=True):
        soundfile.write(file, digits(value), RATE)
    with files[3].open("rb") as piped:
        done = run("recognize", *files[:3], "-", tmp_path / "gone.wav", *files[4:], stdin=piped)
    assert [line.split("\t")[1] for line in done.stdout.splitlines()] == values
    assert re.fullmatch("brogue: cannot read .*gone.wav.*\n", done.stderr)


def test_a_deep_grammar_serves_several_files(tmp_path):
    unused = "(one | two " * 95 + ")" * 95
    rules = f"public <number> = (oh | one | two | four | six | seven | nine)+; <unused> = {unused};"
    (grammar := tmp_path / "deep.gram").write_text(f"#JSGF V1.0; grammar deep; {rules}")
    done = run("recognize", SAMPLE, SAMPLE, "--grammar", grammar)
    assert (done.stderr, len(done.stdout.splitlines())) == ("", 2)


def test_processes_and_threads_train_the_same_model(tmp_path):
    manifest = write_corpus(tmp_path / "train.jsonl", strings(30), noise=0.02)
    for name, start in {"processes": run, "threads": invoke}.items():
        start("train", "digits", manifest, "--epochs", 1, "--out", tmp_path / name)
    assert (tmp_path / "processes").read_bytes() == (tmp_path / "threads").read_bytes()


def test_no_worker_outlives_a_killed_command(batch):
    parent, workers = batch
    parent.kill()
    deadline = time.monotonic() + 60
    while any(map(is_running, workers)):
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_ctrl_c_at_the_terminal_reaches_them_all_and_is_quiet(batch):
    parent, _ = batch
    os.killpg(parent.pid, signal.SIGINT)
    assert (parent.communicate(timeout=60)[1], parent.returncode) == ("", 130)


def test_a_killed_worker_gets_one_line(batch):
    parent, workers = batch
    os.kill(workers[0], signal.SIGKILL)
    _, complaint = parent.communicate(timeout=60)
    assert re.fullmatch("brogue: a worker process was killed.*\n", complaint)
    assert parent.returncode == 1
