"""The limits are those of ITU-T Q.24, Table A-1, or stricter."""

from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brogue.audio import load
from brogue.audio.dtmf import COLUMNS, MIN_AMPLITUDE, ROWS, KeyDetector, _screened, _screening_waves
from tests.fixtures.recordings import dialled, encoded

KEYS = "123A456B789C*0#D"
TWICE = "".join(2 * key for key in KEYS)
SPEECH = sorted((Path(__file__).parents[1] / "fixtures" / "speech").glob("*.wav"))


def found(samples, rate=8000):
    detector = KeyDetector(rate)
    return detector.feed(samples) + detector.finish()


def heard(samples, rate=8000):
    return "".join(key.symbol for key in found(samples, rate))


def test_screening_agrees_with_its_definition():
    samples = np.concatenate([load(SPEECH[0], 8000), dialled("15D")], dtype=np.float32)
    blocks = samples[: len(samples) // 80 * 80].reshape(-1, 80)
    waves = np.exp(2j * np.pi * np.outer(ROWS + COLUMNS, np.arange(80)) / 8000)
    expected = np.abs(waves @ blocks.T / 40) ** 2
    low, high = expected[:4].max(axis=0), expected[4:].max(axis=0)
    passes = low + high > np.maximum(np.square(blocks).mean(axis=1), MIN_AMPLITUDE**2)
    passes &= np.minimum(low, high) > 0.015 * (low + high)
    powers, is_candidate, count = _screened(blocks, _screening_waves(8000, 80))
    np.testing.assert_allclose(powers, expected, atol=1e-6)
    assert np.array_equal(is_candidate, passes[:-2] & passes[1:-1] & passes[2:])
    assert count == is_candidate.sum() > 0


@pytest.mark.parametrize("rate", [8000, 11025, 16000, 48000])
def test_every_key_and_its_times(rate):
    keys = found(dialled(KEYS, rate, on=0.1, off=0.1), rate)
    assert "".join(key.symbol for key in keys) == KEYS
    times = [[0.1 + 0.2 * index, 0.2 + 0.2 * index] for index in range(16)]
    np.testing.assert_allclose([key[1:] for key in keys], times, atol=0.012)


@pytest.mark.parametrize("errors", list(product([-0.018, 0, 0.018], repeat=2)))
@pytest.mark.parametrize("levels", [(-10, -10), (-17, -25), (-25, -21)])
def test_the_worst_signal_that_must_work(errors, levels):
    assert heard(dialled(TWICE, on=0.04, off=0.0413, errors=errors, levels=levels)) == TWICE


@pytest.mark.parametrize("errors", [(0.03, 0), (-0.03, 0), (0, 0.03), (0, -0.03), (0.035, 0.035)])
def test_a_wrong_frequency_is_no_key(errors):
    assert heard(dialled(KEYS, errors=errors)) == ""


@pytest.mark.parametrize("levels", [(0, 0), (-3, -3), (-35, -35), (-10, -20), (-20, -10)])
def test_levels_and_twists_that_work(levels):
    assert heard(dialled(TWICE, levels=levels).clip(-1, 1)) == TWICE


@pytest.mark.parametrize("levels", [(-50, -50), (-10, -25), (-25, -10), (-10, -99)])
def test_levels_and_twists_that_do_not(levels):
    assert heard(dialled(KEYS, levels=levels)) == ""


@pytest.mark.parametrize("seconds", [0.01, 0.02, 0.023, 0.025])
def test_a_short_tone_is_no_key(seconds):
    assert heard(dialled(4 * KEYS, on=seconds, off=0.0513)) == ""


def test_a_pause_of_30_ms_parts_two_keys():
    assert heard(dialled(2 * TWICE, on=0.0513, off=0.03)) == 2 * TWICE


@pytest.mark.parametrize("seconds", [0.005, 0.01, 0.02])
def test_an_interruption_does_not(seconds):
    assert heard(dialled(TWICE, on=0.0513, off=seconds)) == KEYS


def test_a_long_key_that_fades_is_one_key():
    tone = dialled("5", on=3)
    assert heard(tone * np.linspace(1, 0.1, len(tone))) == "5"


@pytest.mark.parametrize(("seconds", "decibels"), [(0.02, -10), (0.2, -15)])
def test_an_echo_adds_no_key(seconds, decibels):
    tones = dialled(TWICE, on=0.06, off=0.04 if seconds < 0.1 else 0.3)
    assert heard(tones + 10 ** (decibels / 20) * np.roll(tones, round(seconds * 8000))) == TWICE


@pytest.mark.parametrize(("codec", "decibels"), [("ULAW", -15), ("ALAW", -15), ("GSM610", -40)])
def test_keys_survive_noise_and_a_codec(codec, decibels):
    tones = dialled(TWICE, on=0.08, off=0.0513)
    noise = np.random.default_rng(0).normal(0, 0.22 * 10 ** (decibels / 20), len(tones))
    assert heard(load(encoded(tones + noise, 8000, "WAV", codec), 8000)) == TWICE


def test_speech_and_noise_are_no_keys():
    assert not any(heard(load(path, 8000)) for path in SPEECH)
    assert heard(np.random.default_rng(0).normal(0, 0.2, 80000)) == ""


def test_a_pitch_and_its_octave_are_no_key():
    assert heard(dialled("6", errors=(752 / 770 - 1, 1504 / 1477 - 1))) == ""


def test_a_key_sounds_until_it_is_given():
    detector, tone = KeyDetector(8000), dialled("7", on=0.1, off=0.1)
    assert (detector.feed(tone[:1200]), detector.is_sounding) == ([], True)
    assert (len(detector.feed(tone[1200:])), detector.is_sounding) == (1, False)


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.integers(0, 4000)).map(sorted))
def test_any_chunking_gives_the_same_keys(cuts):
    tones, detector = dialled("1155#", on=0.043, off=0.037), KeyDetector(8000)
    keys = [key for piece in np.split(tones, cuts) for key in detector.feed(piece)]
    assert keys + detector.finish() == found(tones)
