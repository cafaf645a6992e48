"""Everything that recognition needs, in one immutable object and one file."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from brogue.acoustic.base import Scorer
from brogue.acoustic.features.base import FRAMES_PER_SECOND, FrontEnd
from brogue.acoustic.features.logmel import LogMel
from brogue.acoustic.features.lpc import LpcCepstra
from brogue.acoustic.features.mfcc import Mfcc
from brogue.acoustic.features.transformed import Transformed
from brogue.acoustic.hmm.context import SILENCE
from brogue.acoustic.hmm.durations import Durations
from brogue.acoustic.hmm.polyphones import TreeStatistics
from brogue.acoustic.hmm.tree import ContextTree, leaves
from brogue.acoustic.mixtures import Mixtures
from brogue.acoustic.network import Network
from brogue.errors import BrogueError
from brogue.language.automaton import WordAutomaton
from brogue.lexicon import Lexicon
from brogue.search import DecoderOptions, Search
from brogue.search.confidence import Calibration
from brogue.search.graph import Graph, compile_graph
from brogue.util import storage
from brogue.util.files import FilePath

if TYPE_CHECKING:
    from brogue.studies.accents.ensemble import Ensemble

BUNDLED = {name: Path(__file__).parent / "data" / f"{name}.brogue" for name in ("default", "gmm")}
SAMPLE = Path(__file__).parent / "data" / "sample.wav"
FRONT_ENDS = (LogMel, LpcCepstra, Mfcc, Transformed)
SCORERS = (Mixtures, Network)


@storage.storable("Model", decoder_options="tuning")
@dataclass(frozen=True, eq=False)
class Model:
    front_end: FrontEnd
    tree: ContextTree
    durations: Durations
    scorer: Scorer
    lexicon: Lexicon
    decoder_options: DecoderOptions = field(default_factory=DecoderOptions)
    calibration: Calibration = field(default_factory=Calibration)
    about: Mapping[str, Any] = field(default_factory=dict)  # for people: `brogue info` prints it
    tree_statistics: TreeStatistics | None = None  # to regrow the tree without the audio
    speaker_adaptive: Mixtures | None = None  # the scorer once a speaker is enrolled

    def __post_init__(self) -> None:
        # The compiled search checks no index, so parts that disagree must never reach it.
        if not (isinstance(self.front_end, FRONT_ENDS) and isinstance(self.scorer, SCORERS)):
            raise TypeError("unknown front end or scorer")
        if not self.tree.state_count == self.scorer.state_count == len(self.durations.stay):
            raise ValueError("the tree, scorer and durations have different numbers of states")
        if self.front_end.dimension != self.scorer.dimension:
            raise ValueError("the scorer does not fit the front end")

    def check(self) -> None:
        if self.tree_statistics:
            self.tree_statistics.check_against(self.tree, self.front_end.dimension)
        if self.speaker_adaptive is not None:
            replace(self, scorer=self.speaker_adaptive)  # which checks that it fits

    @property
    def stride(self) -> int:
        """Steps of 10 ms in a frame of the search."""
        return self.front_end.stride * self.scorer.stride

    @property
    def frame_seconds(self) -> float:
        """Of the search."""
        return self.stride / FRAMES_PER_SECOND

    @cached_property
    def silent_states(self) -> list[int]:
        return [state for tree in self.tree.roots[SILENCE] for state in leaves(tree)]

    def speech_only(self, states: np.ndarray) -> np.ndarray:
        """With -1 for silence, which says nothing of a voice."""
        return np.where(np.isin(states, self.silent_states), -1, states)

    @cached_property
    def tree_fingerprint(self) -> str:
        """A graph holds tied states, so it suits only models with the same one of these."""
        return storage.fingerprint(self.tree)

    @property
    def mixtures(self) -> Mixtures:
        if not isinstance(self.scorer, Mixtures):
            raise BrogueError("this needs a Gaussian model, such as `gmm`, not a neural one")
        return self.scorer

    def compile(self, automaton: WordAutomaton) -> Graph:
        costs = (self.decoder_options.word_cost, self.decoder_options.silence_cost)
        return compile_graph(automaton, self.lexicon, self.tree, *costs)

    def search(
        self,
        graph: Graph,
        features: np.ndarray,
        *,
        decoder_options: DecoderOptions | None = None,
        start: int = 0,
        states: np.ndarray | None = None,
        traces_states: bool = False,
    ) -> Search:
        """Search a whole recording, scoring only `states` if they are given."""
        search = Search(
            graph,
            self.durations,
            decoder_options or self.decoder_options,
            start=start,
            states=states,
            traces_states=traces_states,
        )
        for scores in self.scorer.start(states)(features, last=True):
            search.advance(scores)
        return search

    def seconds(self, start: np.ndarray, end: np.ndarray, duration: float) -> np.ndarray:
        """Rows of start and end times for consecutive words that the search put at these frames."""
        start, end = start * self.frame_seconds, end * self.frame_seconds
        before, after = self.decoder_options.margins
        start, end = start - before, end + after
        overlap = np.maximum(end[:-1] - start[1:], 0) / 2
        end[:-1] -= overlap
        start[1:] += overlap
        return np.clip(np.column_stack([start, end]), 0, duration).round(3)

    def save(self, path: FilePath) -> None:
        storage.save(self, Path(path))


def load_system(source: FilePath | Model | Ensemble) -> Model | Ensemble:
    """Open "default", "gmm" or a model file, unless it is open already."""
    if isinstance(source, Model):
        return source
    if isinstance(source, str) and source in BUNDLED:
        return _bundled(source)
    # Only `brogue compare` writes ensembles, and storage knows them once this is imported.
    ensemble = import_module("brogue.studies.accents.ensemble").Ensemble
    if isinstance(source, ensemble):
        return source
    if not (isinstance(source, str | os.PathLike) and os.path.exists(source)):  # noqa: PTH110
        raise BrogueError(f"there is no model {source}: give a model file, `default` or `gmm`")
    if not isinstance(system := storage.load(Path(source)), Model | ensemble):
        raise BrogueError(f"{source} is not a Brogue model: make one with `brogue train`")
    return system


def load_model(source: FilePath) -> Model:
    """Like `load_system`, for work that needs a single model."""
    if not isinstance(system := load_system(source), Model):
        raise BrogueError(f"{source} holds a model for each accent: give a single model")
    return system


def first_model(system: Model | Ensemble) -> Model:
    """An ensemble's members share their front end and words, so one can speak for them all."""
    return system if isinstance(system, Model) else system.first


@cache
def _bundled(name: str) -> Model:
    model: Model = storage.load(BUNDLED[name])
    return model
