"""A corpus's audio, decoded once to the telephone rate and read from disk ever after."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from brogue.corpus import Utterance, shards
from brogue.train.augment import RATE
from brogue.train.workspace import Workspace, identity
from brogue.util.parallel import each
from brogue.util.ragged import Ragged

SHARD_SECONDS = 1200


@dataclass(frozen=True)
class Recordings:
    """The samples of each utterance. None stays in memory, so this is light to send to a worker."""

    places: Sequence[tuple[Workspace, int]]  # a shard, and a row of it

    @classmethod
    def of(cls, utterances: Sequence[Utterance], workspace: Workspace) -> Self:
        parts = shards(utterances, SHARD_SECONDS)
        stored = each(partial(_store, workspace), parts, label="Reading audio")
        pairs = zip(stored, parts, strict=True)
        return cls([(shard, row) for shard, part in pairs for row in range(len(part))])

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, number: int) -> np.ndarray:
        shard, row = self.places[number]
        return shard.stored_rows("audio")[row].astype(np.float32)


def _store(workspace: Workspace, part: list[Utterance]) -> Workspace:
    def decode() -> Ragged:
        return Ragged.from_rows([utterance.samples(RATE).astype(np.float16) for utterance in part])

    shard = workspace.inside(identity(part))
    shard.rows("audio", decode)
    return shard
