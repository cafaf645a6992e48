"""One mixture for speech at large, whatever its words."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from brogue.acoustic.mixtures import Mixtures
from brogue.train.estimate.alignment import Alignment
from brogue.train.estimate.shard import Shard, gather
from brogue.train.estimate.update import reestimate, split
from brogue.util.ragged import Ragged

PASSES = 3  # of re-estimation after each doubling


def fit_mixture(corpus: Sequence[Shard], gaussians: int) -> Mixtures:
    """A single state that explains every frame."""
    corpus = [replace(shard, alignment=_one_visit(shard)) for shard in corpus]
    mixture = Mixtures.flat(1, corpus[0].features.values.shape[1])
    mixture = reestimate(mixture, gather(mixture, corpus))
    while (size := len(mixture.weights)) < gaussians:
        mixture = split(mixture, np.array([min(2 * size, gaussians)]))
        for _ in range(PASSES):
            mixture = reestimate(mixture, gather(mixture, corpus))
    return mixture


def _one_visit(shard: Shard) -> Alignment:
    frames = shard.features.offsets[-1:]
    return Alignment(Ragged.from_rows([np.zeros(1, np.int32)]), frames, np.ones(1, bool), frames)
