from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from unittest import mock

import numpy as np
import pytest
import soxr
from hypothesis import given
from hypothesis import strategies as st

from brogue import BrogueError, Recognizer, audio
from brogue.acoustic.features.logmel import LogMel
from brogue.recognition import recording
from tests.fixtures.calls import (
    RATE,
    SAMPLE,
    SAMPLE_VALUE,
    call,
    digits,
    quiet,
    recognizer,
    said,
)

both_models = pytest.mark.parametrize("model", ["default", "gmm"])


@both_models
def test_the_sample_keeps_its_leading_zero_and_double(model):
    result = recognizer(model).recognize(SAMPLE)
    assert (result.status, result.value) == ("match", SAMPLE_VALUE)
    assert result.text == "oh two oh seven nine four six double oh one"
    assert [word.text for word in result.words] == result.text.split()
    assert all(result.confidence <= word.confidence <= 1 for word in result.words)


@both_models
def test_repeated_digits_survive(model):
    assert recognizer(model).recognize(digits("00777446"), RATE).value == "00777446"


@both_models
def test_words_are_timed(model):
    pieces = [digits(digit, pause=0.6) for digit in "479"]
    ends = np.cumsum([len(piece) for piece in pieces]) / RATE
    words = recognizer(model).recognize(call(*pieces, quiet(0.5)), RATE).words
    assert [word.start for word in words] == pytest.approx(np.r_[0, ends[:-1]] + 0.6, abs=0.15)
    assert [word.end for word in words] == pytest.approx(ends, abs=0.2)


def test_a_path_a_file_and_samples_agree():
    expected = recognizer().recognize(SAMPLE)
    samples = audio.load(SAMPLE, RATE)
    with SAMPLE.open("rb") as file:
        assert recognizer().recognize(file) == expected
    assert recognizer().recognize(samples, sample_rate=RATE) == expected
    wide = soxr.resample(samples, RATE, 44100)
    assert recognizer().recognize(wide, sample_rate=44100).value == expected.value


@both_models
def test_threads_share_a_recognizer(model):
    calls = [digits(f"{number}47") for number in range(6)]
    alone = [recognizer(model).recognize(samples, RATE) for samples in calls]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda c: recognizer(model).recognize(c, RATE), calls)) == alone


def test_a_call_longer_than_the_networks_positions_is_heard_to_its_end():
    number = "9274605381" * 5
    samples = digits(number, pause=0.4)
    assert len(samples) > 35 * RATE
    assert recognizer().recognize(samples, RATE).value == number


@both_models
def test_a_long_recording_is_heard_in_stretches_with_nothing_lost_between(model, monkeypatch):
    samples = np.concatenate([np.zeros(5 * RATE), digits("9274605381" * 3, pause=0.3)])
    whole = recognizer(model, threshold=0).recognize(samples, RATE)
    monkeypatch.setattr(recording, "STRETCH_SECONDS", 4)
    cut = recognizer(model, threshold=0).recognize(samples, RATE)
    assert cut.value == whole.value == "9274605381" * 3
    assert [word.end for word in cut.words] == pytest.approx([w.end for w in whole.words], abs=0.1)


@given(st.lists(st.integers(200, 3 * RATE), min_size=1, max_size=6))
def test_stretches_hold_each_frame_once_however_the_blocks_fall(sizes):
    samples, front_end = np.random.default_rng(0).random(sum(sizes), np.float32), LogMel()
    final = mock.MagicMock()
    with mock.patch.object(recording, "STRETCH_SECONDS", 1):
        turn = recording.Recording(front_end, lambda: final)
        for block in np.split(samples, np.cumsum(sizes, dtype=int)):
            turn.add(block)
        turn.recognize(0)
    parts, lasts = zip(
        *((one.args[0], one.kwargs["last"]) for one in final.feed.mock_calls), strict=True
    )
    assert np.array_equal(np.concatenate(parts), front_end(samples))
    assert lasts == (False,) * (max(len(samples) // RATE, 1) - 1) + (True,)


@both_models
def test_alternatives_are_other_values_best_first(model):
    rng = np.random.default_rng(0)
    samples = digits("59159")
    heard = [
        recognizer(model, threshold=0).recognize(samples + rng.normal(0, level, len(samples)), RATE)
        for level in (0.01, 0.02, 0.04, 0.08)
    ]
    assert any(result.alternatives for result in heard)
    for result in heard:
        values = [result.value, *(other.value for other in result.alternatives)]
        chances = [result.confidence, *(other.confidence for other in result.alternatives)]
        assert len(set(values)) == len(values)
        assert all(better >= worse for better, worse in pairwise(chances))
        assert sum(chances) <= 1 + 1e-9


@pytest.mark.parametrize(
    ("grammar", "recording", "value"),
    [
        ("digits", "um-its-four-one-five-thanks", "415"),
        ("digits?length=3", "um-its-four-one-five-thanks", "415"),
        ("phone", "eight-hundred-twenty-three-forty", "8002340"),
        ("boolean", "um-yes-please", "true"),
        ("alphanumeric", "bravo-seven-kilo-two", "B7K2"),
        (("Sales", "Technical support", "Billing"), "technical-support", "Technical support"),
    ],
)
def test_grammars_give_values(grammar, recording, value):
    assert recognizer(grammar=grammar).recognize(said(recording), RATE).value == value


def test_fillers_are_not_part_of_the_text():
    assert recognizer().recognize(said("um-its-four-one-five-thanks"), RATE).text == "four one five"


@pytest.mark.parametrize("threshold", [-0.1, 50, float("nan"), "1"])
def test_a_threshold_is_a_probability(threshold):
    with pytest.raises(BrogueError, match="from 0 to 1"):
        Recognizer(threshold=threshold)


@pytest.mark.parametrize("setting", [{"model": None}, {"model": "x" * 5000}, {"lm": 5}])
def test_a_setting_that_names_no_file_is_refused(setting):
    with pytest.raises(BrogueError, match=next(iter(setting))):
        Recognizer(**setting)
