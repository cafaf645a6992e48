"""What can be chosen about a polyphone model, and the size that suits its data."""

from dataclasses import dataclass

import numpy as np

from brogue.search import Tuning

TUNING = Tuning(1 / 19, 0.3, word_cost=1.0, beam=10.5, max_active=3500, lattice_beam=4.0)

FRAMES_PER_STATE = 600
STATES_PER_ROOT_FRAME = 1.5  # past two hours, tied states grow as the square root of the data
FRAMES_PER_GAUSSIAN = 80
MOST_GAUSSIANS = 24  # in the average state, however much data there is
LEAST_FRAMES = 20  # for each Gaussian of a rare state
OCCUPANCY_POWER = 0.4


@dataclass(frozen=True)
class Settings:
    states: int | None = None  # tied states; fewer if the data cannot fill them
    gaussians: int | None = None  # in every state
    # The rest are for measuring what each part buys.
    vtln: bool = True
    lda: bool = True
    mllt: bool = True
    polyphones: bool = True  # or triphones, whose tree asks only about the two neighbours

    def state_count(self, frames: float) -> int:
        return self.states or round(
            min(frames / FRAMES_PER_STATE, STATES_PER_ROOT_FRAME * frames**0.5)
        )

    def mixture_sizes(self, occupancy: np.ndarray) -> np.ndarray:
        if self.gaussians:
            return np.full(len(occupancy), self.gaussians)
        budget = min(occupancy.sum() / FRAMES_PER_GAUSSIAN, MOST_GAUSSIANS * len(occupancy))
        claims = occupancy**OCCUPANCY_POWER
        return supported(budget * claims / claims.sum(), occupancy)


def supported(sizes: np.ndarray | int, occupancy: np.ndarray) -> np.ndarray:
    """These mixture sizes, cut to what each state's frames can train."""
    return np.maximum(np.minimum(sizes, occupancy / LEAST_FRAMES).round(), 1).astype(int)
