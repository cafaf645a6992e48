"""The leaves of a specialized tree keep the Gaussians of old ones, and learn their own weights."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from brogue.acoustic.mixtures import Mixtures
from brogue.train.estimate.stats import Stats

LEAF_TAU = 100.0  # frames that a new leaf's inherited weights count as


def inherited(mixtures: Mixtures, shares: Mapping[int, float]) -> Mixtures:
    """One state, from the heaviest Gaussians of several. It is as large as the largest of them."""
    parts = mixtures.select(np.array(list(shares)))
    weights = parts.weights * np.array(list(shares.values()))[parts.owners]
    kept = np.sort(np.argsort(-weights, kind="stable")[: parts.sizes.max()])
    weights = np.maximum(weights[kept], 1e-5)
    offsets = np.array([0, len(kept)])
    return Mixtures(offsets, weights / weights.sum(), parts.means[kept], parts.variances[kept])


def reweighted(mixtures: Mixtures, stats: Stats, chosen: np.ndarray) -> Mixtures:
    """The same Gaussians, with MAP weights in the states that the mask chooses."""
    weights = stats.occupancy * chosen[mixtures.owners] + LEAF_TAU * mixtures.weights
    totals = np.bincount(mixtures.owners, weights)
    return replace(mixtures, weights=weights / totals[mixtures.owners])
