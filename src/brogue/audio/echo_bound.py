"""How loud the echo could be, in each of a few bands, before any filter has converged."""

import numpy as np

MAX_GAIN = 10 ** (-18 / 10)  # until the line shows less; the gate's margin comes on top
FORGETTING = 10 ** (0.06 / 10)  # for each frame
SPAN_FRAMES = 5  # longer than a lost packet, and than the error in a delay of whole frames
JITTER_FRAMES, ROOM_FRAMES = 4, 12  # before and after a known delay
RINGING, SPREAD = 0.4, 0.003
SILENCE = 1e-12


class EchoBound:
    """An echo is never louder than what is heard, so a quiet frame bounds the gain at each delay.

    Nothing that the caller says can lower the bound, and a codec or a room does not upset it.
    """

    def __init__(self, delays: int, bands: int) -> None:
        self._played = np.full((delays + SPAN_FRAMES, bands), SILENCE)  # the latest first
        self._heard = np.full((SPAN_FRAMES, bands), np.inf)
        self._gains = np.full((delays, bands), MAX_GAIN)
        self._bound = np.zeros(bands)

    def __call__(self, played: np.ndarray, heard: np.ndarray) -> np.ndarray:
        self._played[1:], self._played[0] = self._played[:-1], played
        self._heard[1:], self._heard[0] = self._heard[:-1], heard
        delays, middle = len(self._gains), SPAN_FRAMES // 2
        evidence = self._heard.max(axis=0) / self._played[middle : middle + delays]
        self._gains = np.minimum(np.minimum(self._gains * FORGETTING, evidence), MAX_GAIN)
        # A delay is not whole frames, a room rings on, and a codec spreads noise over the bands.
        nearby = np.maximum(self._played[:delays], self._played[1 : delays + 1])
        nearby[1:] = np.maximum(nearby[1:], self._played[: delays - 1])
        bound = (self._gains * nearby).max(axis=0)
        self._bound = np.maximum(RINGING * self._bound, bound + SPREAD * bound.max())
        return self._bound

    def narrow(self, delay: int, gain: float) -> np.ndarray:
        """Learn of the echo's path, and return the loudest that it can lately have been."""
        limits = np.full((len(self._gains), 1), gain / 100)
        limits[max(0, delay - JITTER_FRAMES) : delay + ROOM_FRAMES] = 2 * gain
        self._gains = np.minimum(self._gains, limits)
        return 2 * gain * self._played.max(axis=0)

    def widen(self, gain: float = 0.0) -> None:
        """The delay may have changed."""
        self._gains[:] = np.maximum(self._gains.max(axis=0), gain)
