"""What a context tree was grown from, so that it can be grown again without the audio."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from brogue.acoustic.hmm.context import CENTRE, PLACE, PLACES
from brogue.acoustic.hmm.tree import ContextTree, Question
from brogue.acoustic.mixtures import Mixtures
from brogue.util.ragged import Ragged, distinct
from brogue.util.storage import are_indices, is_array, require, storable

SHARES_PER_FRAME = 4  # counts are whole numbers of these: sparse, small and exact when added


@storable("PolyphoneCounts")
@dataclass(frozen=True, eq=False)
class PolyphoneCounts:
    """How often each polyphone was spoken, and how its frames fell on the codebooks' Gaussians."""

    contexts: np.ndarray  # a row for each polyphone, all different
    uses: np.ndarray
    gaussians: Ragged  # for each polyphone, those that have a share of its frames
    shares: np.ndarray  # for each of `gaussians.values`

    @classmethod
    def merged(
        cls,
        contexts: np.ndarray,
        uses: np.ndarray,
        row: np.ndarray,
        gaussian: np.ndarray,
        shares: np.ndarray,
    ) -> Self:
        """From entries (row of `contexts`, gaussian, shares). Contexts and entries may repeat."""
        example, polyphone = distinct(*contexts.T)
        entry, group = distinct(polyphone[row], gaussian)
        lengths = np.bincount(polyphone[row[entry]], minlength=len(example))
        return cls(
            contexts[example],
            _compact(np.bincount(polyphone, uses)),
            Ragged.from_lengths(_compact(gaussian[entry]), lengths),
            _compact(np.bincount(group, shares)),
        )

    def __add__(self, other: Self) -> Self:
        return self.merged(
            np.concatenate([self.contexts, other.contexts]),
            np.concatenate([self.uses, other.uses]),
            np.concatenate([self._rows, other._rows + len(self.contexts)]),
            np.concatenate([self.gaussians.values, other.gaussians.values]),
            np.concatenate([self.shares, other.shares]),
        )

    def table(self, codebooks: Mixtures, codebook: int) -> tuple[np.ndarray, np.ndarray]:
        """The contexts that used one codebook, and their frames on each of its Gaussians."""
        first, last = codebooks.offsets[codebook : codebook + 2].tolist()
        entries = np.flatnonzero((self.gaussians.values >= first) & (self.gaussians.values < last))
        rows, row = np.unique(self._rows[entries], return_inverse=True)
        frames = np.zeros((len(rows), last - first), np.float32)
        frames[row, self.gaussians.values[entries].astype(int) - first] = self.shares[entries]
        return self.contexts[rows], frames / SHARES_PER_FRAME

    @cached_property
    def _rows(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.contexts), dtype=np.int32), self.gaussians.lengths)


@storable("TreeStatistics")
@dataclass(frozen=True, eq=False)
class TreeStatistics:
    codebooks: Mixtures  # one for each root of the tree, in order, over the model's features
    questions: tuple[Question, ...]
    counts: PolyphoneCounts  # of the training data

    def check_against(self, tree: ContextTree, dimension: int) -> None:
        counts, units, rows = self.counts, len(tree.units), len(self.counts.gaussians)
        require(
            self.codebooks.state_count == sum(map(len, tree.roots.values()))
            and self.codebooks.dimension == dimension
            and is_array(counts.contexts, "iu", rows, PLACE + 1)
            and is_array(counts.uses, "iu", rows)
            and is_array(counts.shares, "iu", len(counts.gaussians.values))
            and are_indices(counts.contexts[:, :PLACE], units + 1)
            and are_indices(counts.contexts[:, CENTRE], units)
            and are_indices(counts.contexts[:, PLACE], len(PLACES))
            and are_indices(counts.gaussians.values, len(self.codebooks.weights)),
            "the tree's statistics do not fit the tree",
        )


def _compact(numbers: np.ndarray) -> np.ndarray:
    return numbers.astype(np.min_scalar_type(int(numbers.max(initial=0))))
