"""Align each utterance of a corpus, whatever happens to the others."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from brogue.align.intervals import Interval, intervals
from brogue.corpus import Utterance, shards
from brogue.errors import BrogueError, some
from brogue.model import Model
from brogue.train.estimate.verification import Verifier
from brogue.util.parallel import each

BATCH_SECONDS = 120  # of audio whose transcripts are compiled together
# Beams and most tokens. A stretch that fits badly may be only where the first search lost its
# place, so the second is wide enough to find it again after sentences that one side lacks.
LIMITS = ((400.0, 1500), (1e5, 12_000))
LOST_SECONDS = 12  # a shorter stretch is not worth the second search


@dataclass(frozen=True)
class Aligned:
    """An utterance with the times of its words and phones."""

    utterance: Utterance
    words: list[Interval]  #: In seconds from the start of the audio file
    phones: list[Interval]
    complaint: str | None = None  #: About stretches in which the transcript does not fit


@dataclass(frozen=True)
class Failure:
    """An utterance that could not be aligned, and why."""

    utterance: Utterance
    complaint: str


def align_corpus(
    model: Model, utterances: Sequence[Utterance], *, force: bool = False
) -> Iterator[Aligned | Failure]:
    """Align each utterance in turn. A transcript that fits badly is a `Failure`, unless `force`."""
    batches = shards(utterances, BATCH_SECONDS)
    for outcomes in each(partial(_align_batch, model, force), batches, label="Aligning"):
        yield from outcomes


def _align_batch(model: Model, force: bool, batch: list[Utterance]) -> list[Aligned | Failure]:
    known = [[word for word in one.words if word in model.lexicon] for one in batch]
    verifier = Verifier(model, known, training=False)
    outcomes: list[Aligned | Failure] = []
    for row, utterance in enumerate(batch):
        try:
            outcomes.append(_align(model, verifier, row, utterance, force))
        except BrogueError as error:
            outcomes.append(Failure(utterance, str(error)))
    return outcomes


def _align(model: Model, verifier: Verifier, row: int, clip: Utterance, force: bool) -> Aligned:
    if unknown := [word for word in dict.fromkeys(clip.words) if word not in model.lexicon]:
        raise BrogueError(f"no pronunciation for {some(unknown)}: give one with --lexicon")
    if not clip.words:
        return Aligned(clip, [], [])
    features = model.front_end(clip.samples(model.front_end.sample_rate))
    for beam, max_active in LIMITS:
        fit = verifier.fit(row, features, beam=beam, max_active=max_active)
        if fit and (np.diff(fit.bad_stretches(model.frame_seconds)) < LOST_SECONDS).all():
            break
    if not fit:
        raise BrogueError(
            "the audio ends before the transcript does: check that they belong together"
        )
    if fit.is_bad and not force:
        raise BrogueError("the transcript does not fit the audio: correct it, or use --force")
    stretches = fit.bad_stretches(model.frame_seconds) + clip.start
    places = some(f"{begin:.0f}–{end:.0f} s" for begin, end in stretches)
    complaint = f"aligned, but check the transcript at {places}" if places else None
    return Aligned(clip, *intervals(model, fit.path, clip.start, clip.duration), complaint)
