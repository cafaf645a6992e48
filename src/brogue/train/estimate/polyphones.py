"""Counting polyphones on shared codebooks, and the mixtures that a leaf starts from."""

from collections.abc import Sequence
from functools import partial, reduce
from operator import add

import numpy as np

from brogue.acoustic.hmm.polyphones import SHARES_PER_FRAME, PolyphoneCounts
from brogue.acoustic.hmm.tree import ContextTree
from brogue.acoustic.mixtures import Mixtures, expanded
from brogue.train.estimate.alignment import Alignment
from brogue.train.estimate.projection import rows_by_class
from brogue.train.estimate.shard import Shard
from brogue.util.parallel import each


def roots_of(tree: ContextTree) -> np.ndarray:
    """For each tied state, the number of its root, which is also that of its codebook."""
    return np.unique(tree.owners, axis=0, return_inverse=True)[1].ravel()


def gather_polyphones(
    tree: ContextTree, codebooks: Mixtures, corpus: Sequence[Shard]
) -> PolyphoneCounts:
    """Count a corpus that is aligned in the states of `tree`."""
    # Adding sorts both sides, so add sums of like size, and not each shard to all before it.
    sums: list[PolyphoneCounts] = []
    for counts in each(partial(_gather, tree, codebooks), corpus, label="Counting polyphones"):
        while sums and len(sums[-1].shares) < 2 * len(counts.shares):
            counts += sums.pop()
        sums.append(counts)
    return reduce(add, reversed(sums))


def count_polyphones(
    tree: ContextTree, codebooks: Mixtures, features: np.ndarray, alignment: Alignment
) -> PolyphoneCounts:
    contexts, row_of_visit = alignment.contexts(tree)
    row_of_frame = alignment.by_frame(row_of_visit)
    entries = [np.empty((3, 0), np.int32)]
    for root, frames in rows_by_class(alignment.by_frame(roots_of(tree)[alignment.visits.values])):
        first, last = codebooks.offsets[root : root + 2]
        shares = _shares(expanded(features[frames]) @ codebooks.coefficients[first:last].T)
        frame, gaussian = np.nonzero(shares)
        entries.append(
            np.stack([row_of_frame[frames[frame]], first + gaussian, shares[frame, gaussian]])
        )
    return PolyphoneCounts.merged(contexts, np.ones(len(contexts)), *np.hstack(entries))


def from_codebook(codebooks: Mixtures, codebook: int, frames: np.ndarray, size: int) -> Mixtures:
    """One state: the codebook's `size` Gaussians on which most of its `frames` fell."""
    busiest = np.argsort(-frames, kind="stable")[:size]
    weights, kept = frames[busiest] + 1, codebooks.offsets[codebook] + busiest
    offsets = np.array([0, len(kept)])
    return Mixtures(
        offsets, weights / weights.sum(), codebooks.means[kept], codebooks.variances[kept]
    )


def _gather(tree: ContextTree, codebooks: Mixtures, shard: Shard) -> PolyphoneCounts:
    return count_polyphones(tree, codebooks, shard.features.values, shard.aligned)


def _shares(densities: np.ndarray) -> np.ndarray:
    """Posteriors in whole shares. Rounding their running sum keeps each frame's total exact."""
    running = np.exp(np.maximum(densities - densities.max(axis=1, keepdims=True), -30)).cumsum(
        axis=1
    )
    rounded = np.rint(running * (SHARES_PER_FRAME / running[:, -1:])).astype(np.int8)
    return np.diff(rounded, axis=1, prepend=np.int8(0))
