"""The neural model's front end: the part of Whisper's log-mel spectrum that a telephone carries."""

from dataclasses import dataclass
from functools import cache
from typing import ClassVar

import numpy as np

from brogue.acoustic.features.base import frames_of, in_blocks, power_spectra, triangular_filters
from brogue.util.storage import storable

RATE = 8000
WINDOW = 200
BANDS = 62  # Whisper has 80 up to 8 kHz; these lie below 4 kHz
POWER_FLOOR = 1e-8
SILENT = -1.0  # the value of every band in digital silence
DECIBEL = 1 / 40

_HANN = np.hanning(WINDOW + 1)[:-1].astype(np.float32)


@storable("LogMel")
@dataclass(frozen=True)
class LogMel:
    causal: ClassVar[bool] = True
    window_seconds: ClassVar[float] = WINDOW / RATE
    sample_rate: ClassVar[int] = RATE
    dimension: ClassVar[int] = BANDS

    def __call__(self, samples: np.ndarray) -> np.ndarray:
        blocks = in_blocks(frames_of(samples, self), 1000)
        return np.concatenate([_log_mel(block) for block in blocks])


def _log_mel(frames: np.ndarray) -> np.ndarray:
    # BLAS rounds differently for different numbers of rows. Summing in double precision hides
    # that, so a file and a stream of the same audio get the same features.
    bands = (power_spectra(frames, _HANN, WINDOW) @ _filters()).astype(np.float32)
    return np.log10(bands + POWER_FLOOR) / 4 + 1


@cache
def _filters() -> np.ndarray:
    # Slaney's scale: linear up to 1 kHz, which is 15 mels, then 27 mels to each factor of 6.4.
    mels = np.linspace(0, 15 + 27 * np.log(8) / np.log(6.4), 82)[: BANDS + 2]
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * 6.4 ** ((mels - 15) / 27))
    filters = triangular_filters(edges, np.fft.rfftfreq(WINDOW, 1 / RATE))
    # Each filter has unit area. At Whisper's 16 kHz, twice the samples give four times the power.
    return 4 * filters * 2 / (edges[2:] - edges[:-2])
