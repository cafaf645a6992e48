"""A system compiled for one grammar or n-gram: what files and live calls both go through."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from brogue.acoustic.mixtures import Mixtures
from brogue.cache import cached_graph
from brogue.decoder import Decoder
from brogue.features.base import FrontEnd
from brogue.language.automaton import WordAutomaton
from brogue.language.grammar import Grammar
from brogue.model import Ensemble, Model
from brogue.result import Result
from brogue.verdict import verdict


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

    def recognize(self, samples: np.ndarray) -> Result:
        return self.recognize_with_effort(samples)[0]

    def recognize_with_effort(self, samples: np.ndarray) -> tuple[Result, int]:
        """The result, and the arcs that all the searches visited."""
        features = self.front_end(samples)
        if len(features) == 0 or not samples.any():
            return Result("noinput"), 0
        decoders = self.decoders
        if self.classifier:
            decoders = (decoders[self.classifier.score(features).sum(axis=0).argmax()],)
        decodings = [decoder.decode(features) for decoder in decoders]
        best = max(decodings, key=lambda decoding: decoding.score)
        effort = sum(decoding.search.arcs_visited for decoding in decodings)
        seconds = len(samples) / self.front_end.sample_rate
        return verdict(best, self.grammar, self.threshold, seconds), effort
