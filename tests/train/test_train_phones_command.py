import json
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from typer.testing import CliRunner

from brogue import BrogueError, Recognizer
from brogue.acoustic.hmm.context import CENTRE, LEFT
from brogue.acoustic.hmm.tree import Branch
from brogue.cli import app
from brogue.corpus import read_corpus
from brogue.model import load_model
from brogue.train.phones import train_phones
from brogue.train.workspace import Workspace
from tests.fixtures.tones import (
    LEXICON,
    RATE,
    WORDS,
    speak,
    write_clip,
    write_corpus,
    write_manifest,
)


def brogue(*arguments):
    outcome = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert outcome.exit_code == 0, outcome.output
    return outcome.stdout


def arguments(manifest, out):
    return ["train", "phones", manifest, "--out", out, "--lexicon", manifest.parent / "lexicon.txt"]


def train(manifest, out, *options):
    brogue(*arguments(manifest, out), *options)
    return out


def wait_for_step(folder, name, is_over):
    while not is_over() and not list(folder.glob(f".*/**/{name}")):
        time.sleep(0.005)


@pytest.fixture(scope="module")
def manifest(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("corpus"), clips=40, seed=1)


@pytest.fixture(scope="module")
def trained(manifest, tmp_path_factory):
    return train(manifest, tmp_path_factory.mktemp("out") / "tones.brogue")


def test_it_leaves_a_model_that_recognizes_a_word_list_and_nothing_else(trained):
    samples, _ = speak(["toss", "tia"], np.random.default_rng(5))
    recognizer = Recognizer(trained, ["toss tia", "toss oat", "sit tia", "sto"])
    assert recognizer.recognize(samples, RATE).text == "toss tia"
    assert Recognizer(trained, "words").recognize(samples, RATE).text == "toss tia"
    assert recognizer.sample_rate == RATE
    assert list(trained.parent.iterdir()) == [trained]


def test_an_n_gram_from_plain_text_decodes_new_speech(trained, tmp_path):
    (tmp_path / "text.txt").write_text("Sat, sit; toss!\nOat tia\n\nasi sto\nsit at 9:30\n")
    brogue("train", "lm", tmp_path / "text.txt", "--out", tmp_path / "lm.arpa.gz")
    test = write_corpus(tmp_path, clips=8, seed=2)
    options = ["--model", trained, "--lm", tmp_path / "lm.arpa.gz", "--json"]
    summary = json.loads(brogue("evaluate", test, *options))
    assert summary["word_error"] <= 5
    assert summary["unknown_words"] == 0
    assert 2 < summary["perplexity"] < 50


def test_an_n_gram_can_come_from_a_corpus_and_never_replaces_its_text(manifest, tmp_path):
    brogue("train", "lm", manifest, "--order", 1, "--out", tmp_path / "lm.arpa")
    assert f"ngram 1={len(WORDS) + 2}\n\n" in (tmp_path / "lm.arpa").read_text()
    with pytest.raises(BrogueError, match="it is the input"):
        brogue("train", "lm", manifest, "--out", manifest)
    (tmp_path / "empty.txt").write_text("...\n")
    with pytest.raises(BrogueError, match="no words"):
        brogue("train", "lm", tmp_path / "empty.txt", "--out", tmp_path / "lm.arpa")


def test_the_model_keeps_a_count_of_every_phone_that_was_spoken(manifest, trained):
    model = load_model(trained)
    counts = model.tree_statistics.counts
    rows = map(json.loads, manifest.read_text().splitlines())
    spoken = "".join(row["text"] for row in rows).count("o")
    assert counts.uses[counts.contexts[:, CENTRE] == model.tree.unit_numbers["o"]].sum() == spoken


def test_the_size_can_be_asked_for_and_goes_to_the_context_that_matters(manifest, tmp_path):
    options = ["--states", 22, "--gaussians", 3, "--sample-rate", 7000]
    model = load_model(train(manifest, tmp_path / "small.brogue", *options))
    assert model.mixtures.sizes.tolist() == [3] * 22
    assert model.front_end.sample_rate == 7000
    firsts = [trees[0] for trees in model.tree.roots.values()]
    assert any(isinstance(root, Branch) and root.question.slot == LEFT for root in firsts)


def test_a_killed_run_resumes_and_ends_with_the_same_model(manifest, trained, tmp_path):
    out = tmp_path / "tones.brogue"
    with subprocess.Popen([sys.executable, "-m", "brogue.cli", *arguments(manifest, out)]) as run:
        wait_for_step(tmp_path, "first-tree", lambda: run.poll() is not None)
        run.kill()
    assert not out.exists()
    assert train(manifest, out).read_bytes() == trained.read_bytes()


def test_a_cluster_that_loses_a_worker_trains_the_same_model(
    manifest, trained, tmp_path, dask_cluster
):
    with ThreadPoolExecutor(1) as pool:
        options = ["--scheduler", dask_cluster.address]
        training = pool.submit(train, manifest, tmp_path / "tones.brogue", *options)
        wait_for_step(tmp_path, "monophones", training.done)
        dask_cluster.kill_a_worker()
        assert not training.done()
        assert training.result().read_bytes() == trained.read_bytes()


def test_english_needs_no_lexicon_and_shortfalls_are_named(tmp_path, caplog):
    rng = np.random.default_rng(0)
    rows = [write_clip(tmp_path / f"{n}.wav", ["sat", "sit", "oat"], rng)[0] for n in range(6)]
    (tmp_path / "blip.raw").write_bytes(bytes(200))
    rows += [{"audio_filepath": "blip.raw", "text": "sat", "sample_rate": RATE}]
    brogue("train", "phones", write_manifest(tmp_path / "m.jsonl", rows), "--out", tmp_path / "m")
    assert caplog.text.count("left out") == 1 and "m.jsonl:7: left out" in caplog.text
    assert "rare phones: AA" in caplog.text
    lexicon = load_model(tmp_path / "m").lexicon
    assert "zebra" in lexicon and set(lexicon.entries) == {"sat", "sit", "oat"}


def test_recordings_too_long_for_a_flat_start_are_pointed_out(tmp_path, caplog):
    row, _ = write_clip(tmp_path / "long.wav", WORDS * 23, np.random.default_rng(0))
    train_phones(
        read_corpus(write_manifest(tmp_path / "m.jsonl", [row])),
        Workspace(tmp_path),
        lexicon=LEXICON,
    )
    assert "recordings of over 60 s" in caplog.text


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("sat cod eel", [], r"2 words have no pronunciation \(cod, eel\)"),
        ("", [], "no words"),
        ("sat " * 200, [], "long enough"),
        ("sat", ["--sample-rate", 0], "cannot train at 0 Hz"),
    ],
    ids=range(4),
)
def test_a_corpus_that_cannot_train_is_explained(manifest, tmp_path, text, options, message):
    shutil.copy(manifest.parent / "lexicon.txt", tmp_path)
    rows = [{"audio_filepath": str(manifest.parent / "0.wav"), "text": text}]
    with pytest.raises(BrogueError, match=message):
        train(write_manifest(tmp_path / "m.jsonl", rows), tmp_path / "m", *options)
    assert not (tmp_path / "m").exists()
