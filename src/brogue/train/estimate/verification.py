"""Whether a transcript fits its audio: the one check of `align`, `adapt` and the trainers.

A forced path always exists, and what it costs depends on the model, the accent and the line. So,
as in utterance verification, it is compared with an anti-model: the same transcript with every
phone's sound swapped for another's. Right words cost far less than that, and wrong ones as much.
"""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from brogue.acoustic.hmm.tree import ContextTree
from brogue.acoustic.mixtures import Mixtures
from brogue.acoustic.network import Network
from brogue.corpus import Utterance
from brogue.errors import BrogueError
from brogue.language.automaton import WordAutomaton
from brogue.model import Model
from brogue.search import Path, Search
from brogue.train.estimate.alignment import BEAMS, Alignment, states_in_reach
from brogue.train.estimate.projection import rows_by_class
from brogue.train.estimate.shard import Shard, prepare
from brogue.train.workspace import Workspace, identity
from brogue.util.parallel import each

# Of the anti-model's cost. Gaussians pay for an accent even on right words; a network hardly does.
MAX_RATIO: dict[type, float] = {Mixtures: 0.78, Network: 0.65}
TRAINING_MARGIN = 0.06  # more than that, as the speech that a model hears worst teaches it most
SLACK = 3.0  # so that a pause, where both cost next to nothing, fits
WINDOW_SECONDS = 5.0

log = logging.getLogger(__name__)


class Fit(NamedTuple):
    path: Path
    excess: np.ndarray  # what the path has cost by each frame, beyond what right words may

    @property
    def is_bad(self) -> bool:
        return bool(self.path.words and self.excess[-1] > SLACK)

    def bad_stretches(self, frame_seconds: float) -> np.ndarray:
        """Rows of start and end times."""
        excess, window = self.excess, round(WINDOW_SECONDS / frame_seconds)
        starts = np.flatnonzero(excess[window:] - excess[:-window] > WINDOW_SECONDS * SLACK)
        runs = np.split(starts, np.flatnonzero(np.diff(starts) > window) + 1)
        stretches = [(run[0], run[-1] + window) for run in runs if len(run)]
        return np.reshape(stretches, (-1, 2)) * frame_seconds


class Verifier:
    """Aligns some transcripts. One for `training` forgives more, and scores only their states."""

    def __init__(self, model: Model, transcripts: Sequence[Sequence[str]], training: bool) -> None:
        self._model, self._anti = model, _anti_states(model.tree)
        self._graph = model.compile(WordAutomaton.from_transcripts(transcripts))
        self._ratio = MAX_RATIO[type(model.scorer)] + TRAINING_MARGIN * training
        self._reach = [*states_in_reach(self._graph, len(self._anti))] if training else None

    def fit(self, row: int, features: np.ndarray, **limits: Any) -> Fit | None:
        """None if no path within the search's `limits` reaches the transcript's end."""
        model, options = self._model, replace(self._model.decoder_options, lattice_beam=0.0)
        own = self._reach[row] if self._reach else np.arange(len(self._anti))
        # The other side's states are scored too, as costs count from each frame's best score.
        scored, swapped = (
            np.append(first, np.setdiff1d(second, first))
            for first, second in ((own, self._anti[own]), (self._anti[own], own))
        )
        columns = np.argsort(scored)[np.searchsorted(np.sort(scored), swapped)]
        states = scored if self._reach else None
        search = partial(Search, self._graph, model.durations, start=row, states=states)
        forced, anti = search(replace(options, **limits), traces_states=True), search(options)
        for scores in model.scorer.start(states)(features, last=True) if len(features) else ():
            forced.advance(scores)
            anti.advance(scores[:, columns])
        paths, anti_path = forced.finish(), anti.best_so_far()
        if not (paths and anti_path):
            return None
        return Fit(paths[0], _running_cost(paths[0]) - self._ratio * _running_cost(anti_path))


def verified(model: Model, corpus: Sequence[Shard], workspace: Workspace) -> list[Shard]:
    """The corpus aligned, with the transcripts that do not fit named and left out from now on."""
    alignments = workspace.step(
        "verified", lambda: [*each(partial(_alignment, model), corpus, label="Verifying")]
    )
    corpus = [
        replace(shard, alignment=one, left_out=frozenset(np.flatnonzero(~one.aligned).tolist()))
        for shard, one in zip(corpus, alignments, strict=True)
    ]
    unfit = [shard.origins[row] for shard in corpus for row in sorted(shard.left_out)]
    for origin in unfit:
        log.warning("%s: left out, as the transcript does not fit the audio", origin)
    if 2 * len(unfit) > (count := sum(len(shard.origins) for shard in corpus)):
        raise BrogueError(
            f"only {count - len(unfit)} of {count} transcripts fit their audio: "
            "check that they are on the right rows, and in the model's language"
        )
    return corpus


def fitting(model: Model, utterances: Sequence[Utterance], workspace: Workspace) -> list[Utterance]:
    """The utterances that `verified` keeps. Their features stay in the workspace."""
    corpus = prepare(utterances, model.front_end, workspace)
    corpus = verified(model, corpus, workspace.inside(identity(utterances), model))
    return [*compress(utterances, (fits for shard in corpus for fits in shard.aligned.aligned))]


def _alignment(model: Model, shard: Shard) -> Alignment:
    verifier = Verifier(model, shard.transcripts, training=True)

    def path(row: int, features: np.ndarray) -> Path | None:
        fits = (verifier.fit(row, features, beam=beam) for beam in BEAMS)
        return next((fit.path for fit in fits if fit and not fit.is_bad), None)

    features = shard.features
    return Alignment.from_paths([path(*clip) for clip in enumerate(features)], features.lengths)


def _anti_states(tree: ContextTree) -> np.ndarray:
    """For each tied state, one from the same position in some other phone. Silence stays."""
    unit, position = tree.owners.T
    swapped = np.arange(tree.state_count)
    for _, states in rows_by_class(np.where(unit == 0, -1, position)):
        by_unit = states[np.argsort(unit[states], kind="stable")]
        swapped[by_unit] = np.roll(by_unit, len(by_unit) // 2)
    return swapped


def _running_cost(path: Path) -> np.ndarray:
    events = path.events
    frames, costs = np.append(events["frame"], path.frames), np.append(events["cost"], path.cost)
    return np.interp(np.arange(path.frames + 1), frames, costs)
