"""The polyphone recognizer's front end: warped mel cepstra, power and zero crossings, projected.

Everything is normalised within one stretch of a recording, so no speaker labels are needed.
"""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from brogue.acoustic.features.base import (
    REACH,
    check_settings,
    frame_sizes,
    frames_of,
    in_blocks,
    projected,
    with_derivatives,
)
from brogue.acoustic.features.mel import CEPSTRA, UNWARPED, WARPS, mel_cepstra, spectra
from brogue.acoustic.mixtures import Mixtures
from brogue.util.storage import is_array, require, storable

POWER, CROSSINGS, STATICS = CEPSTRA, CEPSTRA + 1, CEPSTRA + 2
SPLICED = (2 * REACH + 1) * STATICS
PRE_EMPHASIS = 0.97
FLOOR = 1e-6  # of the peak power: hides how clean or dead a line is
MIN_RANGE = 100.0  # audio whose peak is not this far above its quiet is all background
PRIOR_FRAMES = 30  # how much the usual mean counts against a recording's own
STRETCH_FRAMES = 2000  # the speaker may change, so longer audio is normalised part by part
BLOCK = 256  # frames; their spectra should stay in the processor's cache

WARP_FRAMES = 200  # enough to choose a warp
WARP_SPREAD = 0.1  # the standard deviation of log warps among speakers
FRAME_WEIGHT = 0.2  # neighbouring frames are far from independent evidence


def derivatives() -> np.ndarray:
    """The projection to cepstra and power with two derivatives each, and zero crossings."""
    weights = with_derivatives(np.eye(2 * REACH + 1))[REACH].reshape(3, -1).T
    kept = np.ones((3, STATICS), bool)
    kept[1:, CROSSINGS] = False
    return np.kron(weights, np.eye(STATICS))[:, kept.ravel()].astype(np.float32)


@storable("Mfcc")
@dataclass(frozen=True, eq=False)
class Mfcc:
    sample_rate: int = 16000
    usual_mean: tuple[float, ...] = (0.0,) * CEPSTRA  # of speech in the training data
    voice: Mixtures | None = None  # well-warped loud speech, as one state. None warps nothing.
    projection: np.ndarray = field(default_factory=derivatives)  # trained: LDA, then MLLT

    causal: ClassVar[bool] = False
    stride: ClassVar[int] = 1
    window_seconds: ClassVar[float] = 0.025

    def check(self) -> None:
        check_settings(self.sample_rate, self.usual_mean, cepstra=CEPSTRA)
        fits = self.voice is None or (
            self.voice.state_count == 1 and self.voice.dimension == CEPSTRA - 1
        )
        require(fits, "the voice for warping does not fit the features")
        require(
            is_array(self.projection, "f", SPLICED, None),
            "the projection does not fit the features",
        )

    @property
    def dimension(self) -> int:
        return int(self.projection.shape[1])

    def __call__(self, samples: np.ndarray) -> np.ndarray:
        statics = [self.normalised(self.static(part)) for part in self._stretches(samples)]
        return self.project(np.concatenate(statics))

    def static(self, samples: np.ndarray) -> np.ndarray:
        """Warped cepstra and log power, both relative to the peak, and the zero crossing rate."""
        if len(samples) < frame_sizes(self)[0]:
            return np.empty((0, STATICS), np.float32)
        sound = Sound(samples, self)
        warp = best_warp(self.voice, sound.at_every_warp()) if self.voice else UNWARPED
        return np.column_stack([sound.cepstra(warp), sound.level, sound.crossings()])

    def normalised(self, static: np.ndarray) -> np.ndarray:
        """Subtract the cepstral mean of the speech. A short word's leans on the usual mean."""
        weights = speech_weights(static[:, POWER])
        total = weights @ static[:, :CEPSTRA] + PRIOR_FRAMES * np.array(self.usual_mean)
        return static - np.append(total / (weights.sum() + PRIOR_FRAMES), [0, 0]).astype(np.float32)

    def project(self, static: np.ndarray) -> np.ndarray:
        return projected(static, self.projection)

    def _stretches(self, samples: np.ndarray) -> list[np.ndarray]:
        """Equal parts that hold each frame once."""
        window, hop = frame_sizes(self)
        frames = len(frames_of(samples, self))
        cuts = hop * np.linspace(0, frames, max(frames // STRETCH_FRAMES, 1) + 1).astype(int)
        ends = [*(cuts[1:-1] + window - hop), len(samples)]
        return [samples[start:end] for start, end in zip(cuts, ends, strict=False)]


class Sound:
    """A recording of at least one frame, with what does not depend on the warp."""

    def __init__(self, samples: np.ndarray, front_end: Mfcc) -> None:
        self._front_end = front_end
        self._emphasised = np.float32(-PRE_EMPHASIS) * samples
        self._emphasised[1:] = self._emphasised[:-1] + samples[1:]
        self._emphasised[0] += samples[0]
        frames = frames_of(samples, front_end)
        offset = np.einsum("ij->i", frames)
        power = np.maximum(np.einsum("ij,ij->i", frames, frames) - offset**2 / frames.shape[1], 0)
        quiet = np.partition(power, len(power) // 20)[len(power) // 20]
        peak = max(power.max(), MIN_RANGE * quiet, 1e-12)
        self._floor = FLOOR * peak / 100  # a band holds a small part of the power
        self.level = np.log(power / peak + FLOOR, dtype=np.float32)

    def cepstra(self, warp: int) -> np.ndarray:
        blocks = in_blocks(frames_of(self._emphasised, self._front_end), BLOCK)
        return np.concatenate([self._cepstra(spectra(block), warp) for block in blocks])

    def crossings(self) -> np.ndarray:
        negative = np.signbit(self._emphasised)
        frames = frames_of(np.diff(negative, prepend=negative[0]).view(np.uint8), self._front_end)
        return frames.sum(axis=1, dtype=np.uint16) / np.float32(frames.shape[1])

    def at_every_warp(self) -> np.ndarray:
        """Some of the loudest frames, as (warp, frame, cepstrum).

        They are standardised, or the warp that shrinks them most would always look likeliest.
        """
        loud = np.flatnonzero(self.level >= min(np.median(self.level), self.level.max() - 2))
        loud = loud[self.level[loud] >= self.level.max() - 7]
        chosen = loud[:: len(loud) // WARP_FRAMES + 1]
        power = spectra(frames_of(self._emphasised, self._front_end)[chosen])
        cepstra = np.stack([self._cepstra(power, warp)[:, 1:] for warp in range(len(WARPS))])
        cepstra -= cepstra.mean(axis=1, keepdims=True)
        return cepstra / (cepstra.std(axis=1, keepdims=True) + np.float32(1e-3))

    def _cepstra(self, power: np.ndarray, warp: int) -> np.ndarray:
        return mel_cepstra(power, self._front_end.sample_rate, warp, self._floor)


def best_warp(voice: Mixtures, at_every_warp: np.ndarray) -> int:
    """The index of the warp nearest to the posterior mean. Few frames leave it near 1."""
    scores = voice.score(np.concatenate(at_every_warp)).reshape(len(WARPS), -1)
    belief = FRAME_WEIGHT * scores.sum(axis=1) - (np.log(WARPS) / WARP_SPREAD) ** 2 / 2
    return round(np.average(np.arange(len(WARPS)), weights=np.exp(belief - belief.max())))


def speech_weights(level: np.ndarray) -> np.ndarray:
    """1 for frames within 26 dB of the peak, falling to 0 at 39 dB below it."""
    return np.clip((level + 9) / 3, 0, 1)
