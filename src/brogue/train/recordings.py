"""A corpus's audio, decoded once to the telephone rate and read from disk ever after."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from brogue.corpus import Utterance, shards
from brogue.parallel import each
from brogue.ragged import Ragged
from brogue.train.augment import RATE
from brogue.workspace import Workspace, identity

SHARD_SECONDS = 1200


def recordings(utterances: Sequence[Utterance], workspace: Workspace) -> list[np.ndarray]:
    """Half-precision samples for each utterance."""
    parts = shards(utterances, SHARD_SECONDS)
    for _ in each(partial(_decode, workspace), parts, label="Reading audio"):
        pass
    return [samples for part in parts for samples in _rows(workspace, part)]


def _decode(workspace: Workspace, part: list[Utterance]) -> None:
    _rows(workspace, part)


def _rows(workspace: Workspace, part: list[Utterance]) -> Ragged:
    def decode() -> Ragged:
        return Ragged.from_rows([utterance.samples(RATE).astype(np.float16) for utterance in part])

    return workspace.inside(identity(part)).rows("audio", decode)
