"""The voice against which vocal tract length is measured, learnt with no labels."""

import numpy as np

from brogue.acoustic.features.mel import UNWARPED
from brogue.acoustic.features.mfcc import best_warp
from brogue.acoustic.mixtures import Mixtures
from brogue.train.estimate.stats import Stats, add_moments
from brogue.train.estimate.update import reestimate, split

# Each round grows the mixture to this size, fits it and warps every recording to it. A small
# mixture cannot learn men and women apart, so it has to bring them together.
ROUNDS = (4, 8, 16, 32, 64, 64)
PASSES = 4


def fit_voice(recordings: list[np.ndarray]) -> Mixtures:
    """From `Sound.at_every_warp` of each recording."""
    voice = Mixtures.flat(1, recordings[0].shape[2])
    warps = np.full(len(recordings), UNWARPED)
    for gaussians in ROUNDS:
        frames = np.concatenate([rows[warp] for rows, warp in zip(recordings, warps, strict=True)])
        voice = split(voice, np.array([gaussians]))
        for _ in range(PASSES):
            voice = _refitted(voice, frames)
        warps = np.array([best_warp(voice, rows) for rows in recordings])
        # Nothing else stops all the warps from drifting to one end of their range.
        warps = np.clip(warps - round(warps.mean()) + UNWARPED, 0, 2 * UNWARPED)
    return voice


def _refitted(voice: Mixtures, frames: np.ndarray) -> Mixtures:
    moments, no_visits = np.zeros(voice.coefficients.shape), np.zeros((1, 1))
    log_likelihood = add_moments(moments, voice, frames, np.zeros(len(frames)))
    return reestimate(voice, Stats(moments, no_visits, no_visits, log_likelihood))
