"""Which grammar each row of a test is heard with, and what it should give."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from brogue.corpus import Utterance
from brogue.errors import BrogueError
from brogue.language.base import kind_of
from brogue.language.english import ENGLISH
from brogue.language.english.builtins import WITH_LENGTHS
from brogue.language.parameters import MAX_LENGTH
from brogue.lexicon.numbers import DIGIT_NAMES, STRING_WORDS, TEENS, TENS
from brogue.model import Model, load_system
from brogue.recognition.recognizer import Recognizer
from brogue.util.files import FilePath

if TYPE_CHECKING:
    from brogue.studies.accents.ensemble import Ensemble

Answer = str | Mapping[str, object] | None  # a value, slots, or None for out-of-grammar speech
RecognizerFor = Callable[[Utterance], Recognizer]

NUMBER_WORDS = {*STRING_WORDS, *TEENS, *TENS, "hundred", "thousand", "o", "naught", "treble"}
_LENGTH = re.compile(r"(?<=[?;&])\s*(?:min|max)?length\s*=[^;&?]*")


def expected_answer(recognizer: Recognizer, utterance: Utterance) -> Answer:
    """The row's own slots or value, or else what the grammars make of its transcript."""
    if utterance.slots:
        return utterance.slots
    if utterance.value is not None:
        with suppress(ValueError, RecursionError):  # the value of slots is their JSON
            if isinstance(slots := json.loads(utterance.value), dict):
                return slots
        return utterance.value
    for words in (utterance.words, _in_digits(utterance.words)):
        for compiled in recognizer.grammars.values():
            if compiled.grammar is None:
                return " ".join(words) or None
            if (found := compiled.grammar.interpret(words)) and compiled.is_valid(found):
                return found.slots or found.value
    return None


def by_row(
    model: FilePath | Model | Ensemble, threshold: float = 0.5, default: Recognizer | None = None
) -> RecognizerFor:
    """For `evaluate`: the model with a row's own grammar, which is compiled once.

    A row that names none gets `default`, or `digits`. It may also name one of `default.grammars`.
    """
    system, named = load_system(model), default.grammars if default else {}

    @cache
    def built(grammar: str | Path | tuple[str, ...] | None) -> Recognizer | BrogueError:
        if default and grammar is None:
            return default
        try:
            source = named.get(grammar, grammar) if isinstance(grammar, str) else grammar
            return Recognizer(system, source, threshold=threshold)
        except BrogueError as error:
            return error

    def recognizer_for(utterance: Utterance) -> Recognizer:
        if isinstance(found := built(utterance.grammar), BrogueError):
            raise found.with_traceback(None)
        return found

    return recognizer_for


def with_known_length(recognizer_for: RecognizerFor, default: str) -> RecognizerFor:
    """Tell each row's builtin, or the `default` one, the length of the row's value."""
    _with_length(default, 0)

    def told(utterance: Utterance) -> Recognizer:
        name = str(utterance.grammar or default)
        free = recognizer_for(replace(utterance, grammar=_with_length(name, 0)))
        value = str(expected_answer(free, utterance) or "")
        length = len(value.split() if kind_of(name) == "words" else value.lstrip("+"))
        return recognizer_for(replace(utterance, grammar=_with_length(name, length)))

    return told


def _with_length(builtin: str, length: int) -> str:
    """With its other parameters as they were. A length that it cannot take leaves it with none."""
    if kind_of(builtin) not in WITH_LENGTHS:
        raise BrogueError(f"{builtin} cannot be told a length: use {', '.join(WITH_LENGTHS)}")
    name, _, query = _LENGTH.sub("", builtin).partition("?")
    known = f"length={length}" * (0 < length <= MAX_LENGTH)
    return f"{name}?{';'.join(filter(None, [query.strip(';&?'), known]))}".rstrip("?")


def _in_digits(words: Iterable[str]) -> Sequence[str]:
    """Numbers said digit by digit: "ninety three" as "nine three"."""
    return [
        word
        for is_number, run in groupby(words, NUMBER_WORDS.__contains__)
        for word in (map(DIGIT_NAMES.__getitem__, ENGLISH.digits_of(run)) if is_number else run)
    ]
