"""A corpus in pieces that threads, or a cluster's workers, align and count one at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from brogue.acoustic.features.base import FrontEnd
from brogue.acoustic.mixtures import Mixtures
from brogue.corpus import Utterance, shards
from brogue.model import Model
from brogue.train.estimate.alignment import Alignment, forced_paths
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
    left_out: frozenset[int] = frozenset()  # rows that are never aligned, learnt from or tested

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


def _prepare(front_end: FrontEnd, workspace: Workspace, part: list[Utterance]) -> Shard:
    def compute() -> Ragged:
        return Ragged.from_rows([front_end(one.samples(front_end.sample_rate)) for one in part])

    own = workspace.inside(identity(part), front_end)
    own.rows("features", compute)
    return Shard(tuple(one.words for one in part), tuple(one.origin for one in part), own)


def _realign(model: Model, shard: Shard) -> Shard:
    features = shard.features
    paths = forced_paths(model, features, shard.transcripts, shard.left_out)
    return replace(shard, alignment=Alignment.from_paths([*paths], features.lengths))


def _gather(mixtures: Mixtures, shard: Shard) -> Stats:
    return accumulate(mixtures, shard.features.values, shard.aligned)
