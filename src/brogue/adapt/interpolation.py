"""Interpolate with the original model, so that sparse data cannot make it forget the rest."""

from collections.abc import Sequence

import numpy as np

from brogue.acoustic.mixtures import Mixtures
from brogue.model import Model
from brogue.train.estimate.shard import Shard
from brogue.util.ragged import offsets_of

MIN_SPEAKERS = 5
MIN_HEARD = 0.5  # of the tied states of speech


def is_sparse(model: Model, corpus: Sequence[Shard], speakers: int) -> bool:
    """Whether an aligned corpus has few voices or few sounds. Whole words are always few."""
    heard = np.unique(np.concatenate([shard.aligned.visits.values for shard in corpus]))
    share = np.isin(np.flatnonzero(model.tree.owners[:, 0]), heard).mean()
    return bool(model.tree_statistics is None or speakers < MIN_SPEAKERS or share < MIN_HEARD)


def interpolated(adapted: Mixtures, original: Mixtures) -> Mixtures:
    """Both in every state, at half weight. No frame then scores much less than it did."""
    # A background state's weights add up to more than 1, and estimation forgets that.
    totals = np.bincount(original.owners, original.weights)
    scales = totals / np.bincount(adapted.owners, adapted.weights)
    weights = np.append(original.weights, adapted.weights * scales[adapted.owners]) / 2
    owners = np.append(original.owners, adapted.owners)
    means = np.vstack([original.means, adapted.means])
    variances = np.vstack([original.variances, adapted.variances])
    # This sorts the Gaussians by state, and keeps one of any that did not move.
    _, kept, group = np.unique(
        np.column_stack([owners, means]), axis=0, return_index=True, return_inverse=True
    )
    offsets = offsets_of(np.bincount(owners[kept]))
    return Mixtures(offsets, np.bincount(group.ravel(), weights), means[kept], variances[kept])
