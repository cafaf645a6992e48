"""Counts that add. Every way of training or adapting Gaussians starts from these."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from brogue.acoustic.mixtures import Mixtures, expanded
from brogue.train.estimate.alignment import Alignment
from brogue.util.compiled import kernel
from brogue.util.storage import storable

MAX_DURATION = 16  # frames; longer visits are counted together
MAX_LAG = 11.5  # nats behind the best Gaussian: the rest change nothing and take most of the time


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
    frames, (firsts, ends) = expanded(features), _gaussians_of(mixtures, states)
    shares, log_likelihood = _posteriors(frames, mixtures.coefficients, firsts, ends)
    _add_moments(moments, frames, firsts, ends, shares, float(weight))
    return log_likelihood


def mean_coefficients(mixtures: Mixtures, features: np.ndarray, states: np.ndarray) -> np.ndarray:
    """For each frame, the `coefficients` of its state's Gaussians, averaged by their posteriors."""
    firsts, ends = _gaussians_of(mixtures, states)
    shares, _ = _posteriors(expanded(features), mixtures.coefficients, firsts, ends)
    return _mean_coefficients(mixtures.coefficients, firsts, ends, shares)


def _gaussians_of(mixtures: Mixtures, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each frame's Gaussians start and end. State -1 has none."""
    states, offsets = states.astype(np.int32), mixtures.offsets.astype(np.int32)
    return offsets[np.maximum(states, 0)], offsets[states + 1]


@kernel
def _posteriors(
    frames: np.ndarray, coefficients: np.ndarray, firsts: np.ndarray, ends: np.ndarray
) -> tuple[np.ndarray, float]:
    """Each frame's share on each of its Gaussians, end to end, and the log likelihood."""
    shares, used, log_likelihood = np.empty((ends - firsts).sum(), np.float32), 0, 0.0
    for number in range(len(frames)):
        frame, count = frames[number], ends[number] - firsts[number]
        if count == 0:
            continue
        own, used = shares[used : used + count], used + count
        peak, total = np.float32(-np.inf), np.float32(0)
        for gaussian in range(count):
            row, density = coefficients[firsts[number] + gaussian], np.float32(0)
            for term in range(len(frame)):
                density += row[term] * frame[term]
            own[gaussian], peak = density, max(peak, density)
        for gaussian in range(count):
            own[gaussian] = np.exp(own[gaussian] - peak) if own[gaussian] > peak - MAX_LAG else 0
            total += own[gaussian]
        for gaussian in range(count):
            own[gaussian] /= total
        log_likelihood += peak + np.log(total)
    return shares, log_likelihood


@kernel
def _add_moments(
    moments: np.ndarray,
    frames: np.ndarray,
    firsts: np.ndarray,
    ends: np.ndarray,
    shares: np.ndarray,
    weight: float,
) -> None:
    used = 0
    for number in range(len(frames)):
        for gaussian in range(firsts[number], ends[number]):
            share, used = weight * shares[used], used + 1
            if share != 0:
                sums, frame = moments[gaussian], frames[number]
                for term in range(len(frame)):
                    sums[term] += share * frame[term]


@kernel
def _mean_coefficients(
    coefficients: np.ndarray, firsts: np.ndarray, ends: np.ndarray, shares: np.ndarray
) -> np.ndarray:
    means, used = np.zeros((len(firsts), coefficients.shape[1]), np.float32), 0
    for number in range(len(firsts)):
        for gaussian in range(firsts[number], ends[number]):
            share, used = shares[used], used + 1
            if share != 0:
                mean, row = means[number], coefficients[gaussian]
                for term in range(len(row)):
                    mean[term] += share * row[term]
    return means
