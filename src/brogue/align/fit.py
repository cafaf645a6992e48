"""Whether a transcript fits its audio.

A forced path always exists, and what it costs depends on the model, the accent and the line. So
it is compared with a decoy: a path through the same transcript with every phone's sound swapped
for another's. The right words cost far less than the decoy, and wrong ones about the same.
"""

from typing import NamedTuple

import numpy as np

from brogue.acoustic.hmm.tree import ContextTree
from brogue.acoustic.mixtures import Mixtures
from brogue.acoustic.network import Network
from brogue.model import Model
from brogue.search import Path
from brogue.train.estimate.projection import rows_by_class

# Of the decoy's cost. Gaussians pay for an accent even on the right words; a network hardly does.
WORST_SHARE: dict[type, float] = {Mixtures: 0.78, Network: 0.65}
SLACK = 3.0  # so that a pause, where both cost next to nothing, is no misfit
WINDOW_SECONDS = 5.0


class Fit(NamedTuple):
    excess: np.ndarray  # what the path has cost by each frame, beyond what right words may
    frame_seconds: float

    @classmethod
    def of(cls, model: Model, path: Path, decoy: Path) -> Fit:
        allowed = WORST_SHARE[type(model.scorer)] * _running_cost(decoy)
        return cls(_running_cost(path) - allowed, model.frame_seconds)

    @property
    def is_bad(self) -> bool:
        return bool(self.excess[-1] > SLACK)

    def bad_stretches(self) -> np.ndarray:
        """Rows of start and end times."""
        excess, frame_seconds = self
        window = round(WINDOW_SECONDS / frame_seconds)
        starts = np.flatnonzero(excess[window:] - excess[:-window] > WINDOW_SECONDS * SLACK)
        runs = np.split(starts, np.flatnonzero(np.diff(starts) > window) + 1)
        stretches = [(run[0], run[-1] + window) for run in runs if len(run)]
        return np.reshape(stretches, (-1, 2)) * frame_seconds


def decoy_states(tree: ContextTree) -> np.ndarray:
    """For each tied state, one from the same position in some other phone. Silence stays."""
    unit, position = tree.owners.T
    swapped = np.arange(tree.state_count)
    for _, states in rows_by_class(np.where(unit == 0, -1, position)):
        by_unit = states[np.argsort(unit[states], kind="stable")]
        swapped[by_unit] = np.roll(by_unit, len(by_unit) // 2)
    return swapped


def _running_cost(path: Path) -> np.ndarray:
    events = path.events
    frames, costs = np.append(events["frame"], path.frames), np.append(events["cost"], path.cost)
    return np.interp(np.arange(path.frames + 1), frames, costs)
