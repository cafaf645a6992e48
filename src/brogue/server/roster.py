"""What the workers know of one another, in memory that they share."""

import mmap
from enum import IntEnum

import numpy as np

KINDS = ("call", "upload")


class Phase(IntEnum):
    OPEN = 0
    DRAINING = 1
    STOPPING = 2


class Roster:
    """Each cell has one writer, so there is no lock that a killed worker could leave held."""

    def __init__(self, workers: int) -> None:
        self.worker = 0  # which one this process is
        rows = 2 + len(KINDS)
        cells = np.frombuffer(mmap.mmap(-1, 8 * rows * workers), np.int64).reshape(rows, workers)
        self._phase, self.pids, *taken = cells
        self.taken: dict[str, np.ndarray] = dict(zip(KINDS, taken, strict=True))

    @property
    def phase(self) -> Phase:
        return Phase(self._phase[0])

    def advance(self) -> None:
        """Go from serving to draining, and from draining to stopping."""
        self._phase[0] = min(self.phase + 1, Phase.STOPPING)

    def vacate(self, worker: int) -> None:
        """Free the places of a worker that has ended."""
        for cells in (self.pids, *self.taken.values()):
            cells[worker] = 0
