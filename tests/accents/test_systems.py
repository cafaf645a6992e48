from dataclasses import replace

import numpy as np
import pytest

from brogue import BrogueError, Recognizer, compile_grammar
from brogue.corpus import read_corpus
from brogue.studies.accents import ablations
from brogue.studies.accents.merging import multi_transitional
from brogue.studies.accents.systems import train_systems
from brogue.train.digits import Settings, units
from brogue.train.workspace import Workspace
from tests.accents.corpus import ACCENTS
from tests.digits.voices import DIGITS, RATE, say

SETTINGS = Settings(4, 8, frames_per_gaussian=1, context_examples=4, epochs=0)


@pytest.fixture(scope="module")
def rows(accented_manifest):
    return read_corpus(accented_manifest)


@pytest.fixture(scope="module")
def systems(rows, tmp_path_factory):
    return train_systems(rows, SETTINGS, Workspace(tmp_path_factory.mktemp("steps")), RATE)


@pytest.fixture(scope="module")
def files(systems, tmp_path_factory):
    return systems.save(tmp_path_factory.mktemp("models"))


def speech(accent, words=DIGITS):
    return say(words, np.random.default_rng(7), ACCENTS[accent]).samples


def hear(system, samples):
    return Recognizer(system, threshold=0).hear([samples])


@pytest.mark.parametrize("accent", ACCENTS)
@pytest.mark.parametrize("name", ["parallel", "classifier", "MULTI", "UNIV"])
def test_each_saved_system_hears_both_accents(files, name, accent):
    result = hear(files[name], speech(accent)).result
    assert result.value == "0125"
    assert result.accent == (accent if name in ("parallel", "classifier") else None)


def test_an_accents_model_hears_that_accent_alone(files):
    assert hear(files["low only"], speech("low")).result.value == "0125"
    assert hear(files["low only"], speech("high")).result.value != "0125"


def test_parallel_searches_every_accent_and_the_classifier_one(systems):
    named, samples = systems.named(), speech("low")
    arcs = {name: hear(model, samples).arcs for name, model in named["parallel"].members.items()}
    assert hear(named["parallel"], samples).arcs == sum(arcs.values())
    assert hear(named["classifier"], samples).arcs == arcs["low"]


def test_a_member_borrows_only_the_words_that_its_accent_lacks(systems):
    lexicon = systems.named()["parallel"].members["high"].lexicon
    lenders = {word: ways[0].phones[0].split("/")[0] for word, ways in lexicon.entries.items()}
    assert lenders == {**dict.fromkeys(DIGITS, "high"), "oh": "low"}


def test_multi_has_a_pronunciation_for_each_accent_and_may_switch_within_a_string(files, systems):
    counts = {word: len(ways) for word, ways in systems.named()["MULTI"].lexicon.entries.items()}
    assert counts == {**dict.fromkeys(DIGITS, 2), "oh": 1}
    mixed = np.concatenate([speech("low"), speech("high")])
    assert hear(files["MULTI"], mixed).result.value == "01250125"


def test_merging_a_model_with_its_twin_changes_no_score(systems):
    model = systems.by_accent["low"]

    def score(system):
        features = model.front_end(speech("low", DIGITS * 2))
        search = system.search(compile_grammar("digits", system).graph, features)
        return search.ceiling - search.finish()[0].cost

    assert score(multi_transitional({"a": model, "b": model})) == pytest.approx(
        score(model), abs=0.05
    )


def test_univ_has_twice_the_gaussians_in_heads_and_tails(systems):
    def largest(model):
        parts = units.state_parts(model.tree)
        return [model.mixtures.sizes[parts == part].max() for part in ("head", "body", "tail")]

    assert largest(systems.by_accent["low"]) == [4, 4, 4]
    assert largest(systems.universal) == [8, 4, 8]


@pytest.mark.parametrize("part", [one for one in ablations.ALL if one != ablations.KNOWN_LENGTH])
def test_each_ablation_changes_the_settings_or_the_search(systems, part):
    whole, asked = Settings(), []
    model = ablations.ablated(part, whole, lambda one: asked.append(one) or systems.universal)
    assert (asked != [whole]) != (model.decoder_options.duration_scale == 0)


@pytest.mark.parametrize(
    ("accent", "message"),
    [
        (None, r"no accent is given at .*train.jsonl:1, .*:2"),
        ("rare", "the accent rare has too little data"),
    ],
)
def test_rows_that_fit_no_accent_are_named(rows, tmp_path, accent, message):
    changed = [replace(row, accent=accent) for row in rows[:2]] + rows[2:]
    with pytest.raises(BrogueError, match=message):
        train_systems(changed, SETTINGS, Workspace(tmp_path), RATE)


def test_one_accent_is_no_comparison(rows, tmp_path):
    with pytest.raises(BrogueError, match="the only accent is high"):
        train_systems(rows[:24], SETTINGS, Workspace(tmp_path), RATE)
