"""Warn of phrases that sound the same and have different values."""

import logging
from collections.abc import Callable, Iterator
from functools import cache
from itertools import chain, islice, product

from brogue.errors import some
from brogue.language.expansion import Choice, Expansion, Series, Tag, Token, parts, series
from brogue.language.formats.document import Document
from brogue.language.tokens import Speller, ways

MAX_WAYS = 8  # of saying a phrase, and of pronouncing each of those

log = logging.getLogger(__name__)


def warn_of_homophones(document: Document, speller: Speller) -> None:
    @cache
    def phones(word: str) -> list[tuple[str, ...]]:
        return [way.phones for way in speller.lexicon.pronunciations(word)]

    pairs: dict[str, None] = {}
    for part in parts(*document.rules.values()):
        if isinstance(part, Choice):
            pairs |= dict.fromkeys(_pairs(part, speller, phones))
    if pairs:
        advice = "Whichever is the value, the other is an alternative"
        log.warning("%s: these sound the same: %s. %s", document.name, some(pairs, 5), advice)


def _pairs(
    options: Choice, speller: Speller, phones: Callable[[str], list[tuple[str, ...]]]
) -> Iterator[str]:
    first: dict[str, tuple[str, str]] = {}  # the text and the value that each sound had
    for option in options.options:
        tokens, value = _entry(option)
        if not value:
            continue
        text = " ".join(word for token in tokens for word in token.text.split())
        for words in ways(series(*map(speller.said, tokens)), MAX_WAYS):
            for sounds in islice(product(*map(phones, words)), MAX_WAYS):
                other, its_value = first.setdefault(" ".join(chain(*sounds)), (text, value))
                if its_value != value and other == text:
                    yield f"{text!r} as {its_value!r} and as {value!r}"
                elif its_value != value:
                    yield f"{other!r} and {text!r}"


def _entry(option: Expansion) -> tuple[list[Token], str]:
    """An option's tokens and its value, if it is only tokens and tags."""
    if isinstance(option, Token):
        return [option], option.value or ""
    items = option.items if isinstance(option, Series) else ()
    tokens = [item for item in items if isinstance(item, Token)]
    tags = [item.text.strip() for item in items if isinstance(item, Tag)]
    return tokens, " ".join(tags) if tokens and len(tokens) + len(tags) == len(items) else ""
