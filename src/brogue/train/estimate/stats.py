"""Counts that add. Every way of training or adapting Gaussians starts from these."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from brogue.acoustic.mixtures import Mixtures, expanded
from brogue.train.estimate.alignment import Alignment
from brogue.util.compiled import kernel
from brogue.util.storage import storable

MAX_DURATION = 16  # frames; longer visits are counted together


@storable("Stats")
@dataclass(frozen=True, eq=False)
class Stats:
    moments: np.ndarray  # for each Gaussian, the sum of (x, x², 1) over the frames it explains
    stays: np.ndarray  # for each state and age: frames after which it was not left
    leaves: np.ndarray  # and frames after which it was
    log_likelihood: float

    def __add__(self, other: Self) -> Self:
        return type(self)(
            self.moments + other.moments,
            self.stays + other.stays,
            self.leaves + other.leaves,
            self.log_likelihood + other.log_likelihood,
        )

    @property
    def occupancy(self) -> np.ndarray:
        return self.moments[:, -1]

    @property
    def sums(self) -> np.ndarray:
        return self.moments[:, : self.moments.shape[1] // 2]

    @property
    def squares(self) -> np.ndarray:
        return self.moments[:, self.moments.shape[1] // 2 : -1]

    @property
    def state_occupancy(self) -> np.ndarray:
        return (self.stays + self.leaves).sum(axis=1)


def accumulate(mixtures: Mixtures, features: np.ndarray, alignment: Alignment) -> Stats:
    """Statistics of aligned frames, each shared among its state's Gaussians by their posteriors."""
    moments = np.zeros(mixtures.coefficients.shape)
    log_likelihood = add_moments(moments, mixtures, features, alignment.states)
    shape = (mixtures.state_count, MAX_DURATION)
    states, frames = alignment.visits.values, alignment.frames
    leaves, stays = np.zeros(shape), np.zeros(shape)
    np.add.at(leaves, (states, np.minimum(frames, MAX_DURATION) - 1), 1)
    stays[:, :-1] = np.cumsum(leaves[:, :0:-1], axis=1)[:, ::-1]
    np.add.at(stays[:, -1], states, np.maximum(frames - MAX_DURATION, 0))
    return Stats(moments, stays, leaves, log_likelihood)


def add_moments(
    moments: np.ndarray,
    mixtures: Mixtures,
    features: np.ndarray,
    states: np.ndarray,
    weight: float = 1.0,
) -> float:
    """Add frames to `moments`, skipping those of state -1. Returns their log likelihood."""
    arguments = (mixtures.coefficients, mixtures.offsets, mixtures.sizes.max(), float(weight))
    return _add_moments(moments, expanded(features), states.astype(np.int32), *arguments)


@kernel
def _add_moments(
    moments: np.ndarray,
    frames: np.ndarray,
    states: np.ndarray,
    coefficients: np.ndarray,
    offsets: np.ndarray,
    largest: int,
    weight: float,
) -> float:
    shares = np.empty(largest, np.float32)
    log_likelihood = 0.0
    for number in range(len(frames)):
        if states[number] < 0:
            continue
        frame, first = frames[number], offsets[states[number]]
        count = offsets[states[number] + 1] - first
        peak, total = np.float32(-np.inf), np.float32(0)
        for gaussian in range(count):
            row, density = coefficients[first + gaussian], np.float32(0)
            for term in range(len(frame)):
                density += row[term] * frame[term]
            shares[gaussian], peak = density, max(peak, density)
        for gaussian in range(count):
            shares[gaussian] = np.exp(shares[gaussian] - peak)
            total += shares[gaussian]
        log_likelihood += peak + np.log(total)
        for gaussian in range(count):
            if shares[gaussian] > 1e-5 * total:  # the rest change nothing and take most of the time
                sums, share = moments[first + gaussian], weight * shares[gaussian] / total
                for term in range(len(frame)):
                    sums[term] += share * frame[term]
    return log_likelihood
