"""The digit recognizer's front ends: liftered cepstra of a linear predictor, and energy."""

from dataclasses import dataclass
from functools import cache
from typing import ClassVar

import numpy as np

from brogue.acoustic.features.base import (
    REACH,
    check_settings,
    frame_sizes,
    frames_of,
    in_blocks,
    projected,
    triangular_filters,
    with_derivatives,
)
from brogue.acoustic.features.mel import spectra
from brogue.util.compiled import kernel
from brogue.util.storage import are_indices, is_array, require, storable

CEPSTRA, MAX_ORDER = 12, 64
MAX_STRIDE = 3  # beyond it, there are gaps between the windows
PRE_EMPHASIS = 0.95
MIN_RANGE = 100.0  # audio whose peak is not this far above its quiet is all background
VARIANCE_PRIOR_FRAMES = 100  # how much the usual variance counts against a recording's own
BANDS = 20
BLOCK = 512  # frames; their spectra should stay in the processor's cache

_LIFTER = 1 + CEPSTRA / 2 * np.sin(np.pi * np.arange(1, CEPSTRA + 1, dtype=np.float32) / CEPSTRA)


@storable("LpcCepstra")
@dataclass(frozen=True, eq=False)
class LpcCepstra:
    """The paper's: twelve cepstra and log energy, with two derivatives of each."""

    sample_rate: int = 8000
    order: int = 10
    usual_mean: tuple[float, ...] = (0.0,) * CEPSTRA  # of speech in the training data
    stride: int = 1
    subtracts_mean: bool = True

    causal: ClassVar[bool] = False
    window_seconds: ClassVar[float] = 0.03
    dimension: ClassVar[int] = 3 * (CEPSTRA + 1)
    floor: ClassVar[float] = 10**-4.5  # noise this far below the peak hides how clean a line is
    prior_frames: ClassVar[int] = 30  # how much the usual mean counts against a recording's own

    def check(self) -> None:
        check_settings(self.sample_rate, self.usual_mean, cepstra=CEPSTRA)
        require(are_indices(self.order - 1, MAX_ORDER), "the predictor's order is impossible")
        require(are_indices(self.stride - 1, MAX_STRIDE), "the stride is impossible")

    def __call__(self, samples: np.ndarray) -> np.ndarray:
        return with_derivatives(self.normalised(self.static(samples)))

    def static(self, samples: np.ndarray) -> np.ndarray:
        """Liftered cepstra, then log energy relative to the recording's peak."""
        if len(samples) < frame_sizes(self)[0]:
            return np.empty((0, CEPSTRA + 1), np.float32)
        correlations, energy = self._analysed(samples)
        return _liftered(correlations, energy, _LIFTER)

    def normalised(self, static: np.ndarray) -> np.ndarray:
        """Subtract the cepstral mean of the speech.

        The mean of one short word is mostly that word's vowel, so it leans on the usual mean.
        """
        static = static.copy()
        if self.subtracts_mean:
            _subtract_mean(static, np.array(self.usual_mean), self.prior_frames / self.stride)
        return static

    def _analysed(self, samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each frame's autocorrelation and its share of the peak energy, both with the floor."""
        window, hop = frame_sizes(self)
        taper = np.hamming(window).astype(np.float32)
        correlations = autocorrelations(np.ascontiguousarray(samples), taper, hop, self.order)
        peak = _peak(correlations[:, 0])
        correlations[:, 0] += self.floor * peak
        return correlations, correlations[:, 0] / peak


@storable("PerceptualCepstra")
@dataclass(frozen=True, eq=False)
class PerceptualCepstra(LpcCepstra):
    """Fits the predictor to loudness in mel bands (Hermansky's PLP), and evens out the variance.

    A trained projection of nine frames takes the place of the derivatives.
    """

    order: int = 12
    usual_variance: tuple[float, ...] = (1.0,) * CEPSTRA  # of speech in the training data
    projection: np.ndarray | None = None

    floor: ClassVar[float] = 1e-5
    prior_frames: ClassVar[int] = 15

    def check(self) -> None:
        super().check()
        check_settings(self.sample_rate, self.usual_variance, cepstra=CEPSTRA)
        shape = ((2 * REACH + 1) * (CEPSTRA + 1), self.dimension)
        fits = self.projection is None or is_array(self.projection, "f", *shape)
        require(fits, "the projection does not fit the features")

    def __call__(self, samples: np.ndarray) -> np.ndarray:
        return self.project(self.normalised(self.static(samples)))

    def normalised(self, static: np.ndarray) -> np.ndarray:
        static = super().normalised(static)
        _even_variance(static, np.array(self.usual_variance), VARIANCE_PRIOR_FRAMES / self.stride)
        return static

    def project(self, static: np.ndarray) -> np.ndarray:
        if self.projection is None:
            return with_derivatives(static)
        return projected(static, self.projection)

    def _analysed(self, samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        emphasised = _emphasised(np.ascontiguousarray(samples, np.float32))
        powers = map(spectra, in_blocks(frames_of(emphasised, self), BLOCK))
        bands = np.concatenate([one @ _bands(self.sample_rate, one.shape[1]) for one in powers])
        bands = bands / np.float32(_peak(bands[:, BANDS])) + np.float32(self.floor)
        return np.cbrt(bands)[:, :BANDS] @ _cosines(self.order), bands[:, BANDS]


def _peak(energy: np.ndarray) -> float:
    quiet = np.partition(energy, len(energy) // 20)[len(energy) // 20]
    return float(max(energy.max(), MIN_RANGE * quiet, 1e-12))


@cache
def _bands(rate: int, bins: int) -> np.ndarray:
    """Columns that average a power spectrum over each mel band, and then over all of it."""
    edges = np.geomspace(700 + 60, 700 + 0.475 * rate, BANDS + 2) - 700
    filters = triangular_filters(edges, np.linspace(0, rate / 2, bins))
    filters = np.column_stack([filters, np.ones(bins, np.float32)])
    return filters / filters.sum(axis=0)


@cache
def _cosines(order: int) -> np.ndarray:
    """From loudness in bands to an autocorrelation."""
    return np.cos(np.pi / BANDS * np.outer(np.arange(BANDS) + 0.5, range(order + 1)))


@kernel
def speech_weights(static: np.ndarray) -> np.ndarray:
    """1 for frames within 13 dB of the peak, falling to 0 at 30 dB below it."""
    weights = np.empty(len(static), np.float32)
    for frame in range(len(static)):
        weights[frame] = min(max((static[frame, CEPSTRA] + 7) / 4, 0), 1)
    return weights


@kernel
def _subtract_mean(static: np.ndarray, usual: np.ndarray, prior_frames: float) -> None:
    weights = speech_weights(static)
    for column in range(CEPSTRA):
        total, count = prior_frames * usual[column], prior_frames
        for frame, weight in enumerate(weights):
            total, count = total + weight * static[frame, column], count + weight
        for frame in range(len(static)):
            static[frame, column] -= total / count


@kernel
def _even_variance(static: np.ndarray, usual: np.ndarray, prior_frames: float) -> None:
    weights = speech_weights(static)
    for column in range(CEPSTRA):
        total, count = prior_frames * usual[column], prior_frames
        for frame, weight in enumerate(weights):
            total, count = total + weight * static[frame, column] ** 2, count + weight
        scale = np.sqrt(usual[column] * count / total)
        for frame in range(len(static)):
            static[frame, column] *= scale


@kernel
def _emphasised(samples: np.ndarray) -> np.ndarray:
    emphasised = np.empty_like(samples)
    emphasised[0] = samples[0] * np.float32(1 - PRE_EMPHASIS)
    for at in range(len(samples) - 1):
        emphasised[at + 1] = samples[at + 1] - np.float32(PRE_EMPHASIS) * samples[at]
    return emphasised


@kernel
def _liftered(correlations: np.ndarray, energy: np.ndarray, lifter: np.ndarray) -> np.ndarray:
    cepstra = lpc_cepstra(correlations, CEPSTRA)
    static = np.empty((len(energy), CEPSTRA + 1), np.float32)
    for frame in range(len(energy)):
        for column in range(CEPSTRA):
            static[frame, column] = cepstra[frame, column] * lifter[column]
        static[frame, CEPSTRA] = np.log(energy[frame])
    return static


@kernel
def autocorrelations(samples: np.ndarray, taper: np.ndarray, hop: int, order: int) -> np.ndarray:
    size = len(taper)
    correlations = np.empty(((len(samples) - size) // hop + 1, order + 1))
    frame = np.zeros(size + order, np.float32)
    for number in range(len(correlations)):
        source = samples[number * hop :]
        frame[0] = source[0] * np.float32(1 - PRE_EMPHASIS) * taper[0]
        for at in range(1, size):
            frame[at] = (source[at] - np.float32(PRE_EMPHASIS) * source[at - 1]) * taper[at]
        for lag in range(order + 1):
            later, total = frame[lag:], np.float32(0)
            for at in range(size):
                total += frame[at] * later[at]
            correlations[number, lag] = total
    return correlations


@kernel
def lpc_cepstra(correlations: np.ndarray, count: int) -> np.ndarray:
    """Cepstra 1 to `count` of each frame's all-pole model, by Levinson and Durbin's recursion."""
    order = correlations.shape[1] - 1
    cepstra = np.empty((len(correlations), count))
    predictor, previous = np.zeros(max(order, count) + 1), np.zeros(order + 1)
    for number in range(len(correlations)):
        correlation, cepstrum = correlations[number], cepstra[number]
        error = correlation[0]
        for step in range(1, order + 1):
            residue = correlation[step]
            for lag in range(1, step):
                residue -= predictor[lag] * correlation[step - lag]
                previous[lag] = predictor[lag]
            predictor[step] = reflection = residue / error
            for lag in range(1, step):
                predictor[lag] -= reflection * previous[step - lag]
            error *= 1 - reflection * reflection
        for index in range(1, count + 1):
            total = 0.0
            for lag in range(1, index):
                total += lag * cepstrum[lag - 1] * predictor[index - lag]
            cepstrum[index - 1] = predictor[index] + total / index
    return cepstra
