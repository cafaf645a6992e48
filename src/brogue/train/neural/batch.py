"""Examples as the networks take them: end to end with no padding, on the device that trains."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from brogue.acoustic.network import OVERLAP
from brogue.util.ragged import members, offsets_of

STRIDE = 4


@dataclass(frozen=True)
class Batch:
    """A row of each tensor but `offsets` is a frame of scores."""

    windows: Tensor  # the OVERLAP + STRIDE frames of features under it
    times: Tensor  # its place in its clip
    offsets: Tensor  # where each clip begins, and where the last ends
    lengths: np.ndarray

    @classmethod
    def of(cls, clips: Sequence[np.ndarray], device: torch.device | str = "cpu") -> Self:
        """Each clip is OVERLAP frames of features and then whole strides."""
        lengths = np.array([len(clip) // STRIDE for clip in clips])
        offsets = offsets_of(lengths)
        owner, rows = members(offsets, np.arange(len(clips)))
        features, starts, times, bounds = (
            torch.from_numpy(one).to(device)
            for one in (
                np.concatenate(clips),
                STRIDE * rows + OVERLAP * owner,
                rows - offsets[owner],
                offsets.astype(np.int32),
            )
        )
        windows = features.float().unfold(0, OVERLAP + STRIDE, 1).mT[starts]
        return cls(windows, times, bounds, lengths)


class Heard(NamedTuple):
    """What a network makes of each frame of a batch."""

    scores: Tensor  # log probabilities of the phones, and last of the blank
    hidden: Tensor  # what they were read from
