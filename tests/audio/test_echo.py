from pathlib import Path

import numpy as np
import pytest
from scipy.signal import butter, lfilter

from brogue.audio import load
from brogue.audio.echo import EchoCanceller
from tests.fixtures.recordings import encoded

SPEECH = Path(__file__).parents[1] / "fixtures" / "speech"
LENGTH = 5 * 8000
NOISE = np.random.default_rng(0).normal(0, 5e-4, LENGTH)


def said(*names, start=0.0):
    samples = np.concatenate([load(SPEECH / f"{name}.wav", 8000) for name in names])
    return np.pad(0.5 * samples / np.abs(samples).max(), (round(start * 8000), LENGTH))[:LENGTH]


PROMPT = said("can-i-speak-to-an-agent-please", "bravo-seven-kilo-two", "technical-support")


def echo_of(prompt, decibels=-25, seconds=0.2):
    filtered = lfilter(*butter(2, [300, 3300], "band", fs=8000), prompt)
    return np.pad(filtered * 10 ** (decibels / 20), (round(seconds * 8000), 0))[:LENGTH]


def line(*sounds):
    return load(encoded(sum(sounds) + NOISE, 8000, "WAV", "ULAW"), 8000)


def cancelled(heard, step=160, plays=((0, PROMPT),)):
    """`plays` are the pieces of the prompt, each after the sample at which it is given."""
    canceller, pieces, plays = EchoCanceller(8000), [], dict(plays)
    for at in range(0, len(heard), step):
        if at in plays:
            canceller.play(plays[at])
        pieces.append(canceller.cancel(heard[at : at + step]))
    cleaned = np.concatenate([*pieces, canceller.finish()])
    assert len(cleaned) == len(heard)
    return cleaned


def loudest(samples):
    """The loudest 20 ms, in decibels over the line's noise."""
    return 10 * np.log10(np.square(samples).reshape(-1, 160).mean(axis=1).max() / NOISE.var())


@pytest.mark.parametrize(("decibels", "seconds"), [(-25, 0.2), (-15, 0.03), (-35, 0.8)])
def test_echo_alone_is_never_heard_even_at_first(decibels, seconds):
    heard = line(echo_of(PROMPT, decibels, seconds))
    assert loudest(heard) > 15
    assert loudest(cancelled(heard)) < 10


@pytest.mark.parametrize("start", [0.0, 1.5])
def test_a_caller_who_talks_over_the_prompt_is_kept(start):
    caller, echo = said("eight-hundred-twenty-three-forty", start=start), echo_of(PROMPT)
    error = cancelled(line(caller, echo)) - caller
    assert error.var() < caller.var() / 300
    assert error[24000:].var() < 3 * NOISE.var() < echo[24000:].var() / 4


def test_how_the_prompt_and_the_line_are_cut_up_changes_nothing():
    heard = line(said("five", start=1), echo_of(PROMPT))
    whole, frames = cancelled(heard), [(at, PROMPT[at : at + 160]) for at in range(0, LENGTH, 160)]
    assert np.array_equal(cancelled(heard, plays=frames), whole)
    assert np.array_equal(cancelled(heard, step=777), whole)


def test_a_piece_that_is_given_late_keeps_its_place():
    plays = [(0, PROMPT[:8000]), (8480, PROMPT[8000:])]
    assert loudest(cancelled(line(echo_of(PROMPT)), plays=plays)) < 10


def test_stalls_in_playing_do_not_let_the_echo_through():
    stalls = np.repeat([6000, 10000, 14000, 18000, 29000], [20, 480, 160, 300, 75])
    assert loudest(cancelled(line(np.insert(echo_of(PROMPT), stalls, 0)[:LENGTH]))) < 10


def test_the_next_prompt_follows_one_that_was_cut_off():
    went_out = np.concatenate([PROMPT[:8000], np.zeros(12000), PROMPT[:20000]])
    heard = line(echo_of(went_out), said("five", start=0.6))
    assert loudest(cancelled(heard, plays=[(0, PROMPT), (20000, PROMPT)])[16000:]) < 10


def test_with_no_prompt_the_audio_is_untouched():
    heard = line(said("five"))
    assert np.array_equal(cancelled(heard, plays=[]), heard)
