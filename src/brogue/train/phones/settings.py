"""What can be chosen about a polyphone model, and the size that suits its data."""

from dataclasses import dataclass

import numpy as np

from brogue.search import DecoderOptions

# Until the variances are smoothed, scores spread wider and so count for less.
TRAINING_OPTIONS = DecoderOptions(1 / 19, duration_scale=0.3, word_cost=1.0, max_active=3500)
DECODER_OPTIONS = DecoderOptions(
    acoustic_scale=1 / 16,
    duration_scale=0.3,
    word_cost=1.3,
    beam=11.0,
    max_active=2000,
    lattice_beam=4.0,
    margins=(-0.007, 0.007),  # a frame stands for the middle of its 25 ms window
)

FRAMES_PER_STATE = 600
STATES_PER_ROOT_FRAME = 1.5  # past two hours, tied states grow as the square root of the data
FRAMES_PER_GAUSSIAN = 80
GAUSSIANS = (9000, 100_000)  # a small corpus gains from more, and a huge model decodes slowly
MIN_FRAMES = 20  # for each Gaussian of a rare state
OCCUPANCY_POWER = 0.4


@dataclass(frozen=True)
class Settings:
    states: int | None = None  # tied states; fewer if the data cannot fill them
    gaussians: int | None = None  # in every state
    # The rest are for measuring what each part buys.
    vtln: bool = True
    lda: bool = True
    mllt: bool = True
    smoothing: bool = True
    sat: bool = True
    polyphones: bool = True  # or triphones, whose tree asks only about the two neighbours

    def state_count(self, frames: float) -> int:
        return self.states or round(
            min(frames / FRAMES_PER_STATE, STATES_PER_ROOT_FRAME * frames**0.5)
        )

    def mixture_sizes(self, occupancy: np.ndarray) -> np.ndarray:
        if self.gaussians:
            return np.full(len(occupancy), self.gaussians)
        budget = np.clip(occupancy.sum() / FRAMES_PER_GAUSSIAN, *GAUSSIANS)
        claims = occupancy**OCCUPANCY_POWER
        return supported(budget * claims / claims.sum(), occupancy)


def supported(sizes: np.ndarray | int, occupancy: np.ndarray) -> np.ndarray:
    """These mixture sizes, cut to what each state's frames can train."""
    return np.maximum(np.minimum(sizes, occupancy / MIN_FRAMES).round(), 1).astype(int)
