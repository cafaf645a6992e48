"""Phones without context, from a flat start."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from brogue.acoustic.features.mfcc import Mfcc
from brogue.acoustic.hmm.context import SILENCE
from brogue.acoustic.hmm.durations import Durations
from brogue.acoustic.hmm.tree import ContextTree
from brogue.acoustic.mixtures import Mixtures
from brogue.lexicon import Lexicon
from brogue.model import Model
from brogue.train.estimate.alignment import align_evenly
from brogue.train.estimate.shard import Shard
from brogue.train.estimate.update import split
from brogue.train.phones.settings import TRAINING_OPTIONS, supported
from brogue.train.phones.stage import Stage

STATES_PER_PHONE = 3
SAMPLE_MINUTES = 28  # plenty for so few states
ROUNDS = (1, 1, 1, 1, 1, 2, 2, 2, 4, 4, 8)  # each aligns, then grows the mixtures to this size


def flat_start(front_end: Mfcc, lexicon: Lexicon, shards: Sequence[Shard]) -> Stage:
    """Every state is the one Gaussian that fits all speech. An unheard phone stays so."""
    tree = ContextTree.without_context(dict.fromkeys((SILENCE, *lexicon.phones), STATES_PER_PHONE))
    frames = front_end.project(max((shard.features.values for shard in shards), key=len))
    mixtures = Mixtures.single(frames.mean(axis=0)[None], frames.var(axis=0)[None] + 1e-6)
    mixtures = mixtures.select(np.zeros(tree.state_count, int))
    durations = Durations.neutral(tree.state_count)
    return Stage(Model(front_end, tree, durations, mixtures, lexicon, TRAINING_OPTIONS), shards)


def train_monophones(stage: Stage) -> Stage:
    sample = stage.sample(SAMPLE_MINUTES)
    evenly = [
        align_evenly(stage.model, shard.features.lengths, shard.transcripts)
        for shard in sample.shards
    ]
    sample = sample.with_alignments(evenly).reestimated()
    for size in ROUNDS:
        sample = grown(sample.realigned(), size, passes=1 if size == 1 else 2)
    return replace(stage, model=sample.model).realigned()


def grown(stage: Stage, size: int, passes: int) -> Stage:
    """With up to `size` Gaussians in each state."""
    mixtures = split(stage.model.mixtures, supported(size, stage.occupancy))
    return stage.with_model(scorer=mixtures).reestimated(passes)
