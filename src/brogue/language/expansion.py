"""The parts that every grammar is written in, whatever its syntax."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from brogue.errors import BrogueError
from brogue.language.tree import Mark

MAX_DEPTH = 200


@dataclass(frozen=True, slots=True)
class Phrase:
    words: tuple[str, ...] = ()
    tag: str | None = None  # what the words add to the value
    cost: float = 0.0
    is_filler: bool = False  # said around an answer, but no part of it
    line: int = 0  # none unless a user wrote it


@dataclass(frozen=True, slots=True)
class Series:
    items: tuple[Expansion, ...]


@dataclass(frozen=True, slots=True)
class Choice:
    options: tuple[Expansion, ...]
    costs: tuple[float, ...] = ()  # none if the options are equally likely


@dataclass(frozen=True, slots=True)
class Repeat:
    item: Expansion
    least: int
    most: int | None
    line: int = 0
    probability: float | None = None  # of going on, wherever it could stop

    @property
    def costs(self) -> tuple[float, float]:
        """Of stopping and of going on. The likelier costs nothing, and neither is ruled out."""
        if self.probability is None:
            return 0.0, 0.0
        chance = min(max(self.probability, 0.001), 0.999)
        log_odds = math.log(chance / (1 - chance))
        return max(log_odds, 0.0), max(-log_odds, 0.0)


@dataclass(frozen=True, slots=True)
class Reference:
    rule: str
    line: int = 0


class Symbols(NamedTuple):
    """A way to say one symbol or several, as "double five" says two."""

    said: Expansion
    length: int


@dataclass(frozen=True, slots=True)
class Counted:
    """A string whose length is counted in symbols, not words."""

    ways: tuple[Symbols, ...]
    least: int
    most: int | None


@dataclass(frozen=True, slots=True)
class Network:
    """Numbered states, with an expansion on each arc."""

    arcs: tuple[tuple[int, int, Expansion], ...]  # source, target and what is said
    finals: Mapping[int, float]  # the cost of ending in each state that may end
    start: int = 0


@dataclass(frozen=True, slots=True)
class Marked:
    """An expansion with a mark after it."""

    item: Expansion
    mark: Mark


@dataclass(frozen=True, slots=True)
class Token:
    """Text as a user wrote it. It is replaced by the ways to say it, or to key it."""

    text: str
    line: int
    value: str | None = None  # in a list of phrases


@dataclass(frozen=True, slots=True)
class Tag:
    """A tag as a user wrote it. It is replaced by a mark."""

    text: str
    line: int


@dataclass(frozen=True, slots=True)
class Link:
    """A URI as a user wrote it. It is replaced by a reference."""

    uri: str
    line: int
    media_type: str = ""


type Unresolved = Token | Tag | Link
type Expansion = (
    Phrase | Series | Choice | Repeat | Reference | Counted | Network | Marked | Unresolved
)

NULL = Phrase()
VOID = Choice(())


@dataclass(frozen=True)
class Rules:
    root: Expansion
    named: Mapping[str, Expansion] = field(default_factory=dict)


class GrammarError(Exception):
    """A fault in a grammar. Whoever knows the file's name turns it into a BrogueError."""

    def __init__(self, problem: str, line: int = 0) -> None:
        super().__init__(problem)
        self.line = line


@contextmanager
def naming(name: str, unit: str = "line") -> Iterator[None]:
    """Turn a GrammarError into a BrogueError that says where it is."""
    try:
        yield
    except GrammarError as error:
        place = f"{name}, {unit} {error.line}" if error.line else name
        raise BrogueError(f"{place}: {error}") from error


def series(*items: Expansion) -> Expansion:
    return items[0] if len(items) == 1 else Series(items)


def choice(options: Iterable[Expansion]) -> Choice:
    return Choice(tuple(options))


def optional(item: Expansion) -> Repeat:
    return Repeat(item, 0, 1)


def one_of(phrases: str, tag: str | None = None, cost: float = 0.0) -> Choice:
    """Any of some phrases, with commas between them."""
    return choice(Phrase(tuple(phrase.split()), tag, cost) for phrase in phrases.split(","))


def parts(*expansions: Expansion) -> Iterator[Expansion]:
    """Everything in these expansions, without following references."""
    pending = list(reversed(expansions))
    while pending:
        yield (part := pending.pop())
        match part:
            case Series(inner) | Choice(inner):
                pending += reversed(inner)
            case Repeat(item) | Marked(item):
                pending.append(item)
            case Counted(ways):
                pending += [way.said for way in ways]
            case Network(arcs):
                pending += [said for _, _, said in arcs]


def replaced(
    expansion: Expansion, replacement: Callable[[Expansion], Expansion], depth: int = 0
) -> Expansion:
    """What a user wrote, with each token, tag and reference in it replaced."""
    check_depth(depth)
    match expansion:
        case Series(items):
            return Series(tuple(replaced(item, replacement, depth + 1) for item in items))
        case Choice(options, costs):
            return Choice(tuple(replaced(one, replacement, depth + 1) for one in options), costs)
        case Repeat(item):
            return replace(expansion, item=replaced(item, replacement, depth + 1))
    return replacement(expansion)


def check_depth(depth: int, line: int = 0) -> None:
    if depth > MAX_DEPTH:
        raise GrammarError(f"rules and brackets can be nested at most {MAX_DEPTH} deep", line)
