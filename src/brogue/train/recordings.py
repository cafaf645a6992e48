"""A corpus's audio, decoded once to the telephone rate and read from disk ever after."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np

from brogue.corpus import Utterance, shards
from brogue.train.augment import RATE
from brogue.train.workspace import Workspace, identity
from brogue.util.files import replacing_from_memory
from brogue.util.parallel import each
from brogue.util.ragged import offsets_of

SHARD_SECONDS = 1200
SAMPLE = np.dtype(np.float16)

type Place = tuple[Path, int, int]  # a file of samples, and the start and end of some


@dataclass(frozen=True)
class Recordings:
    """The samples of each utterance. None stays in memory, so this is light to send to a worker."""

    places: Sequence[Place]

    @classmethod
    def of(cls, utterances: Sequence[Utterance], workspace: Workspace) -> Self:
        parts = shards(utterances, SHARD_SECONDS)
        stored = each(partial(_store, workspace), parts, label="Reading audio")
        return cls([place for places in stored for place in places])

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, number: int) -> np.ndarray:
        path, start, end = self.places[number]
        samples = np.fromfile(path, SAMPLE, end - start, offset=start * SAMPLE.itemsize)
        return samples.astype(np.float32)


def _store(workspace: Workspace, part: list[Utterance]) -> list[Place]:
    def decode() -> np.ndarray:
        rows = [utterance.samples(RATE).astype(SAMPLE) for utterance in part]
        with replacing_from_memory(path) as file:
            file.write(np.concatenate(rows).tobytes())
        return offsets_of([len(row) for row in rows])

    shard = workspace.inside(identity(part))
    path = shard.folder / "samples"
    return [(path, *bounds) for bounds in pairwise(shard.step("offsets", decode).tolist())]
