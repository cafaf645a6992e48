"""Recognize a corpus and count the errors."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import chain
from typing import Any

import numpy as np

from brogue.corpus import Utterance, shards
from brogue.errors import BrogueError
from brogue.evaluation import metrics
from brogue.evaluation.metrics import Errors, count_errors
from brogue.language.base import kind_of
from brogue.language.english import ENGLISH
from brogue.language.english.builtins import LONGEST, WITH_LENGTHS
from brogue.language.grammar import Grammar
from brogue.lexicon.numbers import DIGIT_NAMES
from brogue.model import Ensemble, Model
from brogue.recognition.engine import Engine
from brogue.recognition.recognizer import Recognizer
from brogue.recognition.result import Result
from brogue.util.parallel import each

BATCH_SECONDS = 20  # of audio in each piece of work


@dataclass(frozen=True)
class Trial:
    utterance: Utterance
    result: Result
    expected: str | None  # the value of the transcript, if the grammar gives it one
    cpu_seconds: float  # from file to result
    arcs: int  # that the search visited

    @property
    def words(self) -> Errors:
        return count_errors(self.utterance.words, self.result.text.split())

    @property
    def digits(self) -> Errors:
        heard = self.result.text.split()
        return count_errors(ENGLISH.digits_of(self.utterance.words), ENGLISH.digits_of(heard))

    @property
    def is_right(self) -> bool:
        """By value, so "oh" for "zero" is right. So is refusing what the grammar does not hold."""
        return self.result.value == self.expected

    @property
    def is_accepted(self) -> bool:
        return self.result.status == "match"


@dataclass(frozen=True)
class Evaluation:
    trials: list[Trial]
    problems: list[str] = field(default_factory=list)  # a line for each file that was unreadable

    def by_accent(self) -> dict[str, Evaluation]:
        groups: dict[str, Evaluation] = {}
        for trial in self.trials:
            if trial.utterance.accent:
                groups.setdefault(trial.utterance.accent, Evaluation([])).trials.append(trial)
        return dict(sorted(groups.items()))

    def summary(self) -> dict[str, Any]:
        """Errors are in percent, with 95% intervals. A refused answer has all its words deleted."""
        trials = self.trials
        words, digits = [trial.words for trial in trials], [trial.digits for trial in trials]
        wrong = sum(not trial.is_right for trial in trials)
        total = sum(words, Errors())
        audio_seconds = sum(trial.utterance.duration for trial in trials)
        is_of_digits = 2 * sum(row.tokens for row in digits) > total.tokens
        outside = [trial for trial in trials if trial.expected is None]
        return {
            "strings": len(trials),
            "string_error": 100 * wrong / len(trials),
            "string_error_interval": metrics.wilson_interval(wrong, len(trials)),
            "words": total.tokens,
            "word_error": total.token_error,
            "word_error_interval": metrics.token_error_interval(words),
            "substitutions": total.substitutions,
            "deletions": total.deletions,
            "insertions": total.insertions,
            "digit_error": metrics.capped_error(digits) if is_of_digits else None,
            "refused": _percent([not trial.is_accepted for trial in trials]),
            "wrong_when_accepted": _percent(
                [not one.is_right for one in trials if one.is_accepted]
            ),
            "outside_grammar": len(outside),
            "false_accepts": _percent([trial.is_accepted for trial in outside]),
            "audio_seconds": audio_seconds,
            "times_real_time": audio_seconds / (sum(trial.cpu_seconds for trial in trials) or 1e-6),
        }


def evaluate(
    utterances: Sequence[Utterance], engine_for: Callable[[Utterance], Engine]
) -> Evaluation:
    """Trials come back in the utterances' order. An unreadable file is a problem, not a trial."""
    numbers: dict[Engine, int] = {}
    batches = [
        [(numbers.setdefault(engine_for(one), len(numbers)), one) for one in shard]
        for shard in shards(utterances, BATCH_SECONDS)
    ]
    # The engines go to a cluster together, so that the model they share is sent once.
    outcomes = [*chain.from_iterable(each(_Tester(tuple(numbers)), batches, label="Testing"))]
    trials = [outcome for outcome in outcomes if isinstance(outcome, Trial)]
    return Evaluation(trials, [outcome for outcome in outcomes if isinstance(outcome, str)])


def with_known_length(
    system: Model | Ensemble, grammar: str, threshold: float
) -> Callable[[Utterance], Engine]:
    """An `engine_for` that gives a builtin grammar the length of each transcript's value."""
    kind = kind_of(grammar)
    if kind not in WITH_LENGTHS:
        raise BrogueError(f"{grammar} cannot be told a length: use {', '.join(WITH_LENGTHS)}")

    @cache
    def engine(length: int) -> Engine:
        name = f"{kind}?length={length}" if 0 < length <= LONGEST else kind
        return Recognizer(system, name, threshold=threshold).engine

    def engine_for(utterance: Utterance) -> Engine:
        value = expected_value(engine(0).grammar, utterance.words) or ""
        return engine(len(value.split() if kind == "words" else value.lstrip("+")))

    return engine_for


def expected_value(grammar: Grammar | None, words: Sequence[str]) -> str | None:
    """A transcript that the grammar does not hold is tried again as its digits alone."""
    if grammar is None:
        return " ".join(words) or None
    digits = [DIGIT_NAMES[digit] for digit in ENGLISH.digits_of(words)]
    reading = grammar.interpret(words) or grammar.interpret(digits)
    if reading is None or (grammar.checks and not grammar.checks(reading.value)):
        return None
    return reading.value


class _Tester:
    def __init__(self, engines: tuple[Engine, ...]) -> None:
        self._engines = engines
        self._is_warm = False

    def __call__(self, batch: list[tuple[int, Utterance]]) -> list[Trial | str]:
        if not self._is_warm:  # loading the kernels and the network is no part of the speed
            rate = self._engines[0].front_end.sample_rate
            self._engines[0].hear([np.sin(np.arange(rate // 4, dtype=np.float32)) / 4])
            self._is_warm = True
        return [_try(self._engines[number], utterance) for number, utterance in batch]


def _try(engine: Engine, utterance: Utterance) -> Trial | str:
    began = time.thread_time()
    try:
        result, _, arcs = engine.hear(utterance.blocks(engine.front_end.sample_rate))
    except BrogueError as error:
        return f"{utterance.origin}: {error}"
    seconds = time.thread_time() - began
    return Trial(utterance, result, expected_value(engine.grammar, utterance.words), seconds, arcs)


def _percent(flags: list[bool]) -> float | None:
    return 100 * sum(flags) / len(flags) if flags else None
