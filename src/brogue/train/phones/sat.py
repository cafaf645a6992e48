"""Speaker-adaptive training (SAT): Gaussians for features that fMLLR has fitted to each speaker."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from brogue.acoustic.features.mfcc import Mfcc
from brogue.acoustic.features.transformed import affine
from brogue.acoustic.mixtures import Mixtures
from brogue.train.estimate.fmllr import Fmllr
from brogue.train.estimate.shard import gather
from brogue.train.estimate.update import reestimate
from brogue.train.phones.stage import PRIOR_FRAMES, ProjectedShard, Stage
from brogue.util.parallel import each
from brogue.util.ragged import Ragged

ROUNDS = 2  # of new transforms, and then new Gaussians
PASSES = 2
MIN_FRAMES = 1500  # of speech, for a speaker to get a transform
MAX_FRAMES = 15_000


class _Row(NamedTuple):
    shard: int
    row: int


@dataclass(frozen=True, eq=False)
class _TransformedShard(ProjectedShard):
    transforms: Sequence[np.ndarray | None] = ()  # for each row

    @property
    def features(self) -> Ragged:
        features = super().features
        for rows, transform in zip(features, self.transforms, strict=True):
            if transform is not None:
                rows[:] = affine(transform, rows)
        return features


def train_sat(stage: Stage, speakers: Sequence[str]) -> Mixtures | None:
    """`speakers` has one for each row of the stage. None if none of them says enough."""
    labels = iter(speakers)
    by_shard = [[*islice(labels, len(shard.transcripts))] for shard in stage.shards]
    if not (samples := _samples(stage, by_shard)):
        return None
    mixtures = stage.model.mixtures
    transforms = dict.fromkeys(samples, Fmllr.identity(mixtures))
    for _ in range(ROUNDS):
        jobs = (
            (transforms[speaker], [_aligned_statics(stage, row) for row in rows])
            for speaker, rows in samples.items()
        )
        improve = partial(_improved, Fmllr(mixtures), stage.front_end)
        transforms = dict(zip(samples, each(improve, jobs, label="Fitting speakers"), strict=True))
        corpus = [
            _TransformedShard(**vars(shard), transforms=[transforms.get(one) for one in own])
            for shard, own in zip(stage.corpus, by_shard, strict=True)
        ]
        for _ in range(PASSES):
            mixtures = reestimate(mixtures, gather(mixtures, corpus), PRIOR_FRAMES)
    return mixtures


def _samples(stage: Stage, by_shard: list[list[str]]) -> dict[str, list[_Row]]:
    """The first rows of each speaker who says enough."""
    rows: dict[str, list[_Row]] = defaultdict(list)
    frames: dict[str, int] = defaultdict(int)
    is_speech = stage.model.tree.owners[:, 0] > 0
    for number, (shard, speakers) in enumerate(zip(stage.shards, by_shard, strict=True)):
        visits = shard.aligned.visits
        spoken = Ragged(shard.aligned.frames * is_speech[visits.values], visits.offsets)
        for row, (speaker, lengths) in enumerate(zip(speakers, spoken, strict=True)):
            if len(lengths) and frames[speaker] < MAX_FRAMES:
                rows[speaker].append(_Row(number, row))
                frames[speaker] += lengths.sum()
    return {speaker: own for speaker, own in rows.items() if frames[speaker] >= MIN_FRAMES}


def _aligned_statics(stage: Stage, at: _Row) -> tuple[np.ndarray, np.ndarray]:
    shard = stage.shards[at.shard]
    visits = shard.aligned.visits
    frames = Ragged(shard.aligned.frames, visits.offsets)
    states = np.repeat(visits[at.row], frames[at.row])
    return np.array(shard.features[at.row]), stage.model.speech_only(states)


def _improved(
    fmllr: Fmllr, front_end: Mfcc, job: tuple[np.ndarray, list[tuple[np.ndarray, np.ndarray]]]
) -> np.ndarray:
    transform, clips = job
    features = np.concatenate([front_end.project(statics) for statics, _ in clips])
    return fmllr.improved(transform, features, np.concatenate([states for _, states in clips]))
