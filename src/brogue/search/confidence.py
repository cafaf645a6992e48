"""The chance that a value is what the caller said."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from brogue.util.storage import storable


class Evidence(NamedTuple):
    """What tells right answers from wrong ones. Models store a weight for each, in this order.

    A likelihood ratio here is the log of how much better garbage, the best state of every frame,
    fits some audio than the answer does. What the grammar charges for a word is no part of it:
    a rare phrase, clearly said, is an answer.
    """

    constant: float = 1.0
    odds: float = 0.0  # log odds of the value against the others and the near misses
    worst_word: float = 0.0  # likelihood ratios: for each frame, or for the whole
    per_word: float = 0.0
    per_frame: float = 0.0
    worst_gap: float = 0.0  # of a stretch passed off as silence
    brevity: float = 0.0  # one over the words
    per_phone: float = 0.0
    near_miss: float = 0.0  # by how much a string that the grammar refuses fits better
    entropy: float = 0.0  # of the grammar, for each phone: how freely it can imitate speech
    garbage_share: float = 0.0  # of the speech, in a lead-in or tail of unknown words
    quiet_word: float = 0.0  # how far the faintest word lies below the caller's level
    dropout: float = 0.0
    clipped_start: float = 0.0


# For each piece of evidence: 1 if more of it means more doubt, -1 if less, 0 if either.
DOUBTS = Evidence(*np.ones(len(Evidence._fields)))._replace(
    constant=0, odds=-1, brevity=0, entropy=0
)
# Before any fitting, the posterior counts as it is, and damage and unknown words cast doubt.
PRIOR_WEIGHTS = Evidence(0, 1, garbage_share=-12, quiet_word=-2, dropout=-5)


@storable("Calibration")
@dataclass(frozen=True)
class Calibration:
    """Logistic regression on the evidence. Evidence past the last weight has its prior one."""

    weights: tuple[float, ...] = tuple(PRIOR_WEIGHTS)

    def __post_init__(self) -> None:
        if len(self.weights) > len(DOUBTS) or not np.isfinite(self.weights).all():
            raise ValueError("the calibration's weights do not fit the evidence")

    def log_odds(self, evidence: Evidence) -> float:
        return float(np.dot(evidence, (*self.weights, *PRIOR_WEIGHTS[len(self.weights) :])))

    def chance(self, evidence: Evidence) -> float:
        return float(0.5 + 0.5 * np.tanh(self.log_odds(evidence) / 2))
