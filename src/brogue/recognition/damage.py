"""Signs that the line lost some of the speech, from the level of each 10 ms. Each runs from 0 to 1.

A model hears only what is left, and can be sure of a number that lacks a digit.
"""

import numpy as np

MIN_DROPOUT, MAX_DROPOUT = 5, 50  # frames. A shorter one hides no word, and a longer is a pause.
HOLE_DB = 6.0  # a hole's level stays within this of the lowest in the recording
FULL_DB = 15.0


def dropout(levels: np.ndarray, speech_level: float, start: int, end: int) -> float:
    """Lost packets: a hole near these frames, far below the line's own noise, cut into a sound."""
    if len(levels) < MAX_DROPOUT:
        return 0.0
    is_low = levels < np.partition(levels, MIN_DROPOUT - 1)[MIN_DROPOUT - 1] + HOLE_DB
    edges = np.flatnonzero(np.diff(is_low, prepend=False, append=False)).reshape(-1, 2)
    first, after = edges[(edges[:, 0] >= 2) & (edges[:, 1] <= len(levels) - 2)].T
    is_hole = (after - first >= MIN_DROPOUT) & (after - first <= MAX_DROPOUT)
    is_hole &= (after > start - MAX_DROPOUT) & (first < end + MAX_DROPOUT)
    first, after = first[is_hole], after[is_hole]
    # A noise gate, or joined recordings, make many holes. Those are the line's own silence.
    if not 1 <= len(first) <= 2:
        return 0.0
    outside = levels[~is_low]
    noise = np.partition(outside, len(outside) // 10)[len(outside) // 10]
    depth = (noise - levels[(first + after) // 2] - HOLE_DB) / HOLE_DB
    beside = levels[np.array([first - 2, first - 1, after, after + 1])].max(axis=0)
    cut = (beside - min(noise, speech_level - 2 * FULL_DB)) / FULL_DB
    return float((np.clip(depth, 0, 1) * np.clip(cut, 0, 1)).max())


def clipped_start(levels: np.ndarray, speech_level: float) -> float:
    """The recording begins in the middle of a loud sound."""
    below = speech_level - levels[:2].min() if len(levels) else FULL_DB
    return float(np.clip(1 - below / FULL_DB, 0, 1))
