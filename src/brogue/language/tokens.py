"""The ways to say the text of a grammar, and to key it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain, islice, product

from brogue.errors import BrogueError
from brogue.language.automaton import GARBAGE
from brogue.language.english import ENGLISH
from brogue.language.expansion import (
    NULL,
    VOID,
    Choice,
    Counted,
    Expansion,
    GrammarError,
    Phrase,
    Repeat,
    Series,
    Token,
    choice,
    series,
)
from brogue.lexicon import Lexicon, Pronunciation
from brogue.lexicon.text import folded

KEYS = frozenset("0123456789*#ABCD")
KEY_NAMES = {"STAR": "*", "POUND": "#", "HASH": "#"}
NUMERAL = re.compile(r"[0-9*#]+(?:[ -][0-9*#]+)*")
MAX_GRAPHEME_WORDS = 8


@dataclass
class Lexemes:
    """A grammar's own lexicons, by grapheme, as `key` spells it."""

    pronunciations: dict[str, tuple[Pronunciation, ...]] = field(default_factory=dict)
    aliases: dict[str, tuple[str, ...]] = field(default_factory=dict)


def key(grapheme: str) -> str:
    return " ".join(folded(grapheme).split())


class Speller:
    """Says tokens, with a grammar's own lexicons before the language's rules."""

    def __init__(self, lexicon: Lexicon, lexemes: Lexemes) -> None:
        own = lexemes.pronunciations
        self.lexicon = replace(lexicon, entries={**lexicon.entries, **own}) if own else lexicon
        self.is_known = cache(lambda word: word == GARBAGE or word in self.lexicon)
        self._lexemes = lexemes
        self._said: dict[str, Expansion] = {}
        self._unknown: dict[str, int] = {}  # each with its first line

    def said(self, token: Token) -> Expansion:
        if token.text not in self._said:
            try:
                self._said[token.text] = said = self._say(token.text)
            except (BrogueError, GrammarError) as error:
                raise GrammarError(str(error), token.line) from error
            for word in self._unknown_words(said):
                self._unknown.setdefault(word, token.line)
        said = self._said[token.text]
        if token.value is not None and isinstance(said, Phrase) and not said.words:
            raise GrammarError(f"{token.text!r} has no words to say: remove it", token.line)
        return said

    def require_known(self) -> None:
        """There must be a way to say each token so far."""
        try:
            self.lexicon.require(self._unknown)
        except BrogueError as error:
            raise GrammarError(str(error), min(self._unknown.values())) from error

    def _say(self, text: str) -> Expansion:
        if not (self._lexemes.pronunciations or self._lexemes.aliases):
            return ENGLISH.said(text)
        pieces, plain, items = text.split(), 0, []
        at = 0
        while at < len(pieces):
            ends = range(min(at + MAX_GRAPHEME_WORDS, len(pieces)), at, -1)
            for end in ends:
                if listed := self._listed(" ".join(pieces[at:end])):
                    items += [ENGLISH.said(" ".join(pieces[plain:at])), listed]
                    plain = at = end
                    break
            else:
                at += 1
        return series(*items, ENGLISH.said(" ".join(pieces[plain:])))

    def _listed(self, text: str) -> Expansion | None:
        """A grapheme of several words is one word to the search. Its usual words still hold."""
        grapheme = key(text).rstrip(",;")
        ways = [ENGLISH.said(alias) for alias in self._lexemes.aliases.get(grapheme, ())]
        if grapheme in self._lexemes.pronunciations:
            ways.append(Phrase((grapheme,)))
            if " " in grapheme:
                ways.append(ENGLISH.said(text))
        return choice(ways) if ways else None

    def _unknown_words(self, said: Expansion) -> list[str]:
        """Of the way that has the fewest."""
        match said:
            case Phrase(words):
                return [word for word in words if not self.is_known(word)]
            case Series(items):
                return [word for item in items for word in self._unknown_words(item)]
            case Choice(options):
                return min(map(self._unknown_words, options), key=len, default=[])
            case Repeat(item, least) | Counted([(item, _), *_], least) if least:
                return self._unknown_words(item)
        return []


def keyed(token: Token) -> Expansion:
    """A token of a DTMF grammar."""
    keys = "".join(KEY_NAMES.get(piece, piece) for piece in token.text.upper().split())
    if not KEYS.issuperset(keys):
        problem = f"{token.text.strip()!r} is no key: a DTMF grammar has 0 to 9, *, # and A to D"
        raise GrammarError(problem, token.line)
    return Phrase(tuple(keys))


def keys_for(token: Token) -> Expansion:
    """A token of a voice grammar can be keyed if it is a numeral, or a listed value is."""
    for text in (token.text.strip(), token.value or ""):
        if NUMERAL.fullmatch(text):
            return Phrase(tuple(key for key in text if key in KEYS))
    return VOID


def ways(said: Expansion, most: int) -> list[tuple[str, ...]]:
    """The first strings of words that `said` holds, with each repeat in its plainest form."""
    return list(islice(_ways(said, most), most))


def _ways(said: Expansion, most: int) -> Iterator[tuple[str, ...]]:
    match said:
        case Phrase(words):
            yield words
        case Series(items):
            for pieces in product(*(ways(item, most) for item in items)):
                yield tuple(chain.from_iterable(pieces))
        case Choice(options):
            for option in options:
                yield from _ways(option, most)
        case Repeat(item, least) | Counted([(item, _), *_], least):
            yield from _ways(Series((item,) * least) if least else choice([NULL, item]), most)
