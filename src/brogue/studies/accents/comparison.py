"""Train the systems, and test each on every accent."""

import logging
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Self

from brogue.corpus import Utterance, vocabulary_of
from brogue.errors import BrogueError
from brogue.evaluation.trials import Trial, evaluate
from brogue.language.english import ENGLISH
from brogue.lexicon.numbers import STRING_WORDS
from brogue.model import Model
from brogue.recognition.recognizer import Recognizer
from brogue.studies.accents import ablations
from brogue.studies.accents.systems import System, by_accent, train_systems
from brogue.train.digits import Settings, train_digits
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
    without: Sequence[str] = ablations.QUICK,
    only: Collection[str] | None = None,
) -> Comparison:
    """Test with the length of each string known. The systems are saved in the folder `models`.

    UNIV is also tested `without` each of those parts. `only` names the systems to test, if not all.
    """
    by_accent([*train, *test])
    of_digits = vocabulary_of([*train, *test]) <= STRING_WORDS
    grammar = "digits" if of_digits else "words"
    if empty := next((one for one in test if not _length(one, grammar)), None):
        raise BrogueError(f"{empty.origin} holds no string to recognize: leave it out of the test")
    settings = replace(settings or Settings(), perceptual=False, trains_silence=True)  # the paper's
    trained = train_systems(train, settings, workspace, sample_rate)
    paths = trained.save(models or workspace.folder / "systems")

    def universal(changed: Settings) -> Model:
        return train_digits(train, workspace, sample_rate=sample_rate, settings=changed)

    lacking = {part: ablations.ablated(part, settings, universal) for part in without}
    systems = {name: one for name, one in trained.named().items() if not only or name in only}
    log.info("Testing")
    return Comparison(
        {name: _trials(system, test, grammar) for name, system in systems.items()},
        {
            part: _trials(model, test, grammar, knows_length=part != ablations.KNOWN_LENGTH)
            for part, model in lacking.items()
        },
        {name: [path.stat().st_size] for name, path in paths.items()},
        of_digits,
    )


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
