"""A system compiled for one grammar or n-gram: what files and live calls both go through."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from brogue.acoustic.features.base import FRAMES_PER_SECOND, FrontEnd
from brogue.acoustic.features.stretches import stretches
from brogue.acoustic.mixtures import Mixtures
from brogue.language.automaton import WordAutomaton
from brogue.language.grammar import Grammar
from brogue.model import Ensemble, Model
from brogue.recognition.cache import cached_graph
from brogue.recognition.decoder import Decoder, Decoding
from brogue.recognition.result import Result
from brogue.recognition.verdict import verdict


class Recognition(NamedTuple):
    result: Result
    seconds: float  # of audio
    arcs: int  # that all the searches visited


@dataclass(frozen=True, eq=False)
class Engine:
    decoders: tuple[Decoder, ...]
    classifier: Mixtures | None
    grammar: Grammar | None
    threshold: float

    @classmethod
    def build(
        cls,
        system: Model | Ensemble,
        automaton: WordAutomaton,
        grammar: Grammar | None,
        threshold: float,
    ) -> Self:
        if isinstance(system, Model):
            return cls(
                (Decoder(system, cached_graph(system, automaton)),), None, grammar, threshold
            )
        decoders = tuple(
            Decoder(model, cached_graph(model, automaton), accent)
            for accent, model in system.members.items()
        )
        return cls(decoders, system.classifier, grammar, threshold)

    @property
    def front_end(self) -> FrontEnd:
        return self.decoders[0].model.front_end

    def hear(self, blocks: Iterable[np.ndarray]) -> Recognition:
        """Recognize one recording, given as blocks of samples at the front end's rate."""
        decodings: list[Decoding] = []
        frames, has_sound, seconds = 0, False, 0.0
        for samples, last in stretches(blocks, self.front_end):
            seconds = frames / FRAMES_PER_SECOND + len(samples) / self.front_end.sample_rate
            features = self.front_end(samples)
            frames, has_sound = frames + len(features), has_sound or bool(samples.any())
            if last and not (frames and has_sound):
                return Recognition(Result("noinput"), seconds, 0)
            decodings = decodings or [*map(Decoding, self._listeners(features))]
            for decoding in decodings:
                decoding.feed(features, last)
        best = max(decodings, key=lambda decoding: decoding.score)
        arcs = sum(decoding.search.arcs_visited for decoding in decodings)
        return Recognition(verdict(best, self.grammar, self.threshold, seconds), seconds, arcs)

    def _listeners(self, features: np.ndarray) -> tuple[Decoder, ...]:
        if self.classifier is None:
            return self.decoders
        return (self.decoders[self.classifier.score(features).sum(axis=0).argmax()],)
