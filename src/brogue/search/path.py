"""One way through a graph."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from brogue.search.graph.graph import NO_WORD
from brogue.search.lattice import BOUNDARY


class Segments(NamedTuple):
    """A path's finished words and silences."""

    word: np.ndarray  # NO_WORD for a silence
    start: np.ndarray  # in frames
    end: np.ndarray
    cost: np.ndarray


@dataclass(frozen=True, eq=False)
class Path:
    vocabulary: tuple[str, ...]
    events: np.ndarray  # links, in order of time
    frames: int
    cost: float  # beyond that of taking the best state in every frame

    @cached_property
    def words(self) -> tuple[str, ...]:
        labels = self.events["word"]
        return tuple(self.vocabulary[label] for label in labels[labels != NO_WORD].tolist())

    @property
    def boundaries(self) -> np.ndarray:
        """The frames before, between and after the segments."""
        return self.events["frame"][self.events["mark"] == BOUNDARY]

    @cached_property
    def segments(self) -> Segments:
        at = np.flatnonzero(self.events["mark"] == BOUNDARY)
        frame, cost = self.events["frame"][at], self.events["cost"][at]
        word = np.maximum.reduceat(self.events["word"], at)[:-1] if len(at) else at
        return Segments(word, frame[:-1], frame[1:], cost[1:] - cost[:-1])

    @cached_property
    def spoken(self) -> Segments:
        """The segments of the words alone."""
        is_word = self.segments.word != NO_WORD
        return Segments(*(column[is_word] for column in self.segments))

    @cached_property
    def visits(self) -> tuple[np.ndarray, np.ndarray]:
        """The tied states in turn and the frames spent in each, if the search traced them."""
        entries = self.events[self.events["mark"] >= 0]
        return entries["mark"], np.diff(entries["frame"], append=self.frames)

    @property
    def states(self) -> np.ndarray:
        """The tied state of each frame."""
        return np.repeat(*self.visits)
