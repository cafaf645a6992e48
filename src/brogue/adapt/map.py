"""Maximum a posteriori adaptation: each Gaussian moves as far as its own frames justify."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from brogue.acoustic.hmm.durations import Durations
from brogue.model import Model
from brogue.train.estimate.shard import Shard, gather, realign
from brogue.train.estimate.stats import Stats
from brogue.train.estimate.update import reestimate

PRIOR_DURATION_FRAMES = 50


def map_adapted(prior: Model, corpus: Sequence[Shard], tau: float, passes: int) -> Model:
    """Adapt to an aligned corpus, which is aligned again between passes.

    Every pass starts from `prior`, which counts as `tau` frames for each Gaussian. Starting from
    the last pass would count the new frames again each time.
    """
    model = _updated(prior, gather(prior.mixtures, corpus), tau)
    for _ in range(passes - 1):
        model = _updated(prior, gather(model.mixtures, realign(model, corpus)), tau)
    return model


def adapted_durations(prior: Durations, stats: Stats) -> Durations:
    """The last of the prior's columns takes the counts of all longer stays."""
    columns = np.arange(prior.leave.shape[1])
    leaves = np.add.reduceat(stats.leaves, columns, axis=1)
    frames = np.add.reduceat(stats.stays, columns, axis=1) + leaves
    expected = PRIOR_DURATION_FRAMES * np.exp(-prior.leave)
    return Durations.from_chances((leaves + expected) / (frames + PRIOR_DURATION_FRAMES))


def _updated(prior: Model, stats: Stats, tau: float) -> Model:
    return replace(
        prior,
        scorer=reestimate(prior.mixtures, stats, tau),
        durations=adapted_durations(prior.durations, stats),
    )
