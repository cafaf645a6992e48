"""The public face of recognition."""

import os
from collections.abc import Sequence
from numbers import Real
from pathlib import Path

from brogue import audio
from brogue.errors import BrogueError
from brogue.language.grammar import load_grammar
from brogue.language.ngram import NGram, read_arpa
from brogue.model import Ensemble, Model, load_system
from brogue.recognition.engine import Engine
from brogue.recognition.result import Result
from brogue.recognition.stream import Stream, Timeouts
from brogue.recognition.verdict import NEAR_MISS_COST
from brogue.util.files import FilePath


class Recognizer:
    """A model and a grammar, compiled once and shared by any number of threads and calls.

    `model` is "default", "gmm" or a model file. `grammar` is a builtin such as
    "digits?length=10", a grammar file or a list of phrases. `lm`, an ARPA file, replaces the
    grammar; nothing lies outside an n-gram, so nothing is refused. An answer less sure than
    `threshold` is a `nomatch`, and 0 refuses none.
    """

    def __init__(
        self,
        model: FilePath | Model | Ensemble = "default",
        grammar: FilePath | Sequence[str] = "digits",
        lm: FilePath | None = None,
        threshold: float = 0.5,
    ) -> None:
        if not (isinstance(threshold, Real) and 0 <= threshold <= 1):
            raise BrogueError(f"the threshold is a probability, from 0 to 1, not {threshold!r}")
        if not isinstance(lm, str | os.PathLike | None):
            raise BrogueError(f"lm is the path of an ARPA file, not {lm!r}")
        self.model: Model | Ensemble = (
            model if isinstance(model, Model | Ensemble) else load_system(model)
        )
        self.ngram: NGram | None = None if lm is None else read_arpa(Path(lm))
        self.engine: Engine
        if self.ngram:
            automaton = self.ngram.automaton(self.model.lexicon)
            self.engine = Engine.build(self.model, automaton, None, 0)
        else:
            rules = load_grammar(grammar, self.model.lexicon)
            automaton = rules.with_near_misses(NEAR_MISS_COST) if threshold else rules.automaton
            self.engine = Engine.build(self.model, automaton, rules, threshold)

    @property
    def sample_rate(self) -> int:
        """The rate that the model listens at. Audio at any other is resampled."""
        return self.engine.front_end.sample_rate

    def recognize(
        self, source: audio.Source, sample_rate: int | None = None, *, channel: int | None = None
    ) -> Result:
        """Recognize a path, an open file, or samples with their `sample_rate`.

        Channels are mixed unless `channel`, counted from 1, picks one.
        """
        blocks = audio.blocks(source, self.sample_rate, sample_rate=sample_rate, channel=channel)
        return self.engine.hear(blocks).result

    def stream(self, sample_rate: int = 8000, timeouts: Timeouts | None = None) -> Stream:
        """Start listening to one turn of one caller."""
        return Stream(self.engine, sample_rate, timeouts or Timeouts())
