"""The neural model's front end: the part of Whisper's log-mel spectrum that a telephone carries."""

from dataclasses import dataclass
from functools import cache
from typing import ClassVar

import numpy as np

from brogue.acoustic.features.base import FRAMES_PER_SECOND, triangular_filters
from brogue.util.compiled import kernel
from brogue.util.storage import storable

RATE = 8000
WINDOW, HOP = 200, RATE // FRAMES_PER_SECOND
BANDS = 62  # Whisper has 80 up to 8 kHz; these lie below 4 kHz
FILTER_BINS = 8  # in the widest band
POWER_FLOOR = 1e-8
SILENT = -1.0  # the value of every band in digital silence
DECIBEL = 1 / 40
BLOCK = 256  # frames at a time, whose spectra stay in the cache

# Only with a norm does NumPy stay in vectorized single precision. The taper undoes the norm.
_HANN = (np.hanning(WINDOW + 1)[:-1] * WINDOW**0.5).astype(np.float32)


@storable("LogMel")
@dataclass(frozen=True)
class LogMel:
    causal: ClassVar[bool] = True
    stride: ClassVar[int] = 1
    window_seconds: ClassVar[float] = WINDOW / RATE
    sample_rate: ClassVar[int] = RATE
    dimension: ClassVar[int] = BANDS

    def __call__(self, samples: np.ndarray) -> np.ndarray:
        samples = np.ascontiguousarray(samples, np.float32)
        bands = np.empty((max((len(samples) - WINDOW) // HOP + 1, 0), BANDS), np.float32)
        for first in range(0, len(bands), BLOCK):
            block = bands[first : first + BLOCK]
            frames = _tapered(samples[first * HOP :], len(block), _HANN)
            _band_powers(np.fft.rfft(frames, norm="ortho"), *_sparse_filters(), block)
        np.log10(bands, out=bands)
        bands *= 0.25
        bands += 1
        return bands


@kernel
def _tapered(samples: np.ndarray, count: int, taper: np.ndarray) -> np.ndarray:
    frames = np.empty((count, WINDOW), np.float32)
    for frame in range(count):
        window = samples[frame * HOP : frame * HOP + WINDOW]
        for n in range(WINDOW):
            frames[frame, n] = window[n] * taper[n]
    return frames


@kernel
def _band_powers(
    spectra: np.ndarray, firsts: np.ndarray, weights: np.ndarray, bands: np.ndarray
) -> None:
    """BLAS would round differently for different numbers of rows, so for a file and a stream."""
    powers = np.zeros(spectra.shape[1] + FILTER_BINS, np.float32)
    for frame in range(len(spectra)):
        for n in range(spectra.shape[1]):
            powers[n] = spectra[frame, n].real ** 2 + spectra[frame, n].imag ** 2
        for band in range(BANDS):
            total = np.float32(POWER_FLOOR)
            for n in range(FILTER_BINS):
                total += powers[firsts[band] + np.uint64(n)] * weights[band, n]
            bands[frame, band] = total


@cache
def _sparse_filters() -> tuple[np.ndarray, np.ndarray]:
    """The first bin of each filter, and its weights from there on."""
    filters = np.pad(_filters().T, ((0, 0), (0, FILTER_BINS)))
    firsts = (filters > 0).argmax(axis=1)
    weights = np.take_along_axis(filters, firsts[:, None] + np.arange(FILTER_BINS), axis=1)
    return firsts.astype(np.uint64), weights.astype(np.float32)


def _filters() -> np.ndarray:
    # Slaney's scale: linear up to 1 kHz, which is 15 mels, then 27 mels to each factor of 6.4.
    mels = np.linspace(0, 15 + 27 * np.log(8) / np.log(6.4), 82)[: BANDS + 2]
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * 6.4 ** ((mels - 15) / 27))
    filters = triangular_filters(edges, np.fft.rfftfreq(WINDOW, 1 / RATE))
    # Each filter has unit area. At Whisper's 16 kHz, twice the samples give four times the power.
    return 4 * filters * 2 / (edges[2:] - edges[:-2])
