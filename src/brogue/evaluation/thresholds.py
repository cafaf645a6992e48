"""What other thresholds would have accepted and refused, from one test."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from brogue.evaluation.metrics import rate, wilson_interval
from brogue.evaluation.trials import Trial

THRESHOLDS = (*(hundredths / 100 for hundredths in range(1, 100)), 0.995, 0.998, 0.999)


class OperatingPoint(NamedTuple):
    """The outcome at one threshold, in percent. The first three rates add up to 100."""

    threshold: float
    right: float  #: Accepted, with the right value.
    wrong: float  #: Accepted, with another value or from out-of-grammar speech.
    refused: float
    accepted: int  #: A count of clips.
    wrong_when_accepted: float | None
    wrong_when_accepted_interval: tuple[float, float]
    false_rejects: float | None  #: Of the clips that were heard right.
    false_accepts: float | None  #: Of the clips that are out of grammar.


def sweep(
    trials: Sequence[Trial], thresholds: Iterable[float] = THRESHOLDS
) -> list[OperatingPoint]:
    """The trials may be from any threshold but 0, which forces speech into the grammar."""
    confidence = np.array([trial.result.confidence for trial in trials])
    right = np.array([trial.is_heard_right for trial in trials])
    outside = np.array([trial.expected is None for trial in trials])

    def at(threshold: float) -> OperatingPoint:
        accepted = confidence >= threshold
        wrong, count = accepted & ~right, int(accepted.sum())
        return OperatingPoint(
            threshold,
            right=100 * float(np.mean(accepted & right)),
            wrong=100 * float(np.mean(wrong)),
            refused=100 * float(np.mean(~accepted)),
            accepted=count,
            wrong_when_accepted=rate(wrong[accepted]),
            wrong_when_accepted_interval=wilson_interval(int(wrong.sum()), count),
            false_rejects=rate(~accepted[right]),
            false_accepts=rate(accepted[outside]),
        )

    return [*map(at, thresholds)]


def lowest_meeting(points: Iterable[OperatingPoint], max_error: float) -> OperatingPoint | None:
    """The one that refuses least, of those with at most `max_error` percent of accepted wrong."""
    meeting = (
        point
        for point in points
        if point.wrong_when_accepted is not None and point.wrong_when_accepted <= max_error
    )
    return min(meeting, key=lambda point: point.threshold, default=None)
