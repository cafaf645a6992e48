from dataclasses import replace

import numpy as np
import pytest

from brogue.corpus import Utterance
from brogue.model import load_model
from brogue.search.confidence import DOUBTS, Calibration, Evidence
from brogue.train.calibrate import Observation, fit_calibration, recalibration
from brogue.train.sounds import hiss, tune
from tests.fixtures.calls import RATE, SAMPLE, digits, quiet, recognizer, said

both_models = pytest.mark.parametrize("model", ["default", "gmm"])
SAMPLE_TEXT = "oh two oh seven nine four six double oh one"
CARD = "4539148803436467"


@both_models
@pytest.mark.parametrize("samples", [np.zeros(0), np.zeros(40), np.zeros(RATE), quiet(2)], ids=len)
def test_a_silent_line_is_noinput(model, samples):
    result = recognizer(model).recognize(samples, RATE)
    assert (result.status, result.value, result.text, result.words) == ("noinput", None, "", ())


@both_models
@pytest.mark.parametrize("sound", [hiss, tune])
def test_sounds_are_not_numbers(model, sound):
    for seed in range(3):
        samples = sound(np.random.default_rng(seed))
        assert recognizer(model).recognize(samples, RATE).value is None


@both_models
@pytest.mark.parametrize("words", ["sorry-what", "can-i-speak-to-an-agent-please"])
def test_other_speech_is_nomatch(model, words):
    result = recognizer(model).recognize(said(words), RATE)
    assert (result.status, result.value, result.text) == ("nomatch", None, "")


def test_a_phrase_list_is_enforced():
    menu = recognizer(grammar=("sales", "billing", "technical questions"))
    assert menu.recognize(said("technical-support"), RATE).status == "nomatch"


@both_models
@pytest.mark.parametrize("spoken", ["927460538", "92746053812", "927460588", "88746053812"])
def test_a_number_is_never_padded_or_trimmed(model, spoken):
    assert recognizer(model, "digits?length=10").recognize(digits(spoken), RATE).status == "nomatch"


@both_models
def test_threshold_zero_refuses_nothing(model):
    forced = recognizer(model, "digits?length=10", threshold=0)
    assert len(forced.recognize(digits("927460538"), RATE).value) == 10
    assert recognizer(model, threshold=0).recognize(said("sorry-what"), RATE).status == "match"


def test_a_card_is_accepted():
    assert recognizer(grammar="card").recognize(digits(CARD), RATE).value == CARD


@pytest.mark.parametrize("place", [0, 3, 7, 11, 15])
def test_a_misread_card_never_becomes_another(place):
    misread = CARD[:place] + str((int(CARD[place]) + 4) % 10) + CARD[place + 1 :]
    assert recognizer(grammar="card").recognize(digits(misread), RATE).status == "nomatch"


def observations(weights, count=4000):
    rng = np.random.default_rng(0)
    rows = np.c_[np.ones(count), rng.normal(size=(count, len(DOUBTS) - 1))]
    right = rng.random(count) < 1 / (1 + np.exp(-rows @ weights))
    return [
        Observation(Evidence(*row), bool(one), 1.0) for row, one in zip(rows, right, strict=True)
    ]


def test_calibration_recovers_the_odds_that_made_the_data():
    weights = 0.5 - np.array(DOUBTS)
    assert fit_calibration(observations(weights)).weights == pytest.approx(weights, abs=0.15)


def test_a_worse_fit_never_makes_an_answer_surer():
    fitted = fit_calibration(observations(np.array(DOUBTS)))
    assert (np.array(fitted.weights) * DOUBTS <= 0).all()


def test_a_rare_phrase_clearly_said_is_accepted(tmp_path):
    rule = "public <menu> = /1000/ sales | /1/ technical support;"
    (tmp_path / "menu.jsgf").write_text(f"#JSGF V1.0; grammar menu; {rule}")
    menu = recognizer(grammar=tmp_path / "menu.jsgf")
    assert menu.recognize(said("technical-support"), RATE).value == "technical support"


def test_recalibration_lowers_a_credulous_models_confidence_and_never_raises_any():
    model = load_model("gmm")
    bias, *weights = model.calibration.weights
    clips = [Utterance("sample", SAMPLE, tuple(SAMPLE_TEXT.split()), 3.8, "caller")]

    def refitted(shift):
        shifted = replace(model, calibration=Calibration((bias + shift, *weights)))
        return recalibration(shifted, clips).weights

    assert refitted(8)[0] == pytest.approx(refitted(6)[0], abs=0.1)
    assert refitted(8)[0] < bias + 2
    assert refitted(-5) == pytest.approx((bias - 5, *weights))
