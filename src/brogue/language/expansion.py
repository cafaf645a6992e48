"""The parts that every grammar is written in, whatever its syntax."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple


@dataclass(frozen=True, slots=True)
class Phrase:
    words: tuple[str, ...] = ()
    tag: str | None = None  # what the words add to the value
    cost: float = 0.0
    is_filler: bool = False  # said around an answer, but no part of it
    line: int = 0  # none unless a user wrote it
    assigns: bool = False  # the tag takes the place of those that its rule has gathered so far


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
    """States numbered from 0, which is the start, with an expansion on each arc."""

    arcs: tuple[tuple[int, int, Expansion], ...]  # source, target and what is said
    finals: Mapping[int, float]  # the cost of ending in each state that may end


Expansion = Phrase | Series | Choice | Repeat | Reference | Counted | Network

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
            case Repeat(item):
                pending.append(item)
            case Counted(ways):
                pending += [way.said for way in ways]
            case Network(arcs):
                pending += [said for _, _, said in arcs]
