"""New mixtures and durations from statistics."""

import numpy as np

from brogue.acoustic.hmm.durations import Durations
from brogue.acoustic.mixtures import Mixtures
from brogue.train.estimate.stats import Stats
from brogue.util.ragged import offsets_of

VARIANCE_FLOOR = 0.01  # of the variance of all the data
SPLIT_DISTANCE = 0.2  # standard deviations


def reestimate(mixtures: Mixtures, stats: Stats, prior_frames: float = 1.0) -> Mixtures:
    """Re-estimate as if each Gaussian had also seen `prior_frames` frames drawn from itself.

    With next to none this is maximum likelihood, and a Gaussian with no data stays as it was.
    With more it is maximum a posteriori adaptation.
    """
    occupancy = stats.occupancy[:, None] + prior_frames
    old_means = mixtures.means.astype(np.float64)
    means = (stats.sums + prior_frames * old_means) / occupancy
    squares = (stats.squares + prior_frames * (mixtures.variances + old_means**2)) / occupancy
    frames = stats.occupancy.sum()
    spread = stats.squares.sum(axis=0) / frames - (stats.sums.sum(axis=0) / frames) ** 2
    variances = np.maximum(squares - means**2, np.maximum(VARIANCE_FLOOR * spread, 1e-6))
    weights = stats.occupancy + prior_frames * mixtures.weights * mixtures.sizes[mixtures.owners]
    weights = np.maximum(weights, 1e-5)
    weights /= np.bincount(mixtures.owners, weights)[mixtures.owners]
    return Mixtures(mixtures.offsets, weights, means, variances)


def estimate_durations(stats: Stats, shaped: bool = False, prior_visits: float = 20) -> Durations:
    """Plain self-loops or, if `shaped`, a chance of leaving for each time spent in the state."""
    leaves, frames = stats.leaves, stats.stays + stats.leaves
    leaving = (leaves.sum(axis=1, keepdims=True) + 1) / (frames.sum(axis=1, keepdims=True) + 3)
    if shaped:
        leaving = (leaves + prior_visits * leaving) / (frames + prior_visits)
    return Durations.from_chances(leaving)


def split(mixtures: Mixtures, sizes: np.ndarray) -> Mixtures:
    """Halve each state's heaviest Gaussians until it has at least `sizes`."""
    while (wanted := np.clip(sizes - mixtures.sizes, 0, mixtures.sizes)).any():
        heaviest = np.lexsort((-mixtures.weights, mixtures.owners))
        rank = np.arange(len(heaviest)) - mixtures.offsets[mixtures.owners]
        copies = np.ones(len(heaviest), int)
        copies[heaviest[rank < wanted[mixtures.owners]]] = 2
        parent = np.repeat(np.arange(len(copies)), copies)
        side = (copies[parent] - 1) * (
            1 - 2 * (np.arange(len(parent)) - offsets_of(copies)[parent])
        )
        # A fixed direction would split a Gaussian's children along the line that made them.
        signs = np.random.default_rng(len(parent)).choice([-1, 1], mixtures.means.shape)
        shift = SPLIT_DISTANCE * (signs * np.sqrt(mixtures.variances))[parent] * side[:, None]
        mixtures = Mixtures(
            offsets_of(mixtures.sizes + wanted),
            (mixtures.weights / copies)[parent],
            mixtures.means[parent] + shift,
            mixtures.variances[parent],
        )
    return mixtures
