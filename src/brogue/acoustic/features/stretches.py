"""A long recording is heard a stretch at a time, so that it is never held whole."""

from collections.abc import Iterable, Iterator

import numpy as np

from brogue.acoustic.features.base import FrontEnd, frame_sizes

STRETCH_SECONDS = 120  # a front end that normalises over a recording does so over each of these


def stretches(
    blocks: Iterable[np.ndarray], front_end: FrontEnd
) -> Iterator[tuple[np.ndarray, bool]]:
    """Samples that hold each frame once, and whether they are the last.

    The last takes what is left over, so a recording of under two stretches stays in one piece.
    """
    window, hop = frame_sizes(front_end)
    size = STRETCH_SECONDS * front_end.sample_rate
    waiting, count = [np.empty(0, np.float32)], 0
    for block in blocks:
        waiting.append(block)
        count += len(block)
        while count >= 2 * size:
            samples = np.concatenate(waiting) if len(waiting) > 1 else waiting[0]
            yield samples[: size + window - hop], False
            waiting, count = [samples[size:]], count - size
    yield np.concatenate(waiting), True
