"""Gaussians for the leaves of a specialized tree: inherited ones, and ones of the accent's own."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from brogue.acoustic.hmm.tree import Branch, ContextTree, Node, leaves
from brogue.acoustic.mixtures import Mixtures
from brogue.model import Model
from brogue.train.estimate.polyphones import roots_of
from brogue.train.estimate.shard import Shard, gather
from brogue.train.estimate.stats import Stats
from brogue.train.estimate.update import reestimate, split

ROOT_SIZES = (1, 2, 4, 8, 8, 8)  # of a phone state's mixture, pass by pass
LEAF_TAU = 100.0  # frames that a new leaf's inherited weights count as
ROOT_TAU = 2.0
NODE_TAU = 60.0
MIN_FRAMES = 100  # of a phone state, for it to get Gaussians of its own
MAX_SHARE = 0.5


def inherited(mixtures: Mixtures, shares: Mapping[int, float]) -> Mixtures:
    """One state, from the heaviest Gaussians of several. It is as large as the largest of them."""
    parts = mixtures.select(np.array(list(shares)))
    return _one_state(parts, list(shares.values()), parts.sizes.max())


def reweighted(mixtures: Mixtures, stats: Stats, chosen: np.ndarray) -> Mixtures:
    """The same Gaussians, with MAP weights in the states that the mask chooses."""
    weights = stats.occupancy * chosen[mixtures.owners] + LEAF_TAU * mixtures.weights
    totals = np.bincount(mixtures.owners, weights)
    return replace(mixtures, weights=weights / totals[mixtures.owners])


def with_accent_gaussians(model: Model, corpus: Sequence[Shard]) -> Model:
    """Add to each leaf a few broad Gaussians that are learnt from the aligned corpus alone.

    A leaf hears too little to train them. So they are trained at its root, on every context, and
    then adapted from node to node on the way down to it.
    """
    roots = roots_of(model.tree)
    at_roots = _root_mixtures(model, corpus)
    stats = gather(at_roots.select(roots), corpus)
    heard = np.bincount(roots, stats.state_occupancy)
    states = [model.mixtures.select(np.array([state])) for state in range(len(roots))]
    for root, node in enumerate(node for nodes in model.tree.roots.values() for node in nodes):
        if heard[root] >= MIN_FRAMES:
            share = MAX_SHARE * heard[root] / (heard[root] + MIN_FRAMES)
            top = at_roots.select(np.array([root]))
            for state, own in _handed_down(node, top, stats):
                both = Mixtures.joined([states[state], own])
                states[state] = _one_state(both, [1 - share, share])
    return replace(model, scorer=Mixtures.joined(states))


def retied(corpus: Sequence[Shard], old: ContextTree, new: ContextTree) -> list[Shard]:
    return [replace(shard, alignment=shard.aligned.retied(old, new)) for shard in corpus]


def untied(tree: ContextTree) -> ContextTree:
    """A state for each root."""
    return ContextTree.without_context({unit: len(nodes) for unit, nodes in tree.roots.items()})


def _root_mixtures(model: Model, corpus: Sequence[Shard]) -> Mixtures:
    tree = untied(model.tree)
    by_root = retied(corpus, model.tree, tree)
    flat = Mixtures.flat(tree.state_count, model.mixtures.dimension)
    mixtures = reestimate(flat, gather(flat, by_root), 1e-3)
    for size in ROOT_SIZES[1:]:
        mixtures = split(mixtures, np.full(tree.state_count, size))
        mixtures = reestimate(mixtures, gather(mixtures, by_root), ROOT_TAU)
    return mixtures


def _handed_down(node: Node, mixture: Mixtures, stats: Stats) -> Iterator[tuple[int, Mixtures]]:
    """Each leaf with its mixture, when a node's is the prior for those of its children."""
    if not isinstance(node, Branch):
        yield node, mixture
        return
    by_state = stats.moments.reshape(len(stats.stays), len(mixture.weights), -1)
    for child in (node.yes, node.no):
        below = replace(stats, moments=by_state[list(leaves(child))].sum(axis=0))
        adapted = reestimate(mixture, below, NODE_TAU) if below.occupancy.any() else mixture
        yield from _handed_down(child, adapted, stats)


def _one_state(parts: Mixtures, shares: Sequence[float], size: int | None = None) -> Mixtures:
    weights = parts.weights * np.array(shares)[parts.owners]
    kept = np.sort(np.argsort(-weights, kind="stable")[:size])
    weights = np.maximum(weights[kept], 1e-5)
    offsets = np.array([0, len(kept)])
    return Mixtures(offsets, weights / weights.sum(), parts.means[kept], parts.variances[kept])
