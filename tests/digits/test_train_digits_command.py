import subprocess
import sys
import time

import numpy as np
import pytest
from typer.testing import CliRunner

from brogue import BrogueError, Recognizer
from brogue.cli import app
from tests.digits.voices import DIGITS, RATE, say, strings, write_corpus


def arguments(manifest, out, *options):
    return ["train", "digits", str(manifest), "--out", str(out), "--epochs", "2", *options]


def train(manifest, out, *options):
    outcome = CliRunner().invoke(app, arguments(manifest, out, *options), catch_exceptions=False)
    assert outcome.exit_code == 0, outcome.output
    return out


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


def test_a_killed_run_resumes_and_ends_with_the_same_model(manifest, trained, tmp_path):
    out = tmp_path / "toy.brogue"
    with subprocess.Popen([sys.executable, "-m", "brogue.cli", *arguments(manifest, out)]) as run:
        while run.poll() is None and not list(tmp_path.glob(".*/*/words-2")):
            time.sleep(0.005)
        run.kill()
    assert not out.exists()
    assert train(manifest, out).read_bytes() == trained.read_bytes()


def test_a_cluster_trains_the_same_model(manifest, trained, tmp_path, dask_cluster):
    out = train(manifest, tmp_path / "toy.brogue", "--scheduler", dask_cluster.address)
    assert out.read_bytes() == trained.read_bytes()


def test_every_bad_row_is_listed_before_training_starts(tmp_path):
    manifest = tmp_path / "train.csv"
    manifest.write_text("audio_filepath,text\nlost.wav,one\ngone.wav,two\n")
    with pytest.raises(BrogueError, match=r"(?s)lost\.wav.*gone\.wav"):
        train(manifest, tmp_path / "toy.brogue")
    assert list(tmp_path.iterdir()) == [manifest]
