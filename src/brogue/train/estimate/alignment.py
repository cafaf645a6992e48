"""Forced alignment: a search through the graph of a transcript."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from brogue.acoustic.hmm.context import SILENCE, contexts_of
from brogue.acoustic.hmm.tree import ContextTree
from brogue.language.automaton import WordAutomaton
from brogue.model import Model
from brogue.search import Path
from brogue.search.graph import Graph
from brogue.util.ragged import Ragged, offsets_of
from brogue.util.storage import storable

Transcripts = Sequence[Sequence[str]]
BEAMS = (12.0, 60.0)  # the second is for utterances that the first loses


@storable("Alignment")
@dataclass(frozen=True, eq=False)
class Alignment:
    """Visits to tied states, for a run of utterances. One that failed to align has none."""

    visits: Ragged  # the states, a row for each utterance
    frames: np.ndarray  # how long each visit lasts
    starts_word: np.ndarray  # for each visit; silence counts as a word
    lengths: np.ndarray  # frames in each utterance, aligned or not

    @classmethod
    def from_paths(cls, paths: Sequence[Path | None], lengths: np.ndarray) -> Self:
        none = np.empty(0, np.int32)
        visits = [path.visits if path else (none, none) for path in paths]
        segments = [np.diff(path.boundaries) if path else none for path in paths]
        states = Ragged.from_rows([row for row, _ in visits])
        frames = np.concatenate([row for _, row in visits])
        starts_word = np.isin(offsets_of(frames)[:-1], offsets_of(np.concatenate(segments)))
        return cls(states, frames, starts_word, lengths)

    @property
    def aligned(self) -> np.ndarray:
        return self.visits.lengths > 0

    @property
    def states(self) -> np.ndarray:
        """The state of every frame, or -1 in an utterance that failed."""
        return self.by_frame(self.visits.values)

    def by_frame(self, values: np.ndarray) -> np.ndarray:
        """Spread an integer for each visit over its frames, with -1 in failed utterances."""
        spread = np.full(self.lengths.sum(), -1, np.int32)
        spread[np.repeat(self.aligned, self.lengths)] = np.repeat(values, self.frames)
        return spread

    def contexts(self, tree: ContextTree) -> tuple[np.ndarray, np.ndarray]:
        """The context of each unit that was spoken, and for each visit its row among those."""
        unit, position = tree.owners[self.visits.values].T
        first = position == 0
        units = Ragged(unit[first], offsets_of(first)[self.visits.offsets])
        return contexts_of(units, self.starts_word[first], len(tree.units)), np.cumsum(first) - 1

    def retied(self, old: ContextTree, new: ContextTree) -> Self:
        """The same alignment in the states of another tree over the same units."""
        contexts, row = self.contexts(old)
        states = new.states(contexts)[row, old.owners[self.visits.values, 1]]
        return replace(self, visits=Ragged(states, self.visits.offsets))


def forced_paths(
    model: Model, features: Ragged, transcripts: Transcripts, left_out: Collection[int] = ()
) -> Iterator[Path | None]:
    """The best path through each transcript, with its states, or None if it cannot be followed."""
    graph = model.compile(WordAutomaton.from_transcripts(transcripts))
    for row, states in enumerate(states_in_reach(graph, model.tree.state_count)):
        beams = () if row in left_out else BEAMS
        yield best_path(
            model, graph, features[row], beams, start=row, states=states, traces_states=True
        )


def align_evenly(model: Model, lengths: np.ndarray, transcripts: Transcripts) -> Alignment:
    """For a flat start: share each utterance's frames equally among its states."""
    rows, frames, starts_word = [], [], []
    for length, words in zip(lengths, transcripts, strict=True):
        spoken = [model.lexicon.pronunciations(word)[0].phones for word in words]
        by_word = [
            np.array([state for unit in units for state in model.tree.roots[unit]])
            for units in [(SILENCE,), *spoken, (SILENCE,)]
        ]
        states = np.concatenate(by_word)
        count = len(states) if len(states) <= length else 0
        rows.append(states[:count])
        frames.append(np.diff(np.linspace(0, length, count + 1).astype(np.int32)))
        starts_word.append(np.concatenate([np.arange(len(word)) == 0 for word in by_word])[:count])
    visits = Ragged.from_rows(rows)
    return Alignment(visits, np.concatenate(frames), np.concatenate(starts_word), lengths)


def best_path(
    model: Model, graph: Graph, features: np.ndarray, beams: Sequence[float], **how: Any
) -> Path | None:
    """With the first of the beams that keeps a path to the graph's end."""
    for beam in beams if len(features) else ():
        options = replace(model.decoder_options, beam=beam, lattice_beam=0.0)
        if paths := model.search(graph, features, decoder_options=options, **how).finish():
            return paths[0]
    return None


def states_in_reach(graph: Graph, state_count: int) -> Iterator[np.ndarray]:
    """For each start, the tied states that its transcript can use: only they need scoring."""
    start_of = graph.start_of_each_arc()
    used = np.zeros((len(graph.starts) + 1, state_count), bool)
    emits = graph.arcs["state"] >= 0
    used[start_of[emits], graph.arcs["state"][emits]] = True
    return map(np.flatnonzero, used[:-1])
