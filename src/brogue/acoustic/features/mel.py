"""Mel cepstra on a frequency axis that is warped to fit the speaker's vocal tract."""

from functools import cache

import numpy as np

from brogue.acoustic.features.base import triangular_filters

CEPSTRA = 13
WARPS = np.geomspace(0.8, 1.25, 17)  # a short vocal tract has high formants, and a warp above 1
UNWARPED = len(WARPS) // 2
LOWEST_HERTZ = 60.0
MELS_PER_BAND = 95
KNEE = 0.85  # of the band. Above it the warp bends, so that the band's end stays in place.


def spectra(frames: np.ndarray) -> np.ndarray:
    window = frames.shape[1]
    padded = np.zeros((len(frames), 1 << (window - 1).bit_length()), np.float32)
    np.multiply(frames, _taper(window, padded.shape[1]), out=padded[:, :window])
    # Only for padded rows and with a norm does NumPy stay in vectorized single precision.
    transform = np.fft.rfft(padded, norm="ortho")
    return transform.real**2 + transform.imag**2


def mel_cepstra(power: np.ndarray, rate: int, warp: int, floor: float) -> np.ndarray:
    """Cepstra at `WARPS[warp]` of spectra in units of `floor`, which is added to each band."""
    bands = power @ _filters(rate, power.shape[1], warp)
    return np.log1p(bands / np.float32(floor)) @ _cosines(bands.shape[1])


@cache
def _taper(window: int, size: int) -> np.ndarray:
    """Scaled to undo the norm of a transform of this size."""
    return (np.hamming(window) * size**0.5).astype(np.float32)


@cache
def _filters(rate: int, bins: int, warp: int) -> np.ndarray:
    top = 0.475 * rate  # resamplers and codecs leave little above this
    low, high = 1127 * np.log1p(np.array([LOWEST_HERTZ, top]) / 700)
    edges = 700 * np.expm1(np.linspace(low, high, round((high - low) / MELS_PER_BAND) + 2) / 1127)
    knee = KNEE * top / max(WARPS[warp], 1)
    edges = np.interp(edges, [0, knee, top], [0, knee * WARPS[warp], top])
    filters = triangular_filters(edges, np.linspace(0, rate / 2, bins))
    return np.ascontiguousarray(filters / filters.sum(axis=0))


@cache
def _cosines(bands: int) -> np.ndarray:
    angles = np.pi / bands * np.outer(np.arange(bands) + 0.5, np.arange(CEPSTRA))
    return (np.sqrt(2 / bands) * np.cos(angles)).astype(np.float32)
