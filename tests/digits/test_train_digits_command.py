import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from typer.testing import CliRunner

from brogue import BrogueError, Recognizer
from brogue.cli import app
from tests.digits.voices import DIGITS, RATE, say, strings, write_corpus


def arguments(manifest, out, *options):
    return ["train", "digits", str(manifest), "--out", str(out), "--epochs", "2", "--plp", *options]


def train(manifest, out, *options):
    outcome = CliRunner().invoke(app, arguments(manifest, out, *options), catch_exceptions=False)
    assert outcome.exit_code == 0, outcome.output
    return out


def wait_for_step(step, folder, is_running):
    while not list(folder.glob(f".*/**/{step}")):
        assert is_running(), f"training ended before its step {step}"
        time.sleep(0.005)


@pytest.fixture(scope="module")
def manifest(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("corpus") / "train.jsonl", strings(30), noise=0.02)


@pytest.fixture(scope="module")
def trained(manifest, tmp_path_factory):
    return train(manifest, tmp_path_factory.mktemp("out") / "toy.brogue")


def test_it_leaves_a_model_that_recognizes_and_nothing_else(trained):
    samples = say(DIGITS, np.random.default_rng(5), noise=0.02).samples
    assert Recognizer(trained).recognize(samples, RATE).value == "0125"
    assert list(trained.parent.iterdir()) == [trained]


@pytest.mark.parametrize("step", ["flat-2", "descent-0"])
def test_a_killed_run_resumes_and_ends_with_the_same_model(manifest, trained, tmp_path, step):
    out = tmp_path / "toy.brogue"
    with subprocess.Popen([sys.executable, "-m", "brogue.cli", *arguments(manifest, out)]) as run:
        wait_for_step(step, tmp_path, lambda: run.poll() is None)
        run.kill()
    assert not out.exists()
    assert train(manifest, out).read_bytes() == trained.read_bytes()


def test_a_cluster_trains_the_same_model_though_a_worker_is_killed(
    manifest, trained, tmp_path, dask_cluster
):
    with ThreadPoolExecutor() as pool:
        out = tmp_path / "toy.brogue"
        run = pool.submit(train, manifest, out, "--scheduler", dask_cluster.address)
        wait_for_step("flat-2", tmp_path, lambda: not run.done())
        dask_cluster.kill_a_worker()
        assert not out.exists()
        assert run.result().read_bytes() == trained.read_bytes()


def test_every_bad_row_is_listed_before_training_starts(tmp_path):
    manifest = tmp_path / "train.csv"
    manifest.write_text("audio_filepath,text\nlost.wav,one\ngone.wav,two\n")
    with pytest.raises(BrogueError, match=r"(?s)lost\.wav.*gone\.wav"):
        train(manifest, tmp_path / "toy.brogue")
    assert list(tmp_path.iterdir()) == [manifest]
