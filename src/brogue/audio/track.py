"""What every decoder offers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

BLOCK_SAMPLES = 1 << 19
# A lossy codec's stated length may include the encoder's delay and padding.
PADDING_FRAMES = 3200
TRUNCATED = "the file is truncated: copy or record it again"


@dataclass(frozen=True)
class Track:
    """An open recording. `blocks(first)` yields (frames, channels) arrays from that frame on."""

    rate: int
    channels: int
    frames: int | None  # None where only decoding tells
    blocks: Callable[[int], Iterator[np.ndarray]]
