"""Finding the channel that holds the speech, and noticing when two hold different speech.

A call is often recorded with a party on each channel. Mixing them would put the agent's digits
among the caller's, and mixing delayed copies would add an echo, so one channel is heard.
"""

import numpy as np

from brogue.errors import BrogueError

FRAME_SECONDS = 0.02
BAND_EDGES = np.geomspace(300, 3700, 13) - 150  # Hz
HISTORY_FRAMES = 200  # before the new ones, to judge them by
MAX_DELAY_FRAMES = 25
DELAYS_TRIED = 3
ABOVE_NOISE = 10 ** (12 / 10)
SPEECH_BANDS = 4  # a beep, a key or a hum fills fewer
SPEECH_FRAMES = 3  # in a row; a click lasts fewer
WORD_FRAMES = 6
# A copy may be this much louder in a band than its usual gain, for a codec's or a room's sake.
COPY_TOLERANCE = 10 ** (11 / 10)
REVERBERATION = 10 ** (-1.5 / 10)  # left of the energy after a frame
GAIN_FRAMES = 9
INAUDIBLE = 10 ** (-45 / 10)  # beside the speech that is heard
SILENCE = 1e-10


class ChannelFollower:
    """Turns (frames, channels) into the one channel with the most speech.

    It decides after each `step` seconds, and holds the audio back until then.
    """

    def __init__(self, rate: int, channels: int, step: float) -> None:
        self._rate, self._frame = rate, round(rate * FRAME_SECONDS)
        self._step = round(step / FRAME_SECONDS) * self._frame
        self._held = np.empty((0, channels), np.float32)
        self._history = np.empty((channels, 0, len(BAND_EDGES) - 1), np.float32)
        self._speech = np.zeros(channels)  # energy so far
        self._peak = 0.0
        self._chosen = 0
        self._chosen_frames = 0  # of speech that has been heard

    def feed(self, block: np.ndarray, last: bool = False) -> np.ndarray:
        held = np.concatenate([self._held, block])
        ready = len(held) if last else len(held) - len(held) % self._step
        self._held = held[ready:]
        steps = (held[at : at + self._step] for at in range(0, ready, self._step))
        return np.concatenate([held[:0, 0], *(step[:, self._choose(step)] for step in steps)])

    def _choose(self, step: np.ndarray) -> int:
        new = _band_energies(step, self._frame, self._rate)
        if not (count := new.shape[1]):
            return self._chosen
        bands = np.concatenate([self._history[:, -HISTORY_FRAMES:], new], axis=1)
        self._history = bands
        sounding = _sounding(bands)
        speaks = _lasting(sounding.sum(axis=2) >= SPEECH_BANDS)
        speech = np.where(speaks, (bands * sounding).sum(axis=2), 0)[:, -count:]
        # Where nothing is like speech, the louder channel wins.
        self._speech += speech.sum(axis=1) + 1e-6 * new.sum(axis=(1, 2))
        self._peak = max(self._peak, speech.max())
        leader = int(self._speech.argmax())
        has_begun = self._chosen_frames >= WORD_FRAMES
        if leader != self._chosen and not has_begun:
            self._chosen = leader
        self._chosen_frames += int(np.count_nonzero(speech[self._chosen]))
        if self._chosen_frames >= WORD_FRAMES:
            self._check(bands, sounding, leader)
        return self._chosen

    def _check(self, bands: np.ndarray, sounding: np.ndarray, leader: int) -> None:
        pairs = [(other, leader) for other in range(len(bands)) if other != leader]
        if leader != self._chosen:  # what was heard may lie before the history
            pairs.append((leader, self._chosen))
        for ours, theirs in pairs:
            audible = sounding[ours] & (bands[ours] > INAUDIBLE * self._peak)
            max_gain = max(1, self._speech[ours] / self._speech[theirs])
            if _has_own_speech(bands[ours], audible, bands[theirs], max_gain):
                first, second = sorted([ours + 1, theirs + 1])
                raise BrogueError(
                    f"channels {first} and {second} hold different speech: "
                    f"say which to hear, with channel {first} or channel {second}"
                )


def _band_energies(samples: np.ndarray, frame: int, rate: int) -> np.ndarray:
    """(channels, frames, bands)"""
    frames = samples[: len(samples) // frame * frame].T.reshape(samples.shape[1], -1, frame)
    window = np.hanning(frame).astype(np.float32) / frame
    power = np.square(np.abs(np.fft.rfft(frames * window)))
    band = np.digitize(np.fft.rfftfreq(frame, 1 / rate), BAND_EDGES)
    return power @ (band[:, None] == np.arange(1, len(BAND_EDGES))).astype(np.float32) + SILENCE


def _sounding(bands: np.ndarray) -> np.ndarray:
    """Which bands stand out from the line's noise, and from the leakage of a tone."""
    noise = np.quantile(bands, 0.2, axis=1, keepdims=True, method="higher")
    return (bands > ABOVE_NOISE * noise) & (bands > 1e-3 * bands.max(axis=2, keepdims=True))


def _lasting(frames: np.ndarray) -> np.ndarray:
    """The frames that end a run of `SPEECH_FRAMES`."""
    lasting = frames.copy()
    for back in range(1, SPEECH_FRAMES):
        lasting[..., back:] &= frames[..., :-back]
        lasting[..., :back] = False
    return lasting


def _has_own_speech(
    bands: np.ndarray, audible: np.ndarray, other: np.ndarray, max_gain: float
) -> bool:
    """Whether no delay, gain and filter make this channel a copy of the other."""
    return _holds_word(audible) and all(
        _holds_word(audible & (bands > _loudest_copy(bands, other, delay, max_gain)))
        for delay in _delays(bands, other)
    )


def _holds_word(sounding: np.ndarray) -> bool:
    return bool(_lasting(sounding.sum(axis=1) >= SPEECH_BANDS).sum() >= WORD_FRAMES)


def _delays(bands: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The few at which the two rise and fall together best."""
    ours, theirs = (np.diff(np.log(one).sum(axis=1)) for one in (bands, other))
    agreement = np.correlate(np.pad(ours, MAX_DELAY_FRAMES), theirs)
    return np.argsort(agreement)[-DELAYS_TRIED:] - MAX_DELAY_FRAMES


def _ringing(bands: np.ndarray) -> np.ndarray:
    """The energies as a room would draw them out."""
    decay = np.arange(len(bands))[:, None] * np.log(REVERBERATION)
    ringing = np.exp(np.maximum.accumulate(np.log(bands) - decay) + decay)
    ringing[:-1] = np.maximum(ringing[:-1], bands[1:])  # a delay need not be whole frames
    return ringing


def _loudest_copy(bands: np.ndarray, other: np.ndarray, delay: int, max_gain: float) -> np.ndarray:
    """The most that a copy could hold, by its gain in each band where the other is loudest."""
    source = np.arange(len(bands)) - delay
    seen = (source >= 0) & (source < len(bands))
    copy = np.full(bands.shape, np.inf)
    if seen.any():
        ours, theirs = bands[seen], other[source[seen]]
        loudest = np.argsort(theirs, axis=0)[-GAIN_FRAMES:]
        gain = np.median(np.take_along_axis(ours / theirs, loudest, axis=0), axis=0)
        copy[seen] = _ringing(other)[source[seen]] * np.minimum(gain, max_gain) * COPY_TOLERANCE
    return copy
