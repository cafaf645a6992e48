"""All that the search knows of an acoustic model."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np


class Scoring(Protocol):
    """One recording on its way through a scorer."""

    def __call__(self, features: np.ndarray, last: bool) -> Iterator[np.ndarray]:
        """Blocks of scores, a row a frame. Some may be held back until more features come."""


class Scorer(Protocol):
    @property
    def stride(self) -> int:
        """Frames of features for each frame of scores."""

    @property
    def live_block(self) -> int:
        """The fewest steps of 10 ms that a live call should give at a time."""

    @property
    def state_count(self) -> int: ...

    @property
    def dimension(self) -> int: ...

    @property
    def parameter_count(self) -> int: ...

    def start(self, states: np.ndarray | None = None) -> Scoring:
        """Begin a recording. Given `states`, the scores have those columns only."""

    def start_live(self) -> Scoring:
        """Begin a call. Scores come at most 400 ms late, and may be rougher for it."""
