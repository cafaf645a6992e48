"""Signs that the line lost some of the speech, from the level of each 10 ms. Each runs from 0 to 1.

A model hears only what is left, and can be sure of a number that lacks a digit.
"""

import re
from collections.abc import Sequence

import numpy as np

MIN_DROPOUT, MAX_DROPOUT = 5, 50  # frames. A shorter one hides no word, and a longer is a pause.
CLOSURE = 14  # frames
HOLE_DB = 3.5  # a hole's level stays within this of the lowest in the recording
STEP_DB = (16.0, 22.0)  # into a hole and out of it, within 20 ms. No voice stops so suddenly.
CUT_DB = (3.0, 12.0)  # of the louder edge, above the line's noise
RANGE_DB = 40.0  # below the caller's level, a sound is as good as noise
INAUDIBLE_DB = 55.0  # and a fall from further below it is no step
ONSET_DB = (-15.0, 0.0)  # of the first sound, against the caller's level

_LONG_RUN = re.compile(b"\x01{%d,}" % MIN_DROPOUT)  # of true values, as bytes


def dropout(
    levels: np.ndarray, speech_level: float, starts: Sequence[int], ends: Sequence[int]
) -> float:
    """Lost packets: a hole with sheer sides, cut into a sound among words at these frames."""
    if len(levels) < MAX_DROPOUT:
        return 0.0
    is_low = levels < np.partition(levels, MIN_DROPOUT - 1)[MIN_DROPOUT - 1] + HOLE_DB
    earliest, latest = starts[0] - MAX_DROPOUT // 2, ends[-1] + MAX_DROPOUT // 2
    holes = [
        (first, after)
        for first, after in map(re.Match.span, _LONG_RUN.finditer(is_low.tobytes()))
        if after - first <= MAX_DROPOUT
        and 2 <= first < latest
        and earliest < after <= len(levels) - 2
    ]
    if np.count_nonzero(is_low) > sum(after - first for first, after in holes) + MIN_DROPOUT:
        # On a silent line, a stop's closure is a hole too.
        holes = [(first, after) for first, after in holes if after - first > CLOSURE]
    if not holes:
        return 0.0
    first, after = np.array(holes).T
    edges = levels[np.array([first - 2, after + 1])]
    steps = edges - np.maximum(levels[(first + after) // 2], speech_level - INAUDIBLE_DB)
    sheer = np.interp(steps.min(axis=0), STEP_DB, (0, 1))
    # A noise gate, or joined recordings, leave a hole between most words.
    gates = np.count_nonzero(steps.max(axis=0) > STEP_DB[0])
    if not sheer.any() or 2 * gates >= len(starts) - 1 > 0:
        return 0.0
    noise = max(np.percentile(levels[~is_low], 10), speech_level - RANGE_DB)
    return float((sheer * np.interp(edges.max(axis=0) - noise, CUT_DB, (0, 1))).max())


def clipped_start(levels: np.ndarray, speech_level: float, start: int) -> float:
    """The recording begins in the middle of a loud sound, and so does the word at this frame."""
    if not len(levels) or start > MAX_DROPOUT // 2:
        return 0.0
    return float(np.interp(levels[:2].min() - speech_level, ONSET_DB, (0, 1)))
