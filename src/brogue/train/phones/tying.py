"""From an aligned corpus to a new projection, a new context tree and mixtures for its leaves."""

from dataclasses import replace
from functools import partial

import numpy as np

from brogue.acoustic.hmm.context import LEFT, RIGHT
from brogue.acoustic.hmm.durations import Durations
from brogue.acoustic.hmm.growing import Cluster, Grower, Leaf
from brogue.acoustic.hmm.polyphones import TreeStatistics
from brogue.acoustic.hmm.questions import questions_about
from brogue.acoustic.hmm.tree import ContextTree
from brogue.acoustic.mixtures import Mixtures
from brogue.train.estimate.alignment import Alignment
from brogue.train.estimate.polyphones import from_codebook, gather_polyphones
from brogue.train.estimate.shard import Shard
from brogue.train.estimate.update import split
from brogue.train.phones.front_end import fit_projection
from brogue.train.phones.monophones import STATES_PER_PHONE, flat_start, grown
from brogue.train.phones.settings import Settings
from brogue.train.phones.stage import Stage
from brogue.util.parallel import each

PROJECTION_MINUTES = 115
CODEBOOK_MINUTES = 85
CODEBOOK_SIZES = (1, 2, 4, 8, 16, 32, 64)
MIN_LEAF_FRAMES = 100


def count_contexts(stage: Stage, settings: Settings) -> Stage:
    """Untie the states, in a new projection, and keep what a tree is grown from."""
    front_end = fit_projection(stage.sample(PROJECTION_MINUTES), settings)
    model = flat_start(front_end, stage.model.lexicon, stage.shards).model
    untied = replace(_retied(stage, model.tree), model=model)
    sample = untied.sample(CODEBOOK_MINUTES)
    for size in CODEBOOK_SIZES:
        sample = grown(sample, size, passes=1 if size == 1 else 2)
    codebooks = sample.model.mixtures
    questions = questions_about(model.tree.units[1:], _sounds(codebooks)[1:])
    if not settings.polyphones:
        questions = tuple(question for question in questions if question.slot in (LEFT, RIGHT))
    counts = gather_polyphones(model.tree, codebooks, untied.corpus)
    return untied.with_model(tree_statistics=TreeStatistics(codebooks, questions, counts))


def tie_states(stage: Stage, settings: Settings) -> Stage:
    """Grow the tree. Each leaf starts from the Gaussians of its codebook that it used most."""
    statistics = stage.model.tree_statistics
    assert statistics is not None, "count the contexts first"
    tree, leaves = _grow(stage.model.tree, statistics, settings.state_count(stage.occupancy.sum()))
    frames = [leaf.cluster.frames.sum(axis=0) for leaf in leaves]
    sizes = settings.mixture_sizes(np.array([row.sum() for row in frames], float))
    starts = [
        from_codebook(statistics.codebooks, leaf.origin, row, size)
        for leaf, row, size in zip(leaves, frames, sizes, strict=True)
    ]
    mixtures = split(Mixtures.joined(starts), sizes)
    durations = Durations.neutral(tree.state_count)
    return _retied(stage, tree).with_model(tree=tree, scorer=mixtures, durations=durations)


def _grow(
    untied: ContextTree, statistics: TreeStatistics, states: int
) -> tuple[ContextTree, list[Leaf]]:
    clusters = [
        Cluster(*statistics.counts.table(statistics.codebooks, root))
        for root in range(untied.state_count)
    ]
    # Silence sounds the same in any context, and contexts for it would swell every graph.
    clusters[:STATES_PER_PHONE] = [
        Cluster(contexts[:1], frames.sum(axis=0, keepdims=True)[: len(contexts)])
        for contexts, frames in clusters[:STATES_PER_PHONE]
    ]
    roots, leaves = Grower(untied, statistics.questions, MIN_LEAF_FRAMES).grow(clusters, states)
    return untied.with_leaves(roots.__getitem__), leaves


def _sounds(codebooks: Mixtures) -> np.ndarray:
    """The mean features of each state of each unit."""
    means = np.add.reduceat(codebooks.weights[:, None] * codebooks.means, codebooks.offsets[:-1])
    return means.reshape(-1, STATES_PER_PHONE, codebooks.dimension)


def _retied(stage: Stage, tree: ContextTree) -> Stage:
    return stage.with_alignments(list(each(partial(_retie, stage.model.tree, tree), stage.shards)))


def _retie(old: ContextTree, new: ContextTree, shard: Shard) -> Alignment:
    return shard.aligned.retied(old, new)
