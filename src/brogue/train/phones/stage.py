"""A model with its aligned corpus, and the moves that every stage of training is made of."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, takewhile
from typing import Any, Self

import numpy as np

from brogue.acoustic.features.base import FRAMES_PER_SECOND
from brogue.acoustic.features.mfcc import Mfcc
from brogue.errors import BrogueError
from brogue.lexicon import Lexicon
from brogue.model import Model
from brogue.train.estimate.alignment import Alignment
from brogue.train.estimate.shard import Shard, gather, realign
from brogue.train.estimate.update import estimate_durations, reestimate
from brogue.train.estimate.verification import verified
from brogue.train.workspace import Workspace
from brogue.util.ragged import Ragged

PRIOR_FRAMES = 20.0  # keeps a Gaussian with little data near the one that it came from

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class ProjectedShard(Shard):
    """Only static features are stored. Projecting them is cheap, and the projection changes."""

    front_end: Mfcc = field(default_factory=Mfcc)

    @property
    def statics(self) -> Ragged:
        return super().features

    @property
    def features(self) -> Ragged:
        return Ragged.from_rows([self.front_end.project(rows) for rows in self.statics])


@dataclass(frozen=True, eq=False)
class Stage:
    model: Model
    shards: Sequence[Shard]  # of static features

    @property
    def front_end(self) -> Mfcc:
        assert isinstance(self.model.front_end, Mfcc)
        return self.model.front_end

    @property
    def corpus(self) -> list[ProjectedShard]:
        return [ProjectedShard(**vars(one), front_end=self.front_end) for one in self.shards]

    @property
    def occupancy(self) -> np.ndarray:
        """The frames aligned to each state."""
        states = self.model.tree.state_count
        alignments = [shard.aligned for shard in self.shards]
        return np.sum([np.bincount(one.visits.values, one.frames, states) for one in alignments], 0)

    def with_model(self, **changes: Any) -> Self:
        return replace(self, model=replace(self.model, **changes))

    def with_alignments(self, alignments: Sequence[Alignment | None]) -> Self:
        pairs = zip(self.shards, alignments, strict=True)
        return replace(self, shards=[replace(shard, alignment=one) for shard, one in pairs])

    def sample(self, minutes: float) -> Self:
        """With just enough of the first shards to hold this much audio."""
        frames = accumulate(len(shard.features.values) for shard in self.shards)
        too_few = takewhile(lambda count: count < minutes * 60 * FRAMES_PER_SECOND, frames)
        return replace(self, shards=self.shards[: len(list(too_few)) + 1])

    def realigned(self) -> Self:
        return self.with_alignments([one.alignment for one in realign(self.model, self.corpus)])

    def verified(self, workspace: Workspace) -> Self:
        """Aligned, and from now on without the transcripts that do not fit."""
        pairs = zip(self.shards, verified(self.model, self.corpus, workspace), strict=True)
        shards = [replace(old, alignment=new.aligned, left_out=new.left_out) for old, new in pairs]
        return replace(self, shards=shards)

    def reestimated(self, passes: int = 1) -> Self:
        if not self.occupancy.any():
            raise BrogueError("no recording is long enough for its words: check the transcripts")
        mixtures, corpus = self.model.mixtures, self.corpus
        for _ in range(passes):
            stats = gather(mixtures, corpus)
            mixtures = reestimate(mixtures, stats, PRIOR_FRAMES)
        log.debug("log likelihood %.3f a frame", stats.log_likelihood / stats.occupancy.sum())
        return self.with_model(scorer=mixtures, durations=estimate_durations(stats))

    def then(self, workspace: Workspace, name: str, work: Callable[[Self], Self]) -> Self:
        """The stage after `work`, which is skipped if an earlier run finished it."""

        def storable_result() -> tuple[Model, list[Alignment | None]]:
            log.info("Training: %s", name)
            done = work(self)
            # The lexicon never changes, and is slow to store.
            return replace(done.model, lexicon=Lexicon()), [one.alignment for one in done.shards]

        model, alignments = workspace.step(name.replace(" ", "-"), storable_result)
        model = replace(model, lexicon=self.model.lexicon)
        return replace(self, model=model).with_alignments(alignments)
