"""What a line carries beside the caller's voice: their keys, and the echo of our prompts."""

import numpy as np

from brogue.audio import Resampler
from brogue.audio.dtmf import Key, KeyDetector

Audio = bytes | np.ndarray

SAME_KEY_SECONDS = 0.4  # between a key's tone and its event, where a gateway passes both
AUDIBLE = 10 ** (-45 / 20)  # of full scale


class LineKeys:
    """Keys from tones and from events. One that arrives both ways counts once."""

    def __init__(self, rate: int, start: float) -> None:
        self._detector, self._start = KeyDetector(rate), start
        self._tones: list[Key] = []  # the latest, that have not come the other way too
        self._events: list[Key] = []

    @property
    def is_sounding(self) -> bool:
        return self._detector.is_sounding

    def feed(self, samples: np.ndarray) -> list[Key]:
        return self._from_tones(self._detector.feed(samples))

    def finish(self) -> list[Key]:
        return self._from_tones(self._detector.finish())

    def press(self, symbol: str, time: float) -> list[Key]:
        key = Key(symbol, time, time)
        return [key] if _is_new(key, self._events, self._tones) else []

    def _from_tones(self, tones: list[Key]) -> list[Key]:
        keys = [Key(symbol, self._start + start, self._start + end) for symbol, start, end in tones]
        return [key for key in keys if _is_new(key, self._tones, self._events)]


def _is_new(key: Key, same_way: list[Key], other_way: list[Key]) -> bool:
    for twin in other_way:
        gap = max(twin.start - key.end, key.start - twin.end)
        if twin.symbol == key.symbol and gap < SAME_KEY_SECONDS:
            other_way.remove(twin)
            return False
    same_way[:] = [*same_way[-8:], key]
    return True


class Prompt:
    """What the caller is being played."""

    def __init__(self, resampler: Resampler, rate: int) -> None:
        from brogue.audio.echo import EchoCanceller  # few calls need it

        self.end = 0.0  # of the last sound in it
        self._resampler, self._rate = resampler, rate
        self.canceller = EchoCanceller(rate)

    def play(self, audio: Audio, now: float) -> None:
        samples = self._resampler.feed(audio)
        self.canceller.play(samples)
        if len(sounds := np.flatnonzero(np.abs(samples) > AUDIBLE)):
            quiet_seconds = (len(samples) - int(sounds[-1])) / self._rate
            self.end = now + self.canceller.queued_seconds - quiet_seconds

    def stop(self, now: float) -> None:
        self.canceller.stop()
        self.end = min(self.end, now)
