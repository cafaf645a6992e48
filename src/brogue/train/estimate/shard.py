"""A corpus in pieces that threads, or a cluster's workers, align and count one at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from brogue.acoustic.features.base import FrontEnd
from brogue.acoustic.mixtures import Mixtures
from brogue.corpus import Utterance, shards
from brogue.model import Model
from brogue.train.estimate.alignment import Alignment, align
from brogue.train.estimate.stats import Stats, accumulate
from brogue.train.workspace import Workspace, identity
from brogue.util.parallel import each, total
from brogue.util.ragged import Ragged

SHARD_SECONDS = 900
MIN_SHARDS = 4  # so that a small corpus keeps several cores busy too


@dataclass(frozen=True, eq=False)
class Shard:
    """Light enough to send to a worker: the features stay on disk."""

    transcripts: tuple[tuple[str, ...], ...]
    origins: tuple[str, ...]  # where each utterance is listed, for messages
    workspace: Workspace
    alignment: Alignment | None = None

    @classmethod
    def of(
        cls, utterances: Sequence[Utterance], workspace: Workspace, compute: Callable[[], Ragged]
    ) -> Self:
        """Store the utterances' features, unless `workspace` has them from an earlier run."""
        workspace.rows("features", compute)
        transcripts = tuple(utterance.words for utterance in utterances)
        return cls(transcripts, tuple(utterance.origin for utterance in utterances), workspace)

    @property
    def features(self) -> Ragged:
        return self.workspace.stored_rows("features")

    @property
    def aligned(self) -> Alignment:
        assert self.alignment is not None, "align the shard first"
        return self.alignment


def split_corpus(utterances: Sequence[Utterance]) -> list[list[Utterance]]:
    seconds = sum(utterance.duration for utterance in utterances)
    return shards(utterances, min(SHARD_SECONDS, seconds / MIN_SHARDS + 1))


def prepare(utterances: Sequence[Utterance], front_end: FrontEnd, space: Workspace) -> list[Shard]:
    work = partial(_prepare, front_end, space)
    return list(each(work, split_corpus(utterances), label="Computing features"))


def realign(model: Model, corpus: Sequence[Shard]) -> list[Shard]:
    return list(each(partial(_realign, model), corpus, label="Aligning"))


def gather(mixtures: Mixtures, corpus: Sequence[Shard]) -> Stats:
    return total(partial(_gather, mixtures), corpus)


def unaligned(corpus: Sequence[Shard]) -> list[str]:
    """Where the utterances that failed to align are listed."""
    return [shard.origins[i] for shard in corpus for i in np.flatnonzero(~shard.aligned.aligned)]


def _prepare(front_end: FrontEnd, workspace: Workspace, part: list[Utterance]) -> Shard:
    def compute() -> Ragged:
        return Ragged.from_rows([front_end(one.samples(front_end.sample_rate)) for one in part])

    return Shard.of(part, workspace.inside(identity(part), front_end), compute)


def _realign(model: Model, shard: Shard) -> Shard:
    return replace(shard, alignment=align(model, shard.features, shard.transcripts))


def _gather(mixtures: Mixtures, shard: Shard) -> Stats:
    return accumulate(mixtures, shard.features.values, shard.aligned)
