"""Maximum likelihood linear regression: move whole classes of Gaussians by one affine map."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from brogue.acoustic.hmm.tree import ContextTree
from brogue.acoustic.mixtures import Mixtures
from brogue.train.estimate.stats import Stats

MIN_FRAMES = 1000  # for a class to get a transform of its own
PRIOR_FRAMES = 1000.0
RIDGE = 1e-3  # a class may have fewer Gaussians than its transform has columns


def transformed(mixtures: Mixtures, tree: ContextTree, stats: Stats) -> Mixtures:
    """Transform the means and scale the variances. Each class refines its parent's transform."""
    means, variances = mixtures.means.copy(), mixtures.variances.copy()
    for members in regression_classes(mixtures, tree, stats.occupancy):
        means[members], variances[members] = _regressed(
            means[members], variances[members], stats, members
        )
    return replace(mixtures, means=means, variances=variances)


def regression_classes(
    mixtures: Mixtures, tree: ContextTree, occupancy: np.ndarray
) -> Iterator[np.ndarray]:
    """The Gaussians of each class that has enough frames, parents first.

    Silence is a class apart. Speech is halved again and again by sound, down to single units.
    """
    unit = tree.owners[mixtures.owners, 0]
    scaled = mixtures.means / np.sqrt(mixtures.variances.mean(axis=0))
    centres = np.array([scaled[unit == number].mean(axis=0) for number in range(len(tree.units))])
    pending = [np.arange(1), np.arange(1, len(tree.units))]
    while pending:
        units = pending.pop()
        members = np.flatnonzero(np.isin(unit, units))
        if occupancy[members].sum() >= MIN_FRAMES:
            yield members
            if len(units) > 1:
                pending += np.array_split(units[_along_widest_axis(centres[units])], 2)


def _along_widest_axis(points: np.ndarray) -> np.ndarray:
    centred = points - points.mean(axis=0)
    return np.argsort(centred @ np.linalg.svd(centred, full_matrices=False)[2][0], kind="stable")


def _regressed(
    means: np.ndarray, variances: np.ndarray, stats: Stats, members: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A weighted least-squares fit, for each dimension, of how far the data lies from the means.

    Every Gaussian also gets a few frames that say it is right as it is, so that a transform
    learnt on some sounds cannot fling the others about.
    """
    occupancy, sums = stats.occupancy[members, None], stats.sums[members]
    inputs = np.column_stack([means - means.mean(axis=0), np.ones(len(means))])
    weights = (occupancy + PRIOR_FRAMES / len(members)) / variances
    grams = np.array([inputs.T @ (inputs * column[:, None]) for column in weights.T])
    targets = ((sums - occupancy * means) / variances).T @ inputs
    rows = np.linalg.solve(grams + RIDGE * np.eye(inputs.shape[1]), targets[:, :, None])[:, :, 0]
    moved = means + inputs @ rows.T
    scatter = (stats.squares[members] - 2 * sums * moved + occupancy * moved**2) / variances
    scale = (scatter.sum(axis=0) + PRIOR_FRAMES) / (occupancy.sum() + PRIOR_FRAMES)
    return moved, variances * scale
