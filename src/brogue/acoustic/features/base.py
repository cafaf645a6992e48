"""What all front ends share."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from brogue.util.storage import is_array, require

FRAMES_PER_SECOND = 100
REACH = 4  # frames on each side that derivatives, or a projection, depend on
PROJECTED_FRAMES = 2048  # at a time, since their spliced copies take nine times the room


class FrontEnd(Protocol):
    @property
    def causal(self) -> bool:
        """Whether a frame's features depend on that frame's samples alone."""

    @property
    def stride(self) -> int:
        """Steps of 10 ms from one frame to the next."""

    @property
    def window_seconds(self) -> float: ...

    @property
    def sample_rate(self) -> int: ...

    @property
    def dimension(self) -> int: ...

    def __call__(self, samples: np.ndarray) -> np.ndarray: ...


def check_settings(sample_rate: int, *per_cepstrum: Sequence[float], cepstra: int) -> None:
    """For the `check` of a front end that is read from a file."""
    require(
        isinstance(sample_rate, int) and 1000 <= sample_rate <= 768_000,
        "the sample rate is impossible",
    )
    rows = (np.array(row, float) for row in per_cepstrum)
    require(
        all(is_array(row, "f", cepstra) for row in rows), "the usual cepstra have the wrong length"
    )


def frame_sizes(front_end: FrontEnd) -> tuple[int, int]:
    """Samples in a window, and between the starts of two."""
    rate = front_end.sample_rate
    return round(front_end.window_seconds * rate), rate // FRAMES_PER_SECOND * front_end.stride


def frames_of(samples: np.ndarray, front_end: FrontEnd) -> np.ndarray:
    """Overlapping windows, as a view. Samples that do not fill one are left out."""
    window, hop = frame_sizes(front_end)
    count = max(0, (len(samples) - window) // hop + 1)
    step = samples.strides[0]
    return np.lib.stride_tricks.as_strided(samples, (count, window), (hop * step, step), False)


def in_blocks(rows: np.ndarray, size: int) -> list[np.ndarray]:
    """At least one block, even of no rows, so that the results can always be joined."""
    return [rows[start : start + size] for start in range(0, max(len(rows), 1), size)]


def triangular_filters(edges: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
    """A column for each filter; filter i peaks at edges[i + 1] and ends at its neighbours."""
    filters = [np.interp(frequencies, edges[i : i + 3], [0, 1, 0]) for i in range(len(edges) - 2)]
    return np.array(filters, np.float32).T


def spliced(static: np.ndarray) -> np.ndarray:
    """Each frame with its neighbours end to end, as a view."""
    padded = np.ascontiguousarray(_padded(static, REACH))
    shape = (len(static), (2 * REACH + 1) * static.shape[1])
    return np.lib.stride_tricks.as_strided(padded, shape, padded.strides, False)


def projected(static: np.ndarray, projection: np.ndarray) -> np.ndarray:
    blocks = in_blocks(spliced(static), PROJECTED_FRAMES)
    return np.concatenate([np.ascontiguousarray(block) @ projection for block in blocks])


def with_derivatives(static: np.ndarray, reach: int = 2) -> np.ndarray:
    """Append first and second derivatives, each a regression over `reach` frames either side."""
    first = _slope(static, reach)
    return np.concatenate([static, first, _slope(first, reach)], axis=1)


def _slope(rows: np.ndarray, reach: int) -> np.ndarray:
    count = len(rows)
    padded = _padded(rows, reach)
    norm = 2 * sum(lag**2 for lag in range(1, reach + 1))
    slope = np.zeros_like(rows)
    for lag in range(1, reach + 1):
        slope += lag / norm * (padded[reach + lag :][:count] - padded[reach - lag :][:count])
    return slope


def _padded(rows: np.ndarray, reach: int) -> np.ndarray:
    return np.concatenate([rows[:1]] * reach + [rows] + [rows[-1:]] * reach)
