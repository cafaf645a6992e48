"""Count the word errors of many models on the same clips."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from brogue.evaluation.metrics import Errors, count_errors
from brogue.language.automaton import WordAutomaton
from brogue.model import Model
from brogue.recognition.decoder import Decoder
from brogue.train.estimate.shard import Shard
from brogue.util.parallel import each


class Judge:
    """The models must share the front end that made the corpus's features."""

    def __init__(self, corpus: Sequence[Shard], automaton: WordAutomaton) -> None:
        self._corpus, self._automaton = corpus, automaton
        self._latest: Decoder | None = None

    def __call__(self, model: Model) -> list[Errors]:
        """A row for each clip."""
        model = replace(
            model,
            decoder_options=replace(model.decoder_options, lattice_beam=0.0),
            tree_statistics=None,
        )
        latest = self._latest
        if latest and latest.model.tree is model.tree and latest.model.lexicon is model.lexicon:
            self._latest = Decoder(model, latest.graph)
        else:
            self._latest = Decoder(model, model.compile(self._automaton))
        parts = each(partial(_errors, self._latest), self._corpus, label="Testing")
        return [row for part in parts for row in part]


def word_loop(transcripts: Iterable[Sequence[str]]) -> WordAutomaton:
    """A unigram. Any longer history would know the sentences by heart, and hide the acoustics."""
    counts = Counter(word for words in transcripts for word in words)
    arcs = [(0, 0, word, math.log(counts.total() / count)) for word, count in counts.items()]
    return WordAutomaton.from_arcs(arcs, {0: 0.0})


def _errors(decoder: Decoder, shard: Shard) -> list[Errors]:
    heard = (decoder.decode(features).paths for features in shard.features)
    return [
        count_errors(words, paths[0].words if paths else ())
        for words, paths in zip(shard.transcripts, heard, strict=True)
    ]
