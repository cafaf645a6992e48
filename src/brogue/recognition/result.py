"""What recognition returns."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

Status = Literal["match", "nomatch", "noinput"]
Mode = Literal["voice", "dtmf"]
Reason = Literal["no_speech", "outside_grammar", "too_short", "too_long", "failed_check", "unsure"]


@dataclass(frozen=True)
class Word:
    """A word or key of an answer, with its times in seconds."""

    text: str
    start: float
    end: float
    confidence: float


@dataclass(frozen=True)
class Alternative:
    """Another value that the caller may have meant."""

    value: str
    text: str
    confidence: float
    grammar: str | None = None


@dataclass(frozen=True)
class Result:
    """The outcome of one turn or recording."""

    status: Status
    value: str | None = None  #: None unless it matched. The JSON of `slots`, if there are any.
    text: str = ""  #: The words of the answer, without fillers. Empty unless it matched.
    confidence: float = 0.0  #: The chance that the value is right.
    words: tuple[Word, ...] = ()
    alternatives: tuple[Alternative, ...] = ()  #: Other values, best first.
    accent: str | None = None  #: Only from systems that choose one.
    grammar: str | None = None  #: Which of several grammars matched.
    slots: dict[str, Any] = field(default_factory=dict, hash=False)  #: What the tags built.
    mode: Mode = "voice"
    reason: Reason | None = None  #: Why it did not match.
    heard: str = ""  #: The best guess at the words or keys. For prompts and logs, never to act on.


class Recognition(NamedTuple):
    """A result, and the work that it took."""

    result: Result
    seconds: float  # of audio
    arcs: int  # that all the searches visited
