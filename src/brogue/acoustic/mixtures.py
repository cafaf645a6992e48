"""Mixtures of diagonal Gaussians, one for each tied state."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from brogue.acoustic.base import Scoring
from brogue.util.compiled import kernel
from brogue.util.ragged import are_offsets, members, offsets_of
from brogue.util.storage import is_array, require, storable

# Gaussians times frames in one matrix product: the result should stay in the processor's cache.
BLOCK_SCORES = 1 << 18
LANES = 16  # frames in the widest vector. Those left over would be summed one at a time.

_scratch = threading.local()


@storable("Mixtures")
@dataclass(frozen=True, eq=False)
class Mixtures:
    offsets: np.ndarray  # state s owns the Gaussians from offsets[s] up to offsets[s + 1]
    weights: np.ndarray
    means: np.ndarray
    variances: np.ndarray

    stride: ClassVar[int] = 1
    live_block: ClassVar[int] = 8

    def __post_init__(self) -> None:
        for name in ("weights", "means", "variances"):
            object.__setattr__(self, name, np.asarray(getattr(self, name), np.float32))
        shape = (len(self.weights), self.dimension)
        if not (self.means.shape == self.variances.shape == shape and self.offsets[-1] == shape[0]):
            raise ValueError("the Gaussians' arrays differ in size")
        if self.offsets[0] or (self.sizes < 1).any() or not (self.variances > 0).all():
            raise ValueError("a state has no Gaussians, or a variance is not positive")

    def check(self) -> None:
        require(are_offsets(self.offsets, len(self.means)), "the states do not fit their Gaussians")
        is_finite = all(
            np.isfinite(one).all() for one in (self.weights, self.means, self.variances)
        )
        has_weights = is_array(self.weights, "f", None) and (self.weights >= 0).all()
        require(is_finite and has_weights, "a Gaussian's weight, mean or variance is impossible")

    @classmethod
    def single(cls, means: np.ndarray, variances: np.ndarray) -> Self:
        """One Gaussian for each state."""
        return cls(np.arange(len(means) + 1), np.ones(len(means)), means, variances)

    @classmethod
    def flat(cls, state_count: int, dimension: int) -> Self:
        """The same standard Gaussian for each state, to start training from."""
        return cls.single(np.zeros((state_count, dimension)), np.ones((state_count, dimension)))

    @classmethod
    def joined(cls, parts: Sequence[Mixtures]) -> Self:
        """The states of all the parts, one after another."""
        return cls(
            offsets_of(np.concatenate([part.sizes for part in parts])),
            np.concatenate([part.weights for part in parts]),
            np.concatenate([part.means for part in parts]),
            np.concatenate([part.variances for part in parts]),
        )

    @property
    def state_count(self) -> int:
        return len(self.offsets) - 1

    @property
    def dimension(self) -> int:
        return int(self.means.shape[1])

    @property
    def parameter_count(self) -> int:
        return self.weights.size + self.means.size + self.variances.size

    @property
    def sizes(self) -> np.ndarray:
        return np.diff(self.offsets)

    @cached_property
    def owners(self) -> np.ndarray:
        """The state of each Gaussian."""
        return np.repeat(np.arange(self.state_count), self.sizes)

    @cached_property
    def coefficients(self) -> np.ndarray:
        """A Gaussian's weighted log density is its row here times `expanded(x)`."""
        precisions = 1 / self.variances
        spread = (np.log(2 * np.pi * self.variances) + self.means**2 * precisions).sum(axis=1)
        constants = np.log(self.weights) - spread / 2
        return np.column_stack([self.means * precisions, -precisions / 2, constants])

    def select(self, states: np.ndarray) -> Self:
        """Mixtures for these states, in this order. A state may come twice."""
        _, kept = members(self.offsets, states)
        offsets = offsets_of(self.sizes[states])
        return type(self)(offsets, self.weights[kept], self.means[kept], self.variances[kept])

    def score(self, features: np.ndarray) -> np.ndarray:
        """The log likelihood of each frame in each state."""
        empty = np.empty((0, self.state_count), np.float32)
        return np.concatenate([empty, *self.start()(features, last=True)])

    def start_live(self) -> Scoring:
        return self.start()

    def start(self, states: np.ndarray | None = None) -> Scoring:
        coefficients, offsets = self.coefficients, self.offsets
        if states is not None:
            coefficients = coefficients[members(offsets, states)[1]]
            offsets = offsets_of(self.sizes[states])
        block = int(np.clip(BLOCK_SCORES // len(coefficients) // 64 * 64, 128, 512))

        def blocks(features: np.ndarray, last: bool) -> Iterator[np.ndarray]:
            for start in range(0, len(features), block):
                yield _scores(coefficients, offsets, features[start : start + block])

        return blocks


def _scores(coefficients: np.ndarray, offsets: np.ndarray, features: np.ndarray) -> np.ndarray:
    terms = np.zeros((-(-len(features) // LANES) * LANES, coefficients.shape[1]), np.float32)
    terms[: len(features)] = expanded(features)
    densities = np.matmul(coefficients, terms.T, out=_room(len(coefficients), len(terms)))
    peaks, sums = _sum_mixtures(densities, offsets)
    peaks += np.log(sums, out=sums)
    return np.ascontiguousarray(peaks.T[: len(features)])


def _room(rows: int, columns: int) -> np.ndarray:
    """This thread's own. Fresh pages from the system take longer to map than to fill."""
    if len(getattr(_scratch, "values", ())) < rows * columns:
        _scratch.values = np.empty(max(rows * columns, BLOCK_SCORES), np.float32)
    return _scratch.values[: rows * columns].reshape(rows, columns)


def expanded(features: np.ndarray) -> np.ndarray:
    """Each frame x as (x, x², 1). Scores are linear in this, and statistics are sums of it."""
    ones = np.ones((len(features), 1), np.float32)
    return np.concatenate([features, features * features, ones], axis=1, dtype=np.float32)


@kernel
def _sum_mixtures(densities: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each state and frame, the best log density and the sum of all relative to it."""
    frames = densities.shape[1]
    peaks = np.empty((len(offsets) - 1, frames), np.float32)
    sums = np.empty_like(peaks)
    one, half, sixth = np.float32(1), np.float32(1 / 2), np.float32(1 / 6)
    for state in range(len(offsets) - 1):
        peak, total = peaks[state], sums[state]
        for frame in range(frames):
            peak[frame], total[frame] = densities[offsets[state], frame], 0
        for gaussian in range(offsets[state] + 1, offsets[state + 1]):
            density = densities[gaussian]
            for frame in range(frames):
                peak[frame] = density[frame] if density[frame] > peak[frame] else peak[frame]
        for gaussian in range(offsets[state], offsets[state + 1]):
            density = densities[gaussian]
            for frame in range(frames):
                # exp(x) as a cubic in x/32, squared five times. Unlike exp, this vectorizes.
                x = (density[frame] - peak[frame]) * np.float32(1 / 32)
                x = x if x > -half else -half
                power = one + x * (one + x * (half + x * sixth))
                for _ in range(5):
                    power *= power
                total[frame] += power
    return peaks, sums
