"""What recognition returns."""

from dataclasses import dataclass
from typing import Literal

Status = Literal["match", "nomatch", "noinput"]


@dataclass(frozen=True)
class Word:
    text: str
    start: float  # seconds
    end: float
    confidence: float


@dataclass(frozen=True)
class Alternative:
    value: str
    text: str
    confidence: float


@dataclass(frozen=True)
class Result:
    status: Status
    value: str | None = None  # None unless it matched
    text: str = ""
    confidence: float = 0.0  # the chance that the value is right
    words: tuple[Word, ...] = ()
    alternatives: tuple[Alternative, ...] = ()  # other values, best first
    accent: str | None = None  # only from systems that choose one
