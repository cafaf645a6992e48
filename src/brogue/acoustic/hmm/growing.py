"""Divisive clustering of polyphones, by the entropy gain on their mixture weights."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from brogue.acoustic.hmm.context import PLACES, SLOT_NAMES
from brogue.acoustic.hmm.tree import Branch, ContextTree, Node, Question


class Cluster(NamedTuple):
    """Polyphones that share a codebook."""

    contexts: np.ndarray
    frames: np.ndarray  # for each context, on each Gaussian of the codebook


class Leaf(NamedTuple):
    origin: int  # which of the starting clusters it grew from
    cluster: Cluster


@dataclass
class _Bud:
    leaf: Leaf
    fork: tuple[Question, _Bud, _Bud] | None = None


def entropy(frames: np.ndarray) -> np.ndarray:
    """Of the weights that counts along the last axis give, times their total. In nats."""
    return _x_log_x(frames.sum(axis=-1)) - _x_log_x(frames).sum(axis=-1)


class Grower:
    """Grows trees from any clusters: the roots of a new tree, or nodes of an old one."""

    def __init__(self, tree: ContextTree, questions: Sequence[Question], least_frames: float):
        """`tree` only names the units. No split leaves a side with under `least_frames`."""
        self._tree, self._questions, self._least_frames = tree, questions, least_frames
        self._symbols = max(len(tree.units) + 1, len(PLACES))
        # A question's row picks out the (slot, symbol) pairs to which it says yes.
        self._says_yes = np.zeros((len(questions), len(SLOT_NAMES), self._symbols))
        for row, question in zip(self._says_yes, questions, strict=True):
            members = tree.membership(question)
            row[question.slot, : len(members)] = members

    def grow(
        self, clusters: Sequence[Cluster], most_leaves: int, least_gain: float = 0.0
    ) -> tuple[list[Node], list[Leaf]]:
        """A tree for each cluster, always taking the best split anywhere. Leaves count from 0."""
        queue: list[tuple[float, int, Question, _Bud]] = []
        order = count()

        def bud_of(leaf: Leaf) -> _Bud:
            bud, (gain, question) = _Bud(leaf), self.best_split(leaf.cluster)
            if gain > least_gain:
                heapq.heappush(queue, (-gain, next(order), question, bud))
            return bud

        roots = [bud_of(Leaf(*numbered)) for numbered in enumerate(clusters)]
        for _ in range(most_leaves - len(roots)):
            if not queue:
                break
            *_, question, bud = heapq.heappop(queue)
            yes, no = (
                Leaf(bud.leaf.origin, side) for side in self.split(bud.leaf.cluster, question)
            )
            bud.fork, bud.leaf = (question, bud_of(yes), bud_of(no)), yes  # frees the parent's rows
        leaves: list[Leaf] = []
        return [_node(root, leaves) for root in roots], leaves

    def best_split(self, cluster: Cluster) -> tuple[float, Question]:
        """The question that lowers the entropy most, and by how much. 0 if none may be asked."""
        yes, whole = self._frames_saying_yes(cluster), cluster.frames.sum(axis=0, dtype=float)
        sizes = yes.sum(axis=1)
        allowed = np.flatnonzero(np.minimum(sizes, whole.sum() - sizes) >= self._least_frames)
        if not len(allowed):
            return 0.0, self._questions[0]
        gains = entropy(whole) - entropy(yes[allowed]) - entropy(whole - yes[allowed])
        best = gains.round(6).argmax()  # of questions that split alike, the first listed
        return float(gains[best].round(6)), self._questions[allowed[best]]

    def split(self, cluster: Cluster, question: Question) -> tuple[Cluster, Cluster]:
        yes = self._tree.answers(question, cluster.contexts)
        contexts, frames = cluster
        return Cluster(contexts[yes], frames[yes]), Cluster(contexts[~yes], frames[~yes])

    def _frames_saying_yes(self, cluster: Cluster) -> np.ndarray:
        pairs = cluster.contexts + self._symbols * np.arange(len(SLOT_NAMES))
        seen, pair = np.unique(pairs, return_inverse=True)
        holds = np.zeros((len(seen), len(pairs)), np.float32)
        holds[pair.reshape(pairs.shape), np.arange(len(pairs))[:, None]] = 1
        return self._says_yes.reshape(len(self._questions), -1)[:, seen] @ (holds @ cluster.frames)


def _node(bud: _Bud, leaves: list[Leaf]) -> Node:
    if bud.fork:
        question, yes, no = bud.fork
        return Branch(question, _node(yes, leaves), _node(no, leaves))
    leaves.append(bud.leaf)
    return len(leaves) - 1


def _x_log_x(values: np.ndarray) -> np.ndarray:
    return values * np.log(np.maximum(values, 1e-30))
