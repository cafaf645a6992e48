"""Train the systems, and test each on every accent."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Self

from brogue.corpus import Utterance, vocabulary_of
from brogue.errors import BrogueError
from brogue.evaluation.trials import Trial, evaluate
from brogue.language.english import ENGLISH
from brogue.lexicon.numbers import STRING_WORDS
from brogue.recognition.recognizer import Recognizer
from brogue.studies.accents.systems import System, Systems, by_accent, train_systems
from brogue.train.digits import Settings
from brogue.train.workspace import Workspace

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Comparison:
    """Every list of trials is of the same strings, in the same order. Folds add up with `+`."""

    systems: Mapping[str, list[Trial]]
    ablations: Mapping[str, list[Trial]]  # the universal model, each time without one thing
    sizes: Mapping[str, list[int]]  # bytes in each system's file, for each fold
    of_digits: bool  # then "oh" for "zero" is right

    def __add__(self, other: Self) -> Self:
        return replace(
            self,
            systems=_joined(self.systems, other.systems),
            ablations=_joined(self.ablations, other.ablations),
            sizes=_joined(self.sizes, other.sizes),
        )

    def is_right(self, trial: Trial) -> bool:
        return not (trial.digits if self.of_digits else trial.words).edits


def compare(
    train: Sequence[Utterance],
    test: Sequence[Utterance],
    workspace: Workspace,
    *,
    settings: Settings | None = None,
    sample_rate: int = 8000,
    models: Path | None = None,
) -> Comparison:
    """Test with the length of each string known. The systems are saved in the folder `models`."""
    by_accent([*train, *test])
    of_digits = vocabulary_of([*train, *test]) <= STRING_WORDS
    grammar = "digits" if of_digits else "words"
    if empty := next((one for one in test if not _length(one, grammar)), None):
        raise BrogueError(f"{empty.origin} holds no string to recognize: leave it out of the test")
    trained = train_systems(train, settings or Settings(), workspace, sample_rate)
    paths = trained.save(models or workspace.folder / "systems")
    log.info("Testing")
    return Comparison(
        {name: _trials(system, test, grammar) for name, system in trained.named().items()},
        _ablations(trained, test, grammar),
        {name: [path.stat().st_size] for name, path in paths.items()},
        of_digits,
    )


def _ablations(trained: Systems, test: Sequence[Utterance], grammar: str) -> dict[str, list[Trial]]:
    universal = trained.universal
    timeless = replace(
        universal, decoder_options=replace(universal.decoder_options, duration_scale=0.0)
    )
    return {
        "string error training": _trials(trained.before_mce, test, grammar),
        "duration penalties": _trials(timeless, test, grammar),
        "known length": _trials(universal, test, grammar, knows_length=False),
    }


def _trials(
    system: System, test: Sequence[Utterance], grammar: str, knows_length: bool = True
) -> list[Trial]:
    @cache
    def recognizer(length: int | None) -> Recognizer:
        name = f"{grammar}?length={length}" if length else grammar
        return Recognizer(system, name, threshold=0)

    tested = evaluate(test, lambda one: recognizer(_length(one, grammar) if knows_length else None))
    if tested.problems:
        raise BrogueError(tested.problems[0])
    return tested.trials


def _length(utterance: Utterance, grammar: str) -> int:
    return len(ENGLISH.digits_of(utterance.words) if grammar == "digits" else utterance.words)


def _joined(first: Mapping[str, list], second: Mapping[str, list]) -> dict[str, list]:
    return {name: first[name] + second[name] for name in first}
