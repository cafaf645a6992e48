"""The public face of recognition."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from brogue import audio
from brogue.acoustic.features.base import FrontEnd
from brogue.errors import BrogueError, some
from brogue.language.ngram import NGram, read_arpa
from brogue.model import SAMPLE, Model, first_model, load_system
from brogue.recognition.compiling import Check, CompiledGrammar, GrammarSource, compile_grammar
from brogue.recognition.decoder import Grammars
from brogue.recognition.endpointer import Timeouts
from brogue.recognition.passes import FinalPass, Pass
from brogue.recognition.recording import Checkpoint
from brogue.recognition.result import Recognition, Result
from brogue.recognition.session import Session
from brogue.recognition.stream import Stream
from brogue.util.files import FilePath
from brogue.util.parallel.blas import one_blas_thread

if TYPE_CHECKING:
    from brogue.studies.accents.ensemble import Ensemble

DEFAULT_THRESHOLD = 0.5
MAX_GRAMMARS = 100  # each has a search of its own


class Recognizer:
    """A model and its grammars, compiled once and shared by any number of threads and calls.

    Args:
        model: "default", "gmm" or a model file.
        grammar: A builtin such as "digits?length=10", a grammar file, a list of phrases, or what
            `compile_grammar` made of one. The default is "digits".
        lm: An ARPA file, in place of a grammar. Nothing lies outside it, so nothing is refused.
        threshold: An answer less sure than this is a `nomatch`. 0 refuses none.
        grammars: Several grammars by name, all heard at once. Of two that hold the same words,
            the first wins.
        check: A function that tells whether a value can be right, such as a test of its check
            digit, or one for each of some `grammars`. It chooses among close alternatives.
            Another recognizer's grammar keeps its check, unless it is given a new one.
    """

    def __init__(
        self,
        model: FilePath | Model | Ensemble = "default",
        grammar: GrammarSource | None = None,
        lm: FilePath | None = None,
        threshold: float = DEFAULT_THRESHOLD,
        *,
        grammars: Mapping[str, GrammarSource] | None = None,
        check: Check | Mapping[str, Check] | None = None,
    ) -> None:
        if not (isinstance(threshold, Real) and 0 <= threshold <= 1):
            raise BrogueError(f"the threshold is a probability, from 0 to 1, not {threshold!r}")
        if not isinstance(lm, str | os.PathLike | None):
            raise BrogueError(f"lm is the path of an ARPA file, not {lm!r}")
        if grammars is not None and not (grammar is None and lm is None):
            raise BrogueError("`grammars` takes the place of `grammar` and `lm`: give one of them")
        self.model: Model | Ensemble = load_system(model)
        self.ngram: NGram | None = None if lm is None else read_arpa(Path(lm))
        if self.ngram:
            automaton = self.ngram.automaton(self.model.lexicon)
            grammar = CompiledGrammar.of(first_model(self.model), None, automaton)
        lone = {None: "digits" if grammar is None else grammar}
        sources = lone if grammars is None else _named(grammars)
        checks = _checks(check, list(sources))
        compiled = {name: compile_grammar(source, self.model) for name, source in sources.items()}
        self.grammars: Grammars = {
            name: replace(one, check=checks.get(name, one.check)) for name, one in compiled.items()
        }
        self.threshold: float = (
            threshold if all(one.grammar for one in self.grammars.values()) else 0
        )

    @property
    def front_end(self) -> FrontEnd:
        return first_model(self.model).front_end

    @property
    def sample_rate(self) -> int:
        """The rate that the model listens at. Audio at any other is resampled."""
        return self.front_end.sample_rate

    def recognize(
        self,
        source: audio.Source,
        sample_rate: int | None = None,
        *,
        channel: int | None = None,
        encoding: str | None = None,
    ) -> Result:
        """Recognize a path, an open file, or samples with their `sample_rate`.

        `channel`, counted from 1, picks one of several. `encoding` is that of audio with no header:
        "pcm16", "ulaw", "alaw", "gsm" or "g722".
        """
        blocks = audio.blocks(
            source, self.sample_rate, sample_rate=sample_rate, channel=channel, encoding=encoding
        )
        return self.hear(blocks).result

    def hear(
        self, blocks: Iterable[np.ndarray], *, checkpoint: Checkpoint | None = None
    ) -> Recognition:
        """Recognize one recording, given as blocks of samples at `sample_rate`.

        `checkpoint` is called for each 20 s of audio, and can raise to stop the work.
        """
        session = Session(self, self.sample_rate, None, single_turn=True, checkpoint=checkpoint)
        with one_blas_thread:  # decoding and resampling too
            for block in blocks:
                session.feed(block)
            session.finish()
        assert session.latest is not None
        return session.latest

    def stream(
        self,
        sample_rate: int = 8000,
        timeouts: Timeouts | None = None,
        encoding: str = "pcm16",
        *,
        channel: int | None = None,
    ) -> Stream:
        """Start listening to one turn of one caller. `encoding` may also be "ulaw" or "alaw"."""
        timeouts = timeouts or Timeouts()
        return Stream(
            Session(self, sample_rate, timeouts, encoding, channel=channel, single_turn=True)
        )

    def session(
        self,
        sample_rate: int = 8000,
        timeouts: Timeouts | None = None,
        encoding: str = "pcm16",
        *,
        channel: int | None = None,
    ) -> Session:
        """Start listening to a line that stays open from turn to turn."""
        return Session(self, sample_rate, timeouts or Timeouts(), encoding, channel=channel)

    def warm_up(self) -> None:
        """Compile the kernels and load the network now, and not while the first caller speaks."""
        session = self.session(self.sample_rate)
        session.feed(audio.load(SAMPLE, self.sample_rate))
        session.finish()

    def begin_pass(self) -> Pass:
        """The final pass over one recording."""
        if isinstance(self.model, Model):
            return FinalPass(self.model, self.grammars)
        return self.model.begin_pass(self.grammars)


def _named(grammars: Mapping[str, GrammarSource]) -> dict[str | None, GrammarSource]:
    if not (isinstance(grammars, Mapping) and all(isinstance(name, str) for name in grammars)):
        raise BrogueError('`grammars` gives each grammar a name: write {"name": grammar, ...}')
    if not 1 <= len(grammars) <= MAX_GRAMMARS:
        raise BrogueError(f"`grammars` holds {len(grammars)}: give from 1 to {MAX_GRAMMARS}")
    return {name: source for name, source in grammars.items()}  # noqa: C416


def _checks(
    check: Check | Mapping[str, Check] | None, names: list[str | None]
) -> Mapping[str | None, Check]:
    if check is None:
        return {}
    checks: dict = dict(check) if isinstance(check, Mapping) else dict.fromkeys(names, check)
    if unknown := [name for name in checks if name not in names]:
        raise BrogueError(f"`check` names {some(unknown)}, which `grammars` does not: correct it")
    if not all(map(callable, checks.values())):
        raise BrogueError("a check is a function from a value to True or False: give one")
    return checks
