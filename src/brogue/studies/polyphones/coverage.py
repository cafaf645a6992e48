"""How the polyphones of some speech differ from those that a model was trained on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from brogue.acoustic.hmm.context import CENTRE, PLACE, SILENCE
from brogue.acoustic.hmm.tree import ContextTree
from brogue.adapt.variants import offering_variants
from brogue.errors import BrogueError
from brogue.model import Model
from brogue.train.estimate.shard import Shard, realign

Usage = Counter[tuple[int, ...]]  # how often each polyphone was spoken


@dataclass(frozen=True)
class Coverage:
    phones: int
    polyphones: int
    coverage: float  # the percentage of distinct polyphones that training also had
    running_coverage: float  # the same, counting each every time it is spoken
    likeness: float  # the cosine between this usage and that of training

    @classmethod
    def of(cls, usage: Usage, training: Usage) -> Self:
        known = [polyphone for polyphone in usage if polyphone in training]
        lengths = [np.linalg.norm(list(counts.values())) for counts in (usage, training)]
        return cls(
            phones=usage.total(),
            polyphones=len(usage),
            coverage=100 * len(known) / len(usage),
            running_coverage=100 * sum(usage[polyphone] for polyphone in known) / usage.total(),
            likeness=float(sum(usage[one] * training[one] for one in known) / np.prod(lengths)),
        )


def training_usage(model: Model) -> Usage:
    if model.tree_statistics is None:
        raise BrogueError("the model keeps no polyphones: give one from `brogue train phones`")
    counts = model.tree_statistics.counts
    return _usage(model.tree, counts.contexts, counts.uses)


def listed_and_spoken(model: Model, corpus: Sequence[Shard]) -> tuple[Usage, Usage]:
    """Usage by the dictionary, and when each word may take the variant that fits it best."""
    listed = realign(model, corpus)
    if not (usage := _aligned_usage(model.tree, listed)):
        raise BrogueError("no transcript could be aligned to its audio: check that they match")
    return usage, _aligned_usage(model.tree, realign(offering_variants(model, listed), listed))


def _aligned_usage(tree: ContextTree, corpus: Sequence[Shard]) -> Usage:
    contexts = np.concatenate([shard.aligned.contexts(tree)[0] for shard in corpus])
    return _usage(tree, contexts, np.ones(len(contexts), int))


def _usage(tree: ContextTree, contexts: np.ndarray, uses: np.ndarray) -> Usage:
    """A polyphone is its phones alone, wherever in a word they stand. Silence is none."""
    spoken = contexts[:, CENTRE] != tree.unit_numbers[SILENCE]
    rows, row = np.unique(contexts[spoken, :PLACE], axis=0, return_inverse=True)
    totals = np.bincount(row.ravel(), uses[spoken]).astype(int)
    return Counter(dict(zip(map(tuple, rows.tolist()), totals.tolist(), strict=True)))
