"""The chance that a path's words are what was said."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from brogue.search.graph.graph import NO_WORD
from brogue.search.path import Path
from brogue.util.storage import storable

SUREST_ODDS = 10.0
# For each piece of evidence: 1 if more of it means more doubt, -1 if less, 0 if either.
DOUBTS = (0, -1, 1, 1, 1, 1, 0)


def evidence(path: Path, posterior: float, grammar_costs: Sequence[float]) -> np.ndarray:
    """What tells right answers from wrong ones.

    The posterior compares the answer with others that the search allowed. The misfits compare it
    with the best state of each frame, which can follow any speech at all, so they catch speech
    outside the grammar: in one word, in a stretch passed off as silence, or spread throughout.
    What the grammar charges for a word is no misfit: a rare phrase, clearly said, is an answer.
    """
    segments = path.segments
    spoken = segments.word != NO_WORD
    cost, frames = segments.cost.copy(), segments.end - segments.start
    cost[spoken] -= grammar_costs
    total, cost = max(cost.sum(), 0), np.maximum(cost, 0)
    word_cost, word_frames = cost[spoken], frames[spoken]
    odds = np.log((posterior + 1e-9) / (1 - posterior + 1e-9))
    return np.array(
        [
            1,
            min(max(odds, -SUREST_ODDS), SUREST_ODDS),
            np.log1p((word_cost / np.sqrt(word_frames)).max(initial=0)),
            np.log1p(total / len(word_cost)),
            word_cost.sum() / word_frames.sum(),
            np.log1p((cost / np.sqrt(frames))[~spoken].max(initial=0)),
            1 / len(word_cost),
        ]
    )


@storable("Calibration")
@dataclass(frozen=True)
class Calibration:
    """Logistic regression on the evidence. Until it is fitted it gives the posterior."""

    weights: tuple[float, ...] = (0, 1, 0, 0, 0, 0, 0)

    def chance(self, evidence: np.ndarray) -> float:
        return float(0.5 + 0.5 * np.tanh(evidence @ self.weights / 2))
