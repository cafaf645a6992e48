"""The digit recognizer's front end: liftered LPC cepstra and energy, with two derivatives."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from brogue.compiled import kernel
from brogue.features.base import frame_sizes, with_derivatives
from brogue.storage import storable

CEPSTRA = 12
PRE_EMPHASIS = 0.95
FLOOR = 10**-4.5  # white noise this far below the peak hides how clean or dead a line is
LEAST_RANGE = 100.0  # audio whose peak is not this far above its quiet is all background
PRIOR_FRAMES = 30  # how much the usual mean counts against a recording's own

_LIFTER = 1 + CEPSTRA / 2 * np.sin(np.pi * np.arange(1, CEPSTRA + 1, dtype=np.float32) / CEPSTRA)


@storable
@dataclass(frozen=True)
class LpcCepstra:
    sample_rate: int = 8000
    order: int = 10
    usual_mean: tuple[float, ...] = (0.0,) * CEPSTRA  # of speech in the training data

    causal: ClassVar[bool] = False
    window_seconds: ClassVar[float] = 0.03
    dimension: ClassVar[int] = 3 * (CEPSTRA + 1)

    def __call__(self, samples: np.ndarray) -> np.ndarray:
        return self.normalised(self.static(samples))

    def static(self, samples: np.ndarray) -> np.ndarray:
        """Liftered cepstra, then log energy relative to the recording's peak."""
        window, hop = frame_sizes(self)
        if len(samples) < window:
            return np.empty((0, CEPSTRA + 1), np.float32)
        taper = np.hamming(window).astype(np.float32)
        correlations = autocorrelations(np.ascontiguousarray(samples), taper, hop, self.order)
        energy = correlations[:, 0]
        quiet = np.partition(energy, len(energy) // 20)[len(energy) // 20]
        peak = max(energy.max(), LEAST_RANGE * quiet, 1e-12)
        energy += FLOOR * peak
        static = np.empty((len(energy), CEPSTRA + 1), np.float32)
        static[:, :CEPSTRA] = lpc_cepstra(correlations, CEPSTRA) * _LIFTER
        static[:, CEPSTRA] = np.log(energy / peak)
        return static

    def normalised(self, static: np.ndarray) -> np.ndarray:
        """Subtract the cepstral mean of the speech, and add derivatives.

        The mean of one short word is mostly that word's vowel, so it leans on the usual mean.
        """
        weights = speech_weights(static)
        total = weights @ static[:, :CEPSTRA] + PRIOR_FRAMES * np.array(self.usual_mean)
        mean = np.append(total / (weights.sum() + PRIOR_FRAMES), 0).astype(np.float32)
        return with_derivatives(static - mean)


def speech_weights(static: np.ndarray) -> np.ndarray:
    """1 for frames within 13 dB of the peak, falling to 0 at 30 dB below it."""
    return np.clip((static[:, CEPSTRA] + 7) / 4, 0, 1)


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
