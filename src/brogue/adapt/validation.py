"""The word error rate (WER) of many models on the same held-out clips."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from brogue.evaluation.metrics import Errors, count_errors
from brogue.language.automaton import WordAutomaton
from brogue.model import Model
from brogue.search.graph import Graph
from brogue.train.estimate.alignment import best_path
from brogue.train.estimate.shard import Shard
from brogue.util.parallel import each

RETRY_BEAMS = 30  # when every path that could have ended fell out of the beam


class Validator:
    """The models must share the front end that made the corpus's features."""

    def __init__(self, corpus: Sequence[Shard], automaton: WordAutomaton) -> None:
        self._corpus, self._automaton = corpus, automaton
        self._latest: Model | None = None

    def __call__(self, model: Model) -> list[Errors]:
        """A row for each clip."""
        latest, self._latest = self._latest, model
        same_words = latest and latest.lexicon is model.lexicon
        if not (latest and same_words and latest.tree_fingerprint == model.tree_fingerprint):
            self._graph = model.compile(self._automaton)
        count = partial(
            _errors, replace(model, tree_statistics=None, speaker_adaptive=None), self._graph
        )
        return [row for part in each(count, self._corpus, label="Testing") for row in part]


def unigram(transcripts: Iterable[Sequence[str]]) -> WordAutomaton:
    """Any longer history would know the sentences by heart, and hide the acoustics."""
    counts = Counter(word for words in transcripts for word in words)
    arcs = [(0, 0, word, math.log(counts.total() / count)) for word, count in counts.items()]
    return WordAutomaton.from_arcs(arcs, {0: 0.0})


def _errors(model: Model, graph: Graph, shard: Shard) -> list[Errors]:
    beam, errors = model.decoder_options.beam, []
    for row, features in enumerate(shard.features):
        if row not in shard.left_out:
            path = best_path(model, graph, features, (beam, RETRY_BEAMS * beam))
            errors.append(count_errors(shard.transcripts[row], path.words if path else ()))
    return errors
