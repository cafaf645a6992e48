"""The ways to adapt a Gaussian model, which share their first steps."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

from brogue.adapt import mllr
from brogue.adapt.interpolation import interpolated, is_sparse
from brogue.adapt.map import map_adapted
from brogue.adapt.pdts import specialized
from brogue.adapt.variants import learn_variants
from brogue.lexicon import Lexicon
from brogue.model import Model
from brogue.train.estimate.shard import Shard, gather, realign

TAU = 16.0
PASSES = 4
PASSES_AFTER_MLLR = 2  # its alignment is already good

Aligned = tuple[Model, list[Shard]]


@dataclass(frozen=True)
class Parts:
    """The steps of PDTS, for measuring what each buys."""

    mllr: bool = True
    variants: bool = True
    map: bool = True
    tree: bool = True
    shared_gaussians: bool = True  # or each new leaf adapts its own copy of its parent's


ALL_PARTS = Parts()


class Adapter:
    """A model and some new speech. Each step is taken once, when a method first needs it."""

    def __init__(self, model: Model, corpus: Sequence[Shard], speakers: int) -> None:
        self._model = replace(model, speaker_adaptive=None)  # which would undo the adapting
        self._corpus, self._speakers = corpus, speakers
        self._lexicon: Lexicon | None = None

    def on(self, corpus: Sequence[Shard]) -> Self:
        """For more speech of the same kind. The variants, which are slow to learn, are kept."""
        other = type(self)(self._model, corpus, self._speakers)
        other._lexicon, other.is_sparse = self._lexicon, self.is_sparse
        return other

    @cached_property
    def is_sparse(self) -> bool:
        """If so, every method keeps the original's tree, and its Gaussians beside the new ones."""
        return is_sparse(self._model, self._aligned, self._speakers)

    def mllr(self) -> Model:
        return self._interpolated(self._regressed)

    def map(self, tau: float = TAU) -> Model:
        return self._interpolated(map_adapted(self._model, self._aligned, tau, PASSES))

    def mllr_map(self) -> Model:
        """MAP with MLLR's model as its prior, so that Gaussians with no frames move too."""
        return self._interpolated(
            map_adapted(self._regressed, self._realigned, TAU, PASSES_AFTER_MLLR)
        )

    def pdts(self, parts: Parts = ALL_PARTS) -> Model:
        model, corpus = self._start(parts)
        regrows = parts.tree and not self.is_sparse
        if regrows and not parts.shared_gaussians:
            model, corpus = specialized(model, corpus)
        if parts.map:  # more passes fit only the speakers that it learns from
            model = map_adapted(model, corpus, TAU, passes=1)
        if regrows and parts.shared_gaussians:
            model, _ = specialized(model, corpus)
        return self._interpolated(model)

    def _start(self, parts: Parts) -> Aligned:
        varies = parts.variants and self._model.tree_statistics  # whole words have no phones
        if parts.mllr:
            return self._varied if varies else (self._regressed, self._realigned)
        if not varies:
            return self._model, self._aligned
        return self._with_lexicon(self._model, learn_variants(self._model, self._aligned))

    def _with_lexicon(self, model: Model, lexicon: Lexicon) -> Aligned:
        model = replace(model, lexicon=lexicon)
        return model, realign(model, self._corpus)

    def _interpolated(self, adapted: Model) -> Model:
        if not self.is_sparse:
            return adapted
        return replace(adapted, scorer=interpolated(adapted.mixtures, self._model.mixtures))

    @cached_property
    def _aligned(self) -> list[Shard]:
        return realign(self._model, self._corpus)

    @cached_property
    def _regressed(self) -> Model:
        stats = gather(self._model.mixtures, self._aligned)
        scorer = mllr.transformed(self._model.mixtures, self._model.tree, stats)
        return replace(self._model, scorer=scorer)

    @cached_property
    def _realigned(self) -> list[Shard]:
        return realign(self._regressed, self._corpus)

    @cached_property
    def _varied(self) -> Aligned:
        self._lexicon = self._lexicon or learn_variants(self._regressed, self._realigned)
        return self._with_lexicon(self._regressed, self._lexicon)


Candidates = Mapping[str, Callable[[Adapter], Model]]

_MLLR: Candidates = {"MLLR": Adapter.mllr}
_MAP: Candidates = {
    "MAP, tau 20": partial(Adapter.map, tau=20),
    "MAP, tau 5": partial(Adapter.map, tau=5),
    "MLLR then MAP": Adapter.mllr_map,
}
_PDTS: Candidates = {"PDTS": Adapter.pdts}
# Those that change least come first, and win ties.
METHODS = {"auto": {**_MAP, **_MLLR, **_PDTS}, "map": _MAP, "pdts": _PDTS, "mllr": _MLLR}
