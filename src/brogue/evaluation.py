"""Recognize a corpus and count the errors."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from brogue import scoring
from brogue.corpus import Utterance, shards
from brogue.engine import Engine
from brogue.errors import BrogueError
from brogue.parallel import each
from brogue.result import Result
from brogue.scoring import Errors, count_errors, spoken_digits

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
        return count_errors(spoken_digits(self.utterance.words), spoken_digits(heard))

    @property
    def is_right(self) -> bool:
        """By value, so "oh" for "zero" is right. So is refusing what the grammar does not hold."""
        return self.result.value == self.expected


@dataclass(frozen=True)
class Evaluation:
    trials: list[Trial]
    problems: list[str] = field(default_factory=list)  # a line for each file that was unreadable

    def by_accent(self) -> dict[str, "Evaluation"]:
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
        has_digits = any(row.tokens for row in digits)
        return {
            "strings": len(trials),
            "string_error": 100 * wrong / len(trials),
            "string_error_interval": scoring.wilson_interval(wrong, len(trials)),
            "words": total.tokens,
            "word_error": total.token_error,
            "word_error_interval": scoring.token_error_interval(words),
            "substitutions": total.substitutions,
            "deletions": total.deletions,
            "insertions": total.insertions,
            "digit_error": scoring.capped_error(digits) if has_digits else None,
            "refused": 100 * sum(trial.result.status != "match" for trial in trials) / len(trials),
            "audio_seconds": audio_seconds,
            "times_real_time": audio_seconds / (sum(trial.cpu_seconds for trial in trials) or 1e-6),
        }


def evaluate(
    utterances: Sequence[Utterance], engine_for: Callable[[Utterance], Engine]
) -> Evaluation:
    """Trials come back in the utterances' order. An unreadable file is a problem, not a trial."""
    groups: dict[Engine, list[Utterance]] = {}
    for utterance in utterances:
        groups.setdefault(engine_for(utterance), []).append(utterance)
    outcomes: dict[str, Trial | str] = {}
    for engine, group in groups.items():
        for batch in each(partial(_try_all, engine), shards(group, BATCH_SECONDS), label="Testing"):
            outcomes |= batch
    ordered = [outcomes[utterance.id] for utterance in utterances]
    trials = [outcome for outcome in ordered if isinstance(outcome, Trial)]
    return Evaluation(trials, [outcome for outcome in ordered if isinstance(outcome, str)])


def _try_all(engine: Engine, batch: list[Utterance]) -> dict[str, Trial | str]:
    return {utterance.id: _try(engine, utterance) for utterance in batch}


def _try(engine: Engine, utterance: Utterance) -> Trial | str:
    began = time.thread_time()
    try:
        result, arcs = engine.recognize_with_effort(utterance.samples(engine.front_end.sample_rate))
    except BrogueError as error:
        return f"{utterance.origin}: {error}"
    return Trial(utterance, result, _expected(engine, utterance), time.thread_time() - began, arcs)


def _expected(engine: Engine, utterance: Utterance) -> str | None:
    if engine.grammar is None:
        return " ".join(utterance.words) or None
    reading = engine.grammar.interpret(utterance.words)
    if reading is None and engine.threshold == 0 and utterance.words:
        return " ".join(utterance.words)  # nothing is refused, so the answer cannot be right
    return reading.value if reading else None
