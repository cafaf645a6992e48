"""Prune a context tree back to where new polyphones belong, and grow it again from there."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from brogue.acoustic.hmm.growing import Cluster, Grower, entropy
from brogue.acoustic.hmm.tree import Branch, ContextTree, Node, Question, leaves, with_leaves

NATIVE_WEIGHT = 0.3  # of a frame of the training data, against one of the new speech
MIN_NEW_FRAMES = 100  # a node that hears fewer is left as it is
MIN_FRAMES = 40  # on each side of a new question
MIN_GAIN = 80.0  # nats that a new question must gain
PRUNING_GAIN = 300.0  # beyond the question that it replaces, whose leaves' Gaussians are lost


class NodeStatistics(NamedTuple):
    """The polyphones under one node."""

    native: Cluster
    new: Cluster


class Regrower:
    """Numbers the leaves of the trees that it returns in turn, and lists where each came from."""

    def __init__(self, tree: ContextTree, questions: Sequence[Question]) -> None:
        self._tree = tree
        self._grower = Grower(tree, questions, MIN_FRAMES)
        # For each new leaf, the old states that held its polyphones, and their shares of it.
        self.ancestry: list[dict[int, float]] = []

    @property
    def is_new(self) -> np.ndarray:
        """For each leaf, whether it holds other polyphones than any old one did."""
        heirs = Counter(state for shares in self.ancestry for state in shares)
        return np.array([sum(heirs[state] for state in shares) > 1 for shares in self.ancestry])

    def kept(self, node: Node) -> Node:
        return with_leaves(node, lambda state: self._leaf({state: 1.0}))

    def regrown(self, node: Node, statistics: NodeStatistics) -> Node:
        """Go down while the old questions still serve, and regrow from the first that does not."""
        if statistics.new.frames.sum() < MIN_NEW_FRAMES:
            return self.kept(node)
        pooled = self._pooled(statistics)
        if isinstance(node, Branch) and self._still_serves(node.question, pooled):
            sides = zip(
                *(self._grower.split(one, node.question) for one in statistics), strict=True
            )
            yes, no = (NodeStatistics(*side) for side in sides)
            return Branch(node.question, self.regrown(node.yes, yes), self.regrown(node.no, no))
        most = len(pooled.contexts)
        (shoot,), buds = self._grower.grow([pooled], most, MIN_GAIN)
        return with_leaves(shoot, lambda bud: self._leaf(self._shares(node, buds[bud].cluster)))

    def _still_serves(self, question: Question, pooled: Cluster) -> bool:
        sides = np.array([side.frames.sum(axis=0) for side in self._grower.split(pooled, question)])
        gain = entropy(sides.sum(axis=0)) - entropy(sides).sum()
        return bool(self._grower.best_split(pooled)[0] < gain + PRUNING_GAIN)

    def _pooled(self, statistics: NodeStatistics) -> Cluster:
        native, new = statistics
        frames = np.concatenate([NATIVE_WEIGHT * native.frames, new.frames])
        return Cluster(np.concatenate([native.contexts, new.contexts]), frames)

    def _shares(self, node: Node, cluster: Cluster) -> dict[int, float]:
        position = self._tree.owners[next(leaves(node)), 1]
        states, state = np.unique(
            self._tree.states(cluster.contexts)[:, position], return_inverse=True
        )
        frames = np.bincount(state, cluster.frames.sum(axis=1))
        return dict(zip(states.tolist(), (frames / frames.sum()).tolist(), strict=True))

    def _leaf(self, shares: dict[int, float]) -> int:
        self.ancestry.append(shares)
        return len(self.ancestry) - 1
