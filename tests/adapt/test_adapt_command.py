import json
import logging
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest

from brogue import BrogueError
from brogue.acoustic.features.transformed import Transformed
from brogue.acoustic.mixtures import Mixtures
from brogue.adapt import adapt
from brogue.adapt.interpolation import interpolated
from brogue.adapt.methods import Adapter
from brogue.corpus import read_corpus
from brogue.model import BUNDLED, load_model
from brogue.train.estimate.shard import prepare
from brogue.train.workspace import Workspace
from tests.adapt.speakers import read_rows, word_error, write_corpus
from tests.fixtures.commands import invoke
from tests.fixtures.tones import WORDS, write_manifest


@pytest.fixture
def run(tone_model, tmp_path):
    def adapted(rows, *options):
        manifest, out = write_manifest(tmp_path / "rows.jsonl", rows), tmp_path / "out.brogue"
        printed = invoke("adapt", manifest, "--model", tone_model, "--out", out, *options).stdout
        return load_model(out), printed

    return adapted


def other_texts(rows):
    return [row | {"text": "oat oat oat oat oat oat oat"} for row in rows]


def test_auto_reports_its_choice_and_leaves_its_inputs(run, tone_model, accented, other_accented):
    inputs = [tone_model, *accented.parent.iterdir()]
    contents = [path.read_bytes() for path in inputs]
    model, printed = run(read_rows(accented))
    table = dict(re.findall(r"^ +(\S.*?) +([\d.]+) +[\d.]+ *$", printed, re.MULTILINE))
    assert {"before", "MLLR", "MLLR then MAP", "PDTS"} < set(table)
    assert f"from {table['before']}% to {min(table.values(), key=float)}%" in printed
    assert (
        word_error(model, other_accented) < word_error(load_model(tone_model), other_accented) / 2
    )
    assert [path.read_bytes() for path in inputs] == contents


@pytest.mark.parametrize("method", ["mllr", "map", "pdts"])
def test_each_method_helps_speakers_that_it_never_heard(native, accented, other_accented, method):
    utterances = read_corpus(accented)
    outcome = adapt(native, utterances, method)
    held = {one.speaker for one in outcome.held_out}
    theirs = {one for one in utterances if one.speaker in held}
    assert theirs - set(outcome.left_out) == set(outcome.held_out)
    assert word_error(outcome.model, other_accented) < word_error(native, other_accented) / 2


@pytest.mark.parametrize(("speakers", "clips", "words"), [(1, 30, WORDS), (8, 4, ("sit", "tia"))])
def test_one_speaker_or_few_words_do_no_harm(
    run, tmp_path, native, other_native, speakers, clips, words
):
    model, _ = run(read_rows(write_corpus(tmp_path, speakers, clips, words)), "--method", "pdts")
    assert word_error(model, other_native) <= word_error(native, other_native) + 3


@pytest.mark.parametrize(("speakers", "words"), [(1, WORDS), (8, ("tia",))])
def test_narrow_speech_leaves_the_tree_and_every_gaussian(native, tmp_path, speakers, words):
    utterances = read_corpus(write_corpus(tmp_path, speakers, 16 // speakers, words))
    corpus = prepare(utterances, native.front_end, Workspace(tmp_path))
    model = Adapter(native, corpus, speakers).pdts()
    assert model.tree is native.tree
    assert set(map(bytes, native.mixtures.means)) < set(map(bytes, model.mixtures.means))


def test_original_gaussians_keep_half_of_their_states_weight():
    original = Mixtures(np.array([0, 1, 3]), [1, 30, 10], [[0], [1], [2]], np.ones((3, 1)))
    adapted = Mixtures(np.array([0, 1, 3]), [1, 0.5, 0.5], [[5], [1], [3]], np.ones((3, 1)))
    both = interpolated(adapted, original)
    assert both.owners.tolist() == [0, 0, 1, 1, 1]
    assert both.means.ravel().tolist() == [0, 5, 1, 2, 3]
    assert both.weights.tolist() == [0.5, 0.5, 25, 5, 10]


def test_a_few_bad_rows_are_named_and_left_out(native, other_native, tmp_path, caplog):
    rows = read_rows(other_native)
    rows[2]["text"], rows[5]["text"], rows[9]["text"] = "toss sit " * 20, "sat zzz", ""
    utterances = read_corpus(write_manifest(tmp_path / "rows.jsonl", rows))
    with caplog.at_level(logging.WARNING):
        outcome = adapt(native, utterances, "mllr")
    assert outcome.left_out == [utterances[row] for row in (2, 5, 9)]
    assert all(f"rows.jsonl:{row + 1}: left out" in caplog.text for row in (2, 5, 9))


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (other_texts, [], "transcripts fit their audio"),
        (lambda rows: [rows[0] | {"text": None, "grammar": "words"}], [], "nothing vouches"),
        (lambda rows: rows[:1], [], "one clip"),
        (list, ["--grammar", "digits", "--grammar", "words"], "one --grammar"),
        (list, ["--method", "best"], "choose from auto"),
        (list, ["--grammar", "digits", "--lm", "x.arpa"], "not both"),
    ],
)
def test_mistakes_write_nothing(run, accented, tmp_path, change, options, message):
    with pytest.raises(BrogueError, match=message):
        run(change(read_rows(accented)), *options)
    assert [path.name for path in tmp_path.iterdir()] == ["rows.jsonl"]


def test_a_model_that_is_no_better_does_not_replace_the_last(run, other_native, tmp_path):
    shutil.copy(BUNDLED["gmm"], tmp_path / "out.brogue")
    with pytest.raises(BrogueError, match="did not help"):
        run(read_rows(other_native), "--method", "map", "--report", tmp_path / "r.html")
    assert "no method helped" in (tmp_path / "r.html").read_text()
    assert (tmp_path / "out.brogue").read_bytes() == BUNDLED["gmm"].read_bytes()


def test_a_specialized_model_can_be_adapted_again(specialized, respelled):
    model = load_model(specialized)
    again = adapt(model, read_corpus(respelled), "pdts").model
    assert word_error(again, respelled) < word_error(model, respelled)


def test_a_cluster_makes_the_same_model(tone_model, accented, specialized, dask_cluster, tmp_path):
    options = ["--method", "pdts", "--scheduler", dask_cluster.address]
    invoke("adapt", accented, "--model", tone_model, "--out", tmp_path / "m.brogue", *options)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [specialized.read_bytes()]


def test_enrolling_learns_a_voice_with_no_transcripts(native, tone_corpus, other_native, tmp_path):
    size = native.front_end.dimension
    voice = np.eye(size, size + 1) + np.random.default_rng(0).normal(0, 0.06, (size, size + 1))
    strange = replace(native, front_end=Transformed(native.front_end, voice))
    model, grammar, out = (tmp_path / name for name in ("strange", "words.gram", "out"))
    strange.save(model)
    grammar.write_text(f"#JSGF V1.0;\ngrammar words;\npublic <words> = ({' | '.join(WORDS)})+;\n")
    clips = [row["audio_filepath"] for row in read_rows(tone_corpus)[:20]]
    options = ["--model", model, "--grammar", grammar, "--out", out]
    with pytest.raises(BrogueError, match="at least 5 s"):
        invoke("enroll", clips[0], *options)
    invoke("enroll", *clips, *options)
    samples = read_corpus(other_native)[0].samples(native.front_end.sample_rate)
    best, before, after = (
        one.mixtures.score(one.front_end(samples)).max(axis=1).mean()
        for one in (native, strange, load_model(out))
    )
    assert abs(best - after) < (best - before) / 3


def test_evaluating_can_enrol_each_speaker_who_says_enough(native, tone_corpus, tmp_path, caplog):
    size = native.front_end.dimension
    voice = np.eye(size, size + 1) + np.random.default_rng(0).normal(0, 0.2, (size, size + 1))
    replace(native, front_end=Transformed(native.front_end, voice)).save(tmp_path / "strange")
    speakers = ["ann"] * 20 + ["bo"]
    rows = [
        row | {"speaker": speaker, "accent": speaker}
        for row, speaker in zip(read_rows(tone_corpus), speakers, strict=False)
    ]
    manifest = write_manifest(tmp_path / "rows.jsonl", rows)
    options = ["--model", tmp_path / "strange", "--grammar", "words", "--threshold", 0, "--json"]
    before, after = (
        json.loads(invoke("evaluate", manifest, *options, *more).stdout)["accents"]
        for more in ([], ["--enroll"])
    )
    assert after["ann"]["word_error"] < before["ann"]["word_error"] / 2
    assert after["bo"]["word_error"] == before["bo"]["word_error"]
    assert "too little to be enrolled: bo" in caplog.text
