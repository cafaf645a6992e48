"""Features for audio that is still arriving."""

import numpy as np

from brogue.acoustic.features.base import REACH, FrontEnd, frame_sizes

# A front end that normalises over a recording gets this many steps of 10 ms to do it on,
# and its newest frames wait until their derivatives are known.
HISTORY = 300


class LiveFeatures:
    """Exact for a causal front end; for any other, near enough to follow a caller's progress."""

    def __init__(self, front_end: FrontEnd) -> None:
        self._front_end = front_end
        history = HISTORY // front_end.stride
        self._history, self._look_ahead = (0, 0) if front_end.causal else (history, REACH)
        self._samples = np.empty(0, np.float32)
        self._given = 0  # frames of `_samples` that have been returned

    def feed(self, samples: np.ndarray) -> np.ndarray:
        self._samples = np.concatenate([self._samples, samples])
        features = self._front_end(self._samples)
        ready = max(len(features) - self._look_ahead, self._given)
        new = features[self._given : ready]
        self._given = min(ready, self._history)
        self._samples = self._samples[(ready - self._given) * frame_sizes(self._front_end)[1] :]
        return new
