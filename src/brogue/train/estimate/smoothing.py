"""Variances that suit new speakers, from a corpus of few."""

from dataclasses import replace

import numpy as np

from brogue.acoustic.mixtures import Mixtures

STATE_FRAMES = 25.0  # how much the average variance in a Gaussian's state counts against its own
MODEL_FRAMES = 10.0  # and that in the whole model


def smoothed(mixtures: Mixtures, state_occupancy: np.ndarray) -> Mixtures:
    """Draw each variance towards the average, the further the fewer frames it rests on.

    Left alone, a Gaussian narrows onto the one or two speakers whom it happened to catch.
    """
    owners, weights = mixtures.owners, mixtures.weights[:, None]
    frames = state_occupancy[owners, None] * weights
    own = frames * mixtures.variances
    in_state = np.add.reduceat(weights * mixtures.variances, mixtures.offsets[:-1])[owners]
    pooled = own + STATE_FRAMES * in_state + MODEL_FRAMES * own.sum(axis=0) / frames.sum()
    return replace(mixtures, variances=pooled / (frames + STATE_FRAMES + MODEL_FRAMES))
