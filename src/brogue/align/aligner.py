"""Align each utterance of a corpus, whatever happens to the others."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from brogue.align.fit import Fit, decoy_states
from brogue.align.intervals import Interval, intervals
from brogue.corpus import Utterance, shards
from brogue.errors import BrogueError, some
from brogue.language.automaton import WordAutomaton
from brogue.model import Model
from brogue.search import DecoderOptions, Path, Search
from brogue.search.graph import Graph
from brogue.util.parallel import each

BATCH_SECONDS = 120  # of audio whose transcripts are compiled together
# Beams and most tokens. A stretch that fits badly may be only where the first search lost its
# place, so the second is wide enough to find it again after sentences that one side lacks.
LIMITS = ((400.0, 1500), (1e5, 12_000))
LOST_SECONDS = 12  # a shorter stretch is not worth the second search


@dataclass(frozen=True)
class Aligned:
    utterance: Utterance
    words: list[Interval]  # in seconds from the start of the audio file
    phones: list[Interval]
    complaint: str | None = None  # about stretches in which the transcript does not fit


@dataclass(frozen=True)
class Failure:
    utterance: Utterance
    complaint: str


def align_corpus(
    model: Model, utterances: Sequence[Utterance], *, force: bool = False
) -> Iterator[Aligned | Failure]:
    """In the utterances' order. A transcript that fits badly is a `Failure`, unless `force`."""
    batches = shards(utterances, BATCH_SECONDS)
    for outcomes in each(partial(_align_batch, model, force), batches, label="Aligning"):
        yield from outcomes


def _align_batch(model: Model, force: bool, batch: list[Utterance]) -> list[Aligned | Failure]:
    known = [[word for word in one.words if word in model.lexicon] for one in batch]
    graph = model.compile(WordAutomaton.from_transcripts(known))
    outcomes: list[Aligned | Failure] = []
    for start, utterance in enumerate(batch):
        try:
            outcomes.append(_align(model, graph, start, utterance, force))
        except BrogueError as error:
            outcomes.append(Failure(utterance, str(error)))
    return outcomes


def _align(model: Model, graph: Graph, start: int, utterance: Utterance, force: bool) -> Aligned:
    if unknown := [word for word in dict.fromkeys(utterance.words) if word not in model.lexicon]:
        raise BrogueError(f"no pronunciation for {some(unknown)}: give one with --lexicon")
    if not utterance.words:
        return Aligned(utterance, [], [])
    features = model.front_end(utterance.samples(model.front_end.sample_rate))
    path, fit = _best_path(model, graph, start, features)
    if fit.is_bad and not force:
        raise BrogueError("the transcript does not fit the audio: correct it, or use --force")
    stretches = fit.bad_stretches() + utterance.start
    places = some(f"{begin:.0f}–{end:.0f} s" for begin, end in stretches)
    complaint = f"aligned, but check the transcript at {places}" if places else None
    return Aligned(
        utterance, *intervals(model, path, utterance.start, utterance.duration), complaint
    )


def _best_path(model: Model, graph: Graph, start: int, features: np.ndarray) -> tuple[Path, Fit]:
    for beam, max_active in LIMITS:
        decoder_options = replace(
            model.decoder_options, beam=beam, max_active=max_active, lattice_beam=0.0
        )
        found = _search(model, graph, start, features, decoder_options)
        if found and (np.diff(found[1].bad_stretches()) < LOST_SECONDS).all():
            break
    if not found:
        raise BrogueError(
            "the audio ends before the transcript does: check that they belong together"
        )
    return found


def _search(
    model: Model, graph: Graph, start: int, features: np.ndarray, decoder_options: DecoderOptions
) -> tuple[Path, Fit] | None:
    search = Search(graph, model.durations, decoder_options, start=start, traces_states=True)
    decoy = Search(
        graph, model.durations, replace(model.decoder_options, lattice_beam=0.0), start=start
    )
    swapped = decoy_states(model.tree)
    for scores in model.scorer.start()(features, last=True) if len(features) else ():
        search.advance(scores)
        decoy.advance(scores[:, swapped])
    paths, decoy_path = search.finish(), decoy.best_so_far()
    return (paths[0], Fit.of(model, paths[0], decoy_path)) if paths and decoy_path else None
