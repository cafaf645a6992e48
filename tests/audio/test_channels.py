from pathlib import Path

import numpy as np
import pytest
from scipy.signal import butter, lfilter

from brogue.audio import Resampler, load
from brogue.errors import BrogueError

SPEECH = Path(__file__).parents[1] / "fixtures" / "speech"
SECONDS = 7
TIME = np.arange(SECONDS * 8000) / 8000


def said(name, start):
    samples = load(SPEECH / f"{name}.wav", 8000)
    line = np.pad(samples, (round(start * 8000), len(TIME)))[: len(TIME)]
    return 0.5 * line / np.abs(line).max()


def noise(decibels, seed=0):
    return np.random.default_rng(seed).normal(0, 10 ** (decibels / 20), len(TIME))


def late(samples, seconds):
    return np.roll(samples, round(seconds * 8000))


CALLER = said("eight-hundred-twenty-three-forty", 0.5)
AGENT = said("bravo-seven-kilo-two", 4)
INTERRUPTION = said("bravo-seven-kilo-two", 0.7)
BEEPS = 0.3 * np.sin(2 * np.pi * 1400 * TIME) * (TIME % 3 < 0.4)
HARMLESS = {
    "silence": 0 * CALLER,
    "line noise": noise(-40),
    "hum, beeps and clicks": 0.05 * np.sin(2 * np.pi * 100 * TIME) + BEEPS + 0.6 * (TIME % 1 == 0),
    "crosstalk": 0.03 * CALLER + noise(-60),
    "a copy": CALLER,
    "a quiet, late copy": 0.4 * late(CALLER, 0.213) + noise(-55),
    "a filtered copy": 0.8 * lfilter(*butter(2, [500, 2500], "band", fs=8000), CALLER),
}
PARTIES = {
    "in turn": (CALLER, AGENT),
    "at once": (CALLER, INTERRUPTION),
    "one faint": (CALLER + noise(-65), 0.1 * AGENT + noise(-65, 1)),
    "with crosstalk": (CALLER + 0.1 * late(AGENT, 0.1), AGENT + 0.1 * late(CALLER, 0.1)),
}


def as_file(channels, channel=None):
    return load(np.stack(channels, 1), 8000, sample_rate=8000, channel=channel)


def as_call(channels, channel=None):
    live = Resampler(8000, 8000, channel=channel)
    pieces = [live.feed(piece) for piece in np.array_split(np.stack(channels, 1), 350)]
    return np.concatenate([*pieces, live.finish()])


@pytest.mark.parametrize("hear", [as_file, as_call])
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("other", HARMLESS)
def test_one_speaker_is_heard_unmixed(hear, order, other):
    loud = np.abs(CALLER) > 0.1
    heard = hear([CALLER, HARMLESS[other]][::order])
    assert np.isclose(heard[loud], CALLER[loud], atol=1e-6).mean() > 0.95


@pytest.mark.parametrize("hear", [as_file, as_call])
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("parties", PARTIES)
def test_two_parties_need_a_choice(hear, order, parties):
    channels = PARTIES[parties][::order]
    with pytest.raises(BrogueError, match="channels 1 and 2 hold different speech"):
        hear(channels)
    np.testing.assert_allclose(hear(channels, channel=2), channels[1], atol=1e-6)


def test_a_louder_party_is_noticed_long_after_the_first():
    pause = np.zeros(60 * 8000)
    first, second = [0.2 * CALLER, pause, 0 * AGENT], [0 * CALLER, pause, AGENT]
    with pytest.raises(BrogueError, match="different speech"):
        as_file([np.concatenate(first), np.concatenate(second)])
