"""The ways to adapt a Gaussian model, which share their first steps."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Self

from brogue.adapt import mllr
from brogue.adapt.interpolation import interpolated, is_sparse
from brogue.adapt.leaves import retied, with_accent_gaussians
from brogue.adapt.map import map_adapted
from brogue.adapt.pdts import specialized
from brogue.adapt.variants import learn_variants
from brogue.lexicon import Lexicon
from brogue.model import Model
from brogue.train.estimate.shard import Shard, gather, realign

TAU = 16.0
PASSES = 4
PASSES_AFTER_MLLR = 2  # its alignment is already good

Reshape = Callable[[Model, Sequence[Shard]], Model]


class Adapter:
    """A model and some new speech. Each step is taken once, when a method first needs it."""

    def __init__(self, model: Model, corpus: Sequence[Shard], speakers: int) -> None:
        self._model, self._corpus, self._speakers = model, corpus, speakers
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

    def pdts(self, *, varies_words: bool = True, reshape: Reshape = specialized) -> Model:
        """The options are for measuring what each part buys."""
        model, corpus = self._varied if varies_words else (self._regressed, self._realigned)
        # Half of the adapting comes first, or each side of a new question would hear too little.
        model = map_adapted(model, corpus, 2 * TAU, passes=1)
        if not self.is_sparse:
            old_tree, model = model.tree, reshape(model, corpus)
            corpus = retied(corpus, old_tree, model.tree)
        model = map_adapted(model, corpus, 2 * TAU, PASSES_AFTER_MLLR)
        return self._interpolated(with_accent_gaussians(model, corpus))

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
    def _varied(self) -> tuple[Model, list[Shard]]:
        if self._model.tree_statistics is None:  # whole words have no phones to vary
            return self._regressed, self._realigned
        self._lexicon = self._lexicon or learn_variants(self._regressed, self._realigned)
        model = replace(self._regressed, lexicon=self._lexicon)
        return model, realign(model, self._corpus)


Candidates = Mapping[str, Callable[[Adapter], Model]]

_MLLR: Candidates = {"MLLR": Adapter.mllr}
_MAP: Candidates = {
    "MAP, tau 20": partial(Adapter.map, tau=20),
    "MAP, tau 5": partial(Adapter.map, tau=5),
    "MLLR then MAP": Adapter.mllr_map,
}
_PDTS: Candidates = {"PDTS then MAP": Adapter.pdts}
# Those that change least come first, and win ties.
METHODS = {"auto": {**_MAP, **_MLLR, **_PDTS}, "map": _MAP, "pdts": _PDTS, "mllr": _MLLR}
