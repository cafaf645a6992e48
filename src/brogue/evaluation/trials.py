"""Recognize a corpus and count the errors."""

import copy
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from brogue.corpus import Utterance, shards
from brogue.errors import BrogueError
from brogue.evaluation import metrics
from brogue.evaluation.metrics import Errors, count_errors, rate
from brogue.evaluation.references import Answer, RecognizerFor, expected_answer
from brogue.language.english import ENGLISH
from brogue.recognition.recognizer import Recognizer
from brogue.recognition.result import Result
from brogue.util.parallel import each

BATCH_SECONDS = 20  # of audio in each piece of work
MIN_THRESHOLD = 1e-9  # 0 would force speech into the grammar, which is another search


@dataclass(frozen=True)
class Trial:
    """One clip, what it should give and what it gave."""

    utterance: Utterance
    result: Result
    expected: Answer  #: None if the clip is out of grammar.
    cpu_seconds: float  #: From file to result.
    arcs: int  #: That the search visited.
    refused: Result | None = None  #: What a lower threshold would have accepted, if in grammar.

    @property
    def words(self) -> Errors:
        return count_errors(self.utterance.words, self.result.text.split())

    @property
    def digits(self) -> Errors:
        heard = self.result.text.split()
        return count_errors(ENGLISH.digits_of(self.utterance.words), ENGLISH.digits_of(heard))

    @property
    def answer(self) -> Answer:
        """What was heard, even if its confidence was too low."""
        result = self.refused or self.result
        return result.slots or result.value

    @property
    def is_heard_right(self) -> bool:
        return self.expected is not None and self.answer == self.expected

    @property
    def is_right(self) -> bool:
        """By value, so "oh" for "zero" is right. So is refusing out-of-grammar speech."""
        return self.is_heard_right if self.is_accepted else self.expected is None

    @property
    def is_accepted(self) -> bool:
        return self.result.status == "match"


@dataclass(frozen=True)
class Evaluation:
    """The trials of a test."""

    trials: list[Trial]
    problems: list[str] = field(default_factory=list)  #: A line for each row that was left out.

    def by_accent(self) -> dict[str, Evaluation]:
        return self._by(lambda utterance: utterance.accent)

    def by_grammar(self) -> dict[str, Evaluation]:
        """By the rows' own grammars. A file goes by its name, unless two share one."""
        files = {one.utterance.grammar for one in self.trials}
        names = Counter(file.name for file in files if isinstance(file, Path))

        def name_of(utterance: Utterance) -> str | None:
            if isinstance(grammar := utterance.grammar, Path):
                return grammar.name if names[grammar.name] == 1 else str(grammar)
            return "phrase lists" if isinstance(grammar, tuple) else grammar

        return self._by(name_of)

    def summary(self) -> dict[str, Any]:
        """Rates are in percent, with 95% intervals. A refused answer has all its words deleted."""
        trials = self.trials
        transcribed = [trial for trial in trials if trial.utterance.is_transcribed]
        words, digits = [one.words for one in transcribed], [one.digits for one in transcribed]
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
            "word_error": total.token_error if words else None,
            "word_error_interval": metrics.token_error_interval(words) if words else None,
            "substitutions": total.substitutions,
            "deletions": total.deletions,
            "insertions": total.insertions,
            "digit_error": metrics.capped_error(digits) if is_of_digits else None,
            "refused": rate([not trial.is_accepted for trial in trials]),
            "refusals": _reasons(trials),
            "refusals_of_answers": _reasons([one for one in trials if one.expected is not None]),
            "wrong_when_accepted": rate([not one.is_right for one in trials if one.is_accepted]),
            "false_rejects": rate([not one.is_accepted for one in trials if one.is_heard_right]),
            "outside_grammar": len(outside),
            "false_accepts": rate([trial.is_accepted for trial in outside]),
            "audio_seconds": audio_seconds,
            "times_real_time": audio_seconds / (sum(trial.cpu_seconds for trial in trials) or 1e-6),
        }

    def _by(self, name_of: Callable[[Utterance], str | None]) -> dict[str, Evaluation]:
        groups: dict[str, Evaluation] = {}
        for trial in self.trials:
            if name := name_of(trial.utterance):
                groups.setdefault(name, Evaluation([])).trials.append(trial)
        return dict(sorted(groups.items()))


def evaluate(utterances: Sequence[Utterance], recognizer_for: RecognizerFor) -> Evaluation:
    """Recognize each utterance, on every core. Trials come back in the utterances' order.

    A row whose audio or grammar cannot be read is a problem, not a trial.
    """
    numbers: dict[Recognizer, int] = {}

    def numbered(utterance: Utterance) -> tuple[int | str, Utterance]:
        try:
            return numbers.setdefault(recognizer_for(utterance), len(numbers)), utterance
        except BrogueError as error:
            return f"{utterance.origin}: {error}", utterance

    batches = [[*map(numbered, shard)] for shard in shards(utterances, BATCH_SECONDS)]
    # The recognizers go to a cluster together, so that the model they share is sent once.
    outcomes = [*chain.from_iterable(each(_Tester(tuple(numbers)), batches, label="Testing"))]
    trials = [outcome for outcome in outcomes if isinstance(outcome, Trial)]
    return Evaluation(trials, [outcome for outcome in outcomes if isinstance(outcome, str)])


class _Tester:
    def __init__(self, recognizers: tuple[Recognizer, ...]) -> None:
        self._recognizers = recognizers
        self._is_warm = False

    def __call__(self, batch: list[tuple[int | str, Utterance]]) -> list[Trial | str]:
        """A row has the number of its recognizer, or its problem."""
        if self._recognizers and not self._is_warm:  # loading is no part of the speed
            first = self._recognizers[0]
            first.hear([np.sin(np.arange(first.sample_rate // 4, dtype=np.float32)) / 4])
            self._is_warm = True
        return [
            number if isinstance(number, str) else _trial(self._recognizers[number], utterance)
            for number, utterance in batch
        ]


def _trial(recognizer: Recognizer, utterance: Utterance) -> Trial | str:
    began, refused = time.thread_time(), None
    try:
        result, _, arcs = recognizer.hear(utterance.blocks(recognizer.sample_rate))
        seconds = time.thread_time() - began
        expected = expected_answer(recognizer, utterance)
    except BrogueError as error:
        return f"{utterance.origin}: {error}"
    if expected is not None and MIN_THRESHOLD <= result.confidence < recognizer.threshold:
        lenient = copy.copy(recognizer)  # a refusal keeps its value to itself
        lenient.threshold = MIN_THRESHOLD
        refused = lenient.hear(utterance.blocks(recognizer.sample_rate)).result
    return Trial(utterance, result, expected, seconds, arcs, refused)


def _reasons(trials: Sequence[Trial]) -> dict[str | None, int]:
    return dict(Counter(one.result.reason for one in trials if not one.is_accepted).most_common())
