"""Polyphone decision tree specialization: fit the context tree itself to new speakers."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from brogue.acoustic.hmm.context import SILENCE
from brogue.acoustic.hmm.growing import Cluster
from brogue.acoustic.hmm.tree import ContextTree, Node
from brogue.acoustic.mixtures import Mixtures
from brogue.adapt import mllr
from brogue.adapt.leaves import inherited, reweighted
from brogue.adapt.regrowing import NodeStatistics, Regrower
from brogue.model import Model
from brogue.train.estimate.polyphones import gather_polyphones
from brogue.train.estimate.shard import Shard, gather
from brogue.train.estimate.update import reestimate

CODEBOOK_TAU = 5.0
CODEBOOK_PASSES = 2


def specialized(model: Model, corpus: Sequence[Shard]) -> tuple[Model, list[Shard]]:
    """Regrow the tree for an aligned corpus, which comes back in the new tree's states.

    A new leaf keeps the Gaussians of the old ones that it draws on, and learns weights for them.
    """
    native = model.tree_statistics
    assert native is not None, "only polyphone models have a tree to specialize"
    codebooks = _adapted_codebooks(native.codebooks, model.tree, corpus)
    new = gather_polyphones(model.tree, codebooks, corpus)
    regrower, roots = Regrower(model.tree, native.questions), _untied(model.tree)

    def regrown(root: int) -> Node:
        unit, position = roots.owners[root]
        node = model.tree.roots[roots.units[unit]][position]
        if roots.units[unit] == SILENCE:  # sounds the same in any context
            return regrower.kept(node)
        clusters = (Cluster(*counts.table(codebooks, root)) for counts in (native.counts, new))
        return regrower.regrown(node, NodeStatistics(*clusters))

    tree = roots.with_leaves(regrown)
    corpus = retied(corpus, model.tree, tree)
    mixtures = Mixtures.joined([inherited(model.mixtures, shares) for shares in regrower.ancestry])
    mixtures = reweighted(mixtures, gather(mixtures, corpus), regrower.is_new)
    nearest = np.array([max(shares, key=shares.__getitem__) for shares in regrower.ancestry])
    durations = model.durations.select(nearest)
    return replace(model, tree=tree, scorer=mixtures, durations=durations), corpus


def retied(corpus: Sequence[Shard], old: ContextTree, new: ContextTree) -> list[Shard]:
    return [replace(shard, alignment=shard.aligned.retied(old, new)) for shard in corpus]


def _untied(tree: ContextTree) -> ContextTree:
    """A state for each root."""
    return ContextTree.without_context({unit: len(nodes) for unit, nodes in tree.roots.items()})


def _adapted_codebooks(native: Mixtures, tree: ContextTree, corpus: Sequence[Shard]) -> Mixtures:
    """Each Gaussian moves but keeps its number, so old and new counts can still be added.

    Left where they were, a few would take all the accented frames, whatever their context.
    """
    roots = _untied(tree)
    by_root = retied(corpus, tree, roots)
    codebooks = prior = mllr.transformed(native, roots, gather(native, by_root))
    for _ in range(CODEBOOK_PASSES):
        codebooks = reestimate(prior, gather(codebooks, by_root), CODEBOOK_TAU)
    return codebooks
