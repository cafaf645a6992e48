"""The paper's two systems that keep a model for each accent."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from brogue.acoustic.mixtures import Mixtures
from brogue.lexicon import Lexicon
from brogue.model import Model
from brogue.recognition.decoder import Grammars
from brogue.recognition.passes import FinalPass, Pass
from brogue.recognition.result import Result
from brogue.util import storage
from brogue.util.files import FilePath


@storage.storable("Ensemble")
@dataclass(frozen=True, eq=False)
class Ensemble:
    """A model for each accent. All listen and the top score wins, unless a classifier picks one."""

    members: Mapping[str, Model]  # by accent, all with the same front end and words
    classifier: Mixtures | None = None  # a state for each member
    about: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not (self.members and all(isinstance(one, Model) for one in self.members.values())):
            raise TypeError("an ensemble's members must be models")
        scorers = [*(one.scorer for one in self.members.values()), self.classifier]
        if len({scorer.dimension for scorer in scorers if scorer}) > 1:
            raise ValueError("the members and the classifier take different features")
        if self.classifier and self.classifier.state_count != len(self.members):
            raise ValueError("the classifier does not have a state for each member")

    @property
    def first(self) -> Model:
        """The member that follows a live call."""
        return next(iter(self.members.values()))

    @property
    def lexicon(self) -> Lexicon:
        return self.first.lexicon

    def begin_pass(self, grammars: Grammars) -> Pass:
        return _EnsemblePass(self, grammars)

    def save(self, path: FilePath) -> None:
        storage.save(self, Path(path))


class _EnsemblePass:
    def __init__(self, ensemble: Ensemble, grammars: Grammars) -> None:
        self._ensemble, self._grammars = ensemble, grammars
        self._passes: dict[str, FinalPass] = {}
        self._levels = np.empty(0, np.float32)  # that the passes have not been given

    @property
    def arcs(self) -> int:
        return sum(one.arcs for one in self._passes.values())

    def listen(self, levels: np.ndarray) -> None:
        self._levels = levels

    def feed(self, features: np.ndarray, last: bool) -> None:
        self._passes = self._passes or {
            accent: FinalPass(model, {n: one.for_model(model) for n, one in self._grammars.items()})
            for accent, model in self._listeners(features)
        }
        for one in self._passes.values():
            one.listen(self._levels)
            one.feed(features, last)
        self._levels = self._levels[:0]

    def result(self, threshold: float, seconds: float) -> Result:
        accent = max(self._passes, key=lambda accent: self._passes[accent].decoder.score)
        return replace(self._passes[accent].result(threshold, seconds), accent=accent)

    def _listeners(self, features: np.ndarray) -> list[tuple[str, Model]]:
        members, classifier = list(self._ensemble.members.items()), self._ensemble.classifier
        return [members[classifier.score(features).sum(axis=0).argmax()]] if classifier else members
