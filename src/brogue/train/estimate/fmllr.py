"""Feature-space MLLR: the affine map under which one speaker's features fit a model best."""

import numpy as np

from brogue.acoustic.features.base import in_blocks
from brogue.acoustic.features.transformed import affine
from brogue.acoustic.mixtures import Mixtures
from brogue.train.estimate.stats import mean_coefficients

PRIOR_FRAMES = 300
SWEEPS = 20  # over the transform's rows
BLOCK_FRAMES = 1000


class Fmllr:
    def __init__(self, mixtures: Mixtures) -> None:
        self._mixtures, self._prior = mixtures, _prior(mixtures)

    @staticmethod
    def identity(mixtures: Mixtures) -> np.ndarray:
        return np.eye(mixtures.dimension, mixtures.dimension + 1)

    def improved(
        self, transform: np.ndarray, features: np.ndarray, states: np.ndarray
    ) -> np.ndarray:
        """One step of EM from `transform`, on the frames whose state is not -1."""
        features, states, size = features[states >= 0], states[states >= 0], len(transform)
        grams, targets = (part.copy() for part in self._prior)
        blocks = zip(*(in_blocks(rows, BLOCK_FRAMES) for rows in (features, states)), strict=True)
        for block, block_states in blocks:
            expected = mean_coefficients(self._mixtures, affine(transform, block), block_states)
            inputs = _with_ones(block)
            grams += _grams(inputs, -2 * expected[:, size:-1])
            targets += expected[:, :size].T @ inputs
        frames = len(states) + PRIOR_FRAMES
        return _maximised(transform.copy(), np.linalg.inv(grams), targets, frames)


def _prior(mixtures: Mixtures) -> tuple[np.ndarray, np.ndarray]:
    """The statistics of a few frames drawn from the model itself, which want no transform."""
    inputs = _with_ones(mixtures.means).astype(float)
    frames = PRIOR_FRAMES * mixtures.weights / mixtures.state_count
    weights = frames[:, None] / mixtures.variances
    scatter = np.pad(weights.T @ mixtures.variances, ((0, 0), (0, 1)))
    grams = _grams(inputs, weights) + scatter[:, None] * np.eye(inputs.shape[1])
    return grams, (weights * mixtures.means).T @ inputs


def _with_ones(rows: np.ndarray) -> np.ndarray:
    return np.column_stack([rows, np.ones(len(rows), rows.dtype)])


def _grams(inputs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weighted sum of x xᵀ, for each column of weights."""
    return np.array([inputs.T @ (inputs * column[:, None]) for column in weights.T])


def _maximised(
    transform: np.ndarray, inverse_grams: np.ndarray, targets: np.ndarray, frames: int
) -> np.ndarray:
    """Row w maximises frames · log(w · cofactors) - w G w / 2 + w · target, given the others."""
    for _ in range(SWEEPS):
        for row, (inverse, target) in enumerate(zip(inverse_grams, targets, strict=True)):
            cofactors = np.append(np.linalg.inv(transform[:, :-1])[:, row], 0)
            square, linear = cofactors @ inverse @ cofactors, cofactors @ inverse @ target
            # The positive root keeps the determinant's sign, so features are never mirrored.
            step = (np.sqrt(linear**2 + 4 * square * frames) - linear) / (2 * square)
            transform[row] = inverse @ (step * cofactors + target)
    return transform
