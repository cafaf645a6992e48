"""Rows of unequal length in flat arrays, so that NumPy can treat them all at once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from brogue.util.storage import is_array, require, storable


@storable("Ragged")
@dataclass(frozen=True, eq=False)
class Ragged:
    values: np.ndarray
    offsets: np.ndarray  # row i is values[offsets[i] : offsets[i + 1]]

    def check(self) -> None:
        require(are_offsets(self.offsets, len(self.values)), "the rows do not fit their values")

    @classmethod
    def from_lengths(cls, values: np.ndarray, lengths: np.ndarray | Sequence[int]) -> Self:
        return cls(values, offsets_of(lengths))

    @classmethod
    def from_rows(cls, rows: Sequence[np.ndarray]) -> Self:
        return cls.from_lengths(np.concatenate(rows), [len(row) for row in rows])

    @classmethod
    def from_padded(cls, table: np.ndarray) -> Self:
        """The rows of a table without their negative entries."""
        kept = table >= 0
        return cls.from_lengths(table[kept], kept.sum(axis=1))

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> np.ndarray:
        return self.values[self.offsets[row] : self.offsets[row + 1]]

    def __iter__(self) -> Iterator[np.ndarray]:
        return (self.values[start:end] for start, end in pairwise(self.offsets))


def are_offsets(offsets: np.ndarray, total: int) -> bool:
    """Whether they rise from 0 to `total`."""
    is_list = is_array(offsets, "i", None) and len(offsets) > 0
    return bool(
        is_list and offsets[0] == 0 and offsets[-1] == total and (offsets[1:] >= offsets[:-1]).all()
    )


def offsets_of(lengths: np.ndarray | Sequence[int]) -> np.ndarray:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, dtype=np.int64, out=offsets[1:])
    return offsets


def members(offsets: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every member of the given rows: which of those rows it is in, and its flat index."""
    lengths = offsets[rows + 1] - offsets[rows]
    owner = np.repeat(np.arange(len(rows)), lengths)
    return owner, np.arange(len(owner)) + (offsets[rows] - offsets_of(lengths)[:-1])[owner]


def distinct(*columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Group equal rows of non-negative integers: one row of each group, and each row's group.

    Groups are numbered in order of the first column, then the second, and so on.
    """
    key = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        key = key * (int(column.max(initial=0)) + 1) + column
    keys, group = np.unique(key, return_inverse=True)
    example = np.empty(len(keys), np.int64)
    example[group] = np.arange(len(key))
    return example, group
