"""A model with a graph, and one recording's way through them."""

import copy
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from brogue.acoustic.hmm.context import SILENCE
from brogue.acoustic.hmm.tree import leaves
from brogue.model import Model
from brogue.search import Path, Search
from brogue.search.graph import Graph

N_BEST = 8
# A frame is speech in so far as some state beats silence by more than this scaled score.
SPEECH_MARGIN = 0.5
MIN_SPEECH = 2.0  # of that excess, summed, before we say that somebody spoke
MAX_KEPT_SCORES = 1 << 22


@dataclass(frozen=True, eq=False)
class Decoder:
    model: Model
    graph: Graph
    accent: str | None = None

    @cached_property
    def silent_states(self) -> list[int]:
        return [state for tree in self.model.tree.roots[SILENCE] for state in leaves(tree)]

    def decode(self, features: np.ndarray) -> Decoding:
        decoding = Decoding(self)
        decoding.feed(features, last=True)
        return decoding


class Decoding:
    def __init__(self, decoder: Decoder, *, live: bool = False) -> None:
        self.decoder = decoder
        self.search = Search(decoder.graph, decoder.model.durations, decoder.model.decoder_options)
        self.speech_start = self.speech_end = 0.0  # seconds
        self._speech = 0.0
        self._frames = 0
        scorer = decoder.model.scorer
        self._scoring = scorer.start_live() if live else scorer.start()
        self._scores: list[np.ndarray] | None = None if live else []  # for a second try

    @property
    def heard_speech(self) -> bool:
        return self._speech >= MIN_SPEECH

    def feed(self, features: np.ndarray, last: bool = False) -> None:
        for scores in self._scoring(features, last):
            self.search.advance(scores)
            self._follow_speech(self._excess(scores))
            self._frames += len(scores)
            if self._scores is not None and self._frames * scores.shape[1] < MAX_KEPT_SCORES:
                self._scores.append(scores)
            else:
                self._scores = None

    def speech_is_pending(self) -> bool:
        """Whether there is speech in the features that the scorer is still holding back."""
        nothing = np.empty((0, self.decoder.model.scorer.dimension), np.float32)
        blocks = copy.copy(self._scoring)(nothing, last=True)
        return any(self._excess(scores).any() for scores in blocks)

    @cached_property
    def paths(self) -> list[Path]:
        """The best distinct strings, once the last features are in."""
        paths = self.search.finish(N_BEST)
        if not paths and self._scores:
            # Every path that could have ended fell out of the beam.
            model = self.decoder.model
            decoder_options = replace(model.decoder_options, beam=30 * model.decoder_options.beam)
            self.search = Search(self.decoder.graph, model.durations, decoder_options)
            self.search.advance(np.concatenate(self._scores))
            paths = self.search.finish(N_BEST)
        return paths

    @property
    def score(self) -> float:
        """Of the best path, comparable between models that share a front end."""
        return self.search.ceiling - self.paths[0].cost if self.paths else -np.inf

    def _excess(self, scores: np.ndarray) -> np.ndarray:
        lead = scores.max(axis=1) - scores[:, self.decoder.silent_states].max(axis=1)
        return np.maximum(
            lead * self.decoder.model.decoder_options.acoustic_scale - SPEECH_MARGIN, 0
        )

    def _follow_speech(self, excess: np.ndarray) -> None:
        if (amount := float(excess.sum())) > 0:
            times = (self._frames + np.flatnonzero(excess)) * self.decoder.model.frame_seconds
            if not self.heard_speech:
                self.speech_start = float(times[0])
            self.speech_end = float(times[-1]) + self.decoder.model.frame_seconds
            self._speech += amount
